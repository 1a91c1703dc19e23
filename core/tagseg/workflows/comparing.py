"""The ways to suggest tags, tried side by side on the user's own."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from tagseg.arrays import Floats
from tagseg.classes import LabelClass
from tagseg.errors import Skip, stop
from tagseg.features.descriptors import DESCRIPTORS, Described
from tagseg.formats.tables import write_table
from tagseg.progress import Progress, silent, ticks
from tagseg.recognition.comparison import Trial, cross_validate
from tagseg.recognition.methods import SUGGESTERS, chosen
from tagseg.recognition.suggestion import Recipe, is_exclusive, testable
from tagseg.workflows.collections import Collection, check_table_output, read_collection
from tagseg.workflows.suggesting import Describe, TooFewTags, describer, lessons, names_in

MOST_COMPARED = 1500
_TABLES = ("scores.csv", "confusion.csv", "weights.csv", "alignment.csv")


@dataclass(frozen=True, eq=False)
class Comparison:
    measure: str
    """`accuracy` or `mean AP`."""
    images: int
    classes: list[LabelClass]
    trials: dict[str, Trial]
    """By method, best first."""
    kernels: list[str]
    alignment: Floats
    """(kernels, kernels): how alike the descriptors' kernels are, from 0 to 1."""

    @property
    def weights(self) -> dict[str, list[float]]:
        """A share for each of the `kernels`, by the methods that weigh them."""
        weighed = {name: trial.weights for name, trial in self.trials.items() if trial.weights}
        return {name: [shares.get(kernel, 0) for kernel in self.kernels] for name, shares in weighed.items()}

    def mistakes(self, method: str) -> list[tuple[str, str, int]]:
        """(given, suggested, how often), commonest first."""
        confusion, names = self.trials[method].confusion, [label.name for label in self.classes]
        wrong = [(names[i], names[j], int(confusion[i, j])) for i, j in np.argwhere(confusion) if i != j]
        return sorted(wrong, key=lambda mistake: -mistake[2])


def compare(
    images: str | Path,
    output: str | Path | None = None,
    *,
    tags: str | Path | None = None,
    methods: Sequence[str] = (),
    features: Sequence[str] = (),
    weights: str | Path | None = None,
    overwrite: bool = False,
    progress: Progress = silent,
    skip: Skip = stop,
) -> Comparison:
    """Cross-validate `methods`, or all, on a tagged folder or a project. Tables go to the folder `output`."""
    output, tags, weights = (Path(path) if path else None for path in (output, tags, weights))
    recipes = recipes_for(names_in(methods), names_in(features), weights)
    paths = [output / name for name in _TABLES] if output else []
    for path in paths:
        check_table_output(path, tags, overwrite=overwrite)
    collection = read_collection(Path(images), tags, skip)
    found = compare_recipes(collection, recipes, describer(weights, progress, skip), progress)
    for path, rows in zip(paths, _tables(found), strict=False):
        write_table(path, rows)
    return found


def recipes_for(methods: Sequence[str], features: Sequence[str], weights: Path | None) -> dict[str, Recipe]:
    """With no `methods`, all that can read `features`."""
    able = [name for name, method in SUGGESTERS.items() if set(features) <= method.readable.keys()]
    return {
        name: Recipe(chosen(SUGGESTERS, name), features, weights) for name in methods or able or ["default"]
    }


def compare_recipes(
    collection: Collection, recipes: Mapping[str, Recipe], describe: Describe, progress: Progress
) -> Comparison:
    from tagseg.recognition.channels import kernel_alignment

    names = list(dict.fromkeys(name for recipe in recipes.values() for name in recipe.descriptors))
    images, classes, tags = lessons(collection, names, describe, MOST_COMPARED)
    if (tags.sum(axis=0) > 1).sum() < 2 or not testable(tags).any():
        raise TooFewTags("To compare methods, tag more images: two tags need at least two images each.")

    def only(descriptors: Sequence[str]) -> Described:
        return Described(images.paths, {name: images.arrays[name] for name in descriptors})

    steps = ticks(progress, "Comparing methods", len(recipes))
    trials = {
        name: cross_validate(recipe, only(recipe.descriptors), tags, tick)
        for (name, recipe), (_, tick) in zip(recipes.items(), steps, strict=True)
    }
    vectors = only([name for name in names if not DESCRIPTORS[name].is_set])
    return Comparison(
        "accuracy" if is_exclusive(tags) else "mean AP",
        int(testable(tags).sum()),
        classes,
        dict(sorted(trials.items(), key=lambda pair: -pair[1].score)),
        list(vectors.arrays),
        kernel_alignment(vectors.vectors(), vectors.widths, progress=progress)
        if vectors.arrays
        else np.eye(0),
    )


def _tables(found: Comparison) -> Iterator[Sequence[Sequence[Any]]]:
    trials, names = found.trials.items(), [label.name for label in found.classes]
    yield [("method", found.measure, "seconds")] + [
        (m, f"{t.score:.4f}", f"{t.seconds:.2f}") for m, t in trials
    ]
    yield [("method", "given", *names)] + [
        (method, name, *row)
        for method, trial in trials
        for name, row in zip(names, trial.confusion.tolist(), strict=True)
    ]
    for heading, rows in [
        ("method", found.weights.items()),
        ("descriptor", zip(found.kernels, found.alignment, strict=True)),
    ]:
        yield [(heading, *found.kernels), *((name, *(f"{value:.4f}" for value in row)) for name, row in rows)]
