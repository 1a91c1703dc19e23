"""From tagged images to suggested tags for others."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tagseg.arrays import Flags, Floats
from tagseg.classes import BACKGROUND, LabelClass
from tagseg.errors import Skip, TagSegError, stop
from tagseg.features.descriptors import Described, describe_all
from tagseg.formats.tables import write_table
from tagseg.progress import Progress, silent
from tagseg.recognition.indexes import is_instructive
from tagseg.recognition.methods import SUGGESTERS, chosen
from tagseg.recognition.suggestion import Rater, Recipe, is_exclusive
from tagseg.solvers.sampling import balanced_rows
from tagseg.workflows.cluster import on_cluster
from tagseg.workflows.collections import Collection, check_table_output, read_collection, read_subjects

MOST_TAGGED = 3000
"""More are slow to learn from and teach little, so a balanced sample is taken."""
_NEW_AT_ONCE = 1000
_LIKELY = 0.5

Describe = Callable[[Sequence[Path], Sequence[str]], Described]
"""From images and the names of descriptors to those of the images that can be read."""


class Suggestion(NamedTuple):
    label: LabelClass
    confidence: float
    """The chance that it is right."""


class TooFewTags(TagSegError):
    """Its message is the user's next step."""


def suggest(
    tagged: str | Path,
    new: str | Path,
    output: str | Path | None = None,
    *,
    tags: str | Path | None = None,
    method: str = "default",
    features: Sequence[str] = (),
    confidences: bool = False,
    weights: str | Path | None = None,
    scheduler: str | None = None,
    overwrite: bool = False,
    progress: Progress = silent,
    skip: Skip = stop,
) -> dict[str, list[Suggestion]]:
    """Each new image's tags, best first, by relative name. They are saved at `output` if one is given.

    `tagged` is a folder or a project. A project as `new` stands for its untagged images. `confidences`
    adds them to the table. The workers of the Dask `scheduler` describe the images.
    """
    output, tags, weights = (Path(path) if path else None for path in (output, tags, weights))
    recipe = Recipe(chosen(SUGGESTERS, method), names_in(features), weights)
    if output:
        check_table_output(output, tags, overwrite=overwrite)
    collection, subjects = read_collection(Path(tagged), tags, skip), read_subjects(Path(new), untagged=True)
    if not tags:
        _check_apart(Path(tagged), Path(new), collection)
    paths, found = list(subjects), dict[Path, list[Suggestion]]()

    def overall(stage: str, done: int, total: int) -> None:
        """So that the time left is the whole folder's."""
        progress(stage, first + done, len(paths))

    with on_cluster(scheduler):
        suggester = Suggester(collection, recipe, describer(weights, progress, skip), progress)
        describe = describer(weights, overall, skip)
        for first in range(0, len(paths), _NEW_AT_ONCE):
            found |= suggester.suggest(paths[first : first + _NEW_AT_ONCE], describe, progress)
    by_name = {subjects[path]: suggestions for path, suggestions in found.items()}
    if output:
        rows = [("image", "tags", "confidences")] + [
            (name, ";".join(s.label.name for s in each), ";".join(f"{s.confidence:.3f}" for s in each))
            for name, each in by_name.items()
        ]
        write_table(output, (row if confidences else row[:2] for row in rows))
    return by_name


def names_in(features: Sequence[str]) -> tuple[str, ...]:
    """Names may come one by one, or joined by commas."""
    joined = features if isinstance(features, str) else ",".join(features)
    return tuple(joined.lower().replace(",", " ").split())


def describer(weights: Path | None, progress: Progress, skip: Skip) -> Describe:
    return lambda paths, names: describe_all(paths, names, weights=weights, progress=progress, skip=skip)


def lessons(
    collection: Collection, descriptors: Sequence[str], describe: Describe, most: int = MOST_TAGGED
) -> tuple[Described, list[LabelClass], Flags]:
    """The tagged images to learn from, their classes and their tags."""
    paths = list(collection.tags)
    tags = _instructive(*collection.matrix(paths))[1]
    sample = [paths[row] for row in balanced_rows(tags, most, np.random.default_rng(0))]
    described = _readable(sample, descriptors, describe)
    return described, *_instructive(*collection.matrix(described.paths))


class Suggester:
    """One tag an image if every tagged image has one, else all that are likelier right than wrong."""

    def __init__(
        self, collection: Collection, recipe: Recipe, describe: Describe, progress: Progress
    ) -> None:
        self._descriptors = recipe.descriptors
        tagged, self._classes, tags = lessons(collection, self._descriptors, describe)
        self._rate, self._exclusive = Rater(recipe, tagged, tags, progress), is_exclusive(tags)

    def suggest(
        self, paths: Sequence[Path], describe: Describe, progress: Progress
    ) -> dict[Path, list[Suggestion]]:
        """The descriptors of all `paths` are held at once."""
        if not (images := _readable(paths, self._descriptors, describe)):
            return {}
        return dict(zip(images.paths, map(self._likely, *self._rate(images, progress)), strict=True))

    def _likely(self, scores: Floats, chances: Floats) -> list[Suggestion]:
        order = np.argsort(-scores, kind="stable")
        columns = order[:1] if self._exclusive else order[chances[order] >= _LIKELY]
        likely = [Suggestion(self._classes[k], float(chances[k])) for k in columns]
        if likely and likely[0].label.id == BACKGROUND.id:  # it says that there is nothing else
            return likely[:1]
        return [each for each in likely if each.label.id != BACKGROUND.id]


def _check_apart(tagged: Path, new: Path, collection: Collection) -> None:
    outer, inner = tagged.resolve(), new.resolve()
    if outer in inner.parents and any(label.name == inner.name for label in collection.classes):
        raise TagSegError(
            f"{new}: is a subfolder of the tagged images, so its name would be learned as their tag. "
            f"Move it out of {tagged}, or give --tags."
        )


def _readable(paths: Sequence[Path], descriptors: Sequence[str], describe: Describe) -> Described:
    """A method with no descriptors opens the files itself, so the cheapest one weeds out the bad ones."""
    return describe(paths, descriptors) if descriptors else Described(describe(paths, ["layout"]).paths, {})


def _instructive(classes: list[LabelClass], tags: Flags) -> tuple[list[LabelClass], Flags]:
    if not classes:
        raise TooFewTags(
            "No readable image is tagged. Tag a few in the window, give --tags, or use a subfolder a class."
        )
    if not is_instructive(tags):
        names = " and ".join(label.name for label in classes)
        raise TooFewTags(
            f"Every tagged image is tagged {names}, so there is nothing to tell apart. Tag some images with "
            "another class, or as background."
        )
    return classes, tags
