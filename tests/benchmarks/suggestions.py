"""Every way to suggest tags, on pictures that it has not seen; and how far its confidence can be trusted."""

import sys
from dataclasses import replace

import numpy as np
from sklearn.linear_model import LogisticRegression

from tagseg.errors import ignore
from tagseg.features.descriptors import describe_all
from tagseg.progress import silent
from tagseg.recognition.methods import SUGGESTERS
from tagseg.recognition.suggestion import Recipe, inputs_of
from tagseg.workflows.collections import read_collection
from tagseg.workflows.suggesting import Suggester, lessons
from tests.benchmarks.report import DATA, images, print_table, timed

PUBLISHED = {("local", ""): 58.7, ("mksr-1", "dct"): 68.6, ("mksr-2", "dct"): 68.9}
KERNELS = ["average", "product", "simple-mkl", "lp-mkl", "hybrid-mkl", "pkl", "mksr-1", "mksr-2"]
ROWS = [
    *((name, "") for name in ("default", "svm", "nearest", "votes")),
    *((name, "") for name in KERNELS),
    *((name, "dct") for name in ("default", "svm", "nearest", *KERNELS)),
    ("local", ""),
]


def accuracy(case, name, features):
    recipe = Recipe(SUGGESTERS[name], features.split())
    known, classes, tags = lessons(
        read_collection(DATA / case / "train", None, ignore), recipe.descriptors, describe_all
    )
    new = describe_all(images(case, "test"), recipe.descriptors)
    scores, seconds = timed(lambda: recipe.fit(known, tags, silent).tag_scores(inputs_of(new)))
    right = [
        classes[k].name == path.parent.name for k, path in zip(scores.argmax(axis=1), new.paths, strict=True)
    ]
    return f"{100 * np.mean(right):.1f}", f"{seconds:.1f}"


def probe(case):
    known, new = (describe_all(images(case, part), ["deep"]) for part in ("train", "test"))
    labels = [[path.parent.name for path in part.paths] for part in (known, new)]
    fit, seconds = timed(
        lambda: LogisticRegression(C=10, max_iter=500).fit(known.vectors().astype(float), labels[0])
    )
    return f"{100 * fit.score(new.vectors().astype(float), labels[1]):.1f}", f"{seconds:.1f}"


def method_rows(wanted):
    for name, features in ROWS:
        if not wanted or name in wanted:
            reads = {"votes": "deep patches", "local": "blur, colour"}.get(name) or (
                "classic" if features else "deep + classic" if name in KERNELS else "deep"
            )
            scores = (*accuracy("objects", name, features), *accuracy("themes", name, features))
            yield f"`{name}`", reads, PUBLISHED.get((name, features), ""), *scores
    yield "scikit-learn's logistic regression", "deep", "", *probe("objects"), *probe("themes")


def trust(case, table=None, per_class=None):
    """Of all the tags suggested: F1, the calibration error, and those at 90% or more."""
    known, new = (read_collection(DATA / case / part, table, ignore) for part in ("train", "test"))
    if per_class:
        order = np.random.default_rng(0).permutation(list(known.tags))
        kept = [
            [path for path in order if label.id in known.tags[path]][:per_class] for label in known.classes
        ]
        known = replace(known, tags={path: known.tags[path] for paths in kept for path in paths})
    suggester = Suggester(known, Recipe(SUGGESTERS["default"]), describe_all, silent)
    found = suggester.suggest(list(new.tags), describe_all, silent)
    names = {label.id: label.name for label in new.classes}
    truth = {path: {names[each] for each in ids} for path, ids in new.tags.items()}
    chances, right = np.array(
        [(each.confidence, each.label.name in truth[path]) for path in found for each in found[path]]
    ).T
    bins = np.minimum(10 * chances, 9).astype(int)
    error = np.abs(np.bincount(bins, chances - right)).sum() / len(right)
    f1 = 2 * right.sum() / (len(right) + sum(map(len, truth.values())))
    sure = chances >= 0.9
    return [
        f"{100 * value:.1f}" for value in (f1, error, sure.mean(), right[sure].sum() / max(sure.sum(), 1))
    ]


def strangers(case):
    """The share of the other classes' images that is rated 90% or more, with a third tagged."""
    known = read_collection(DATA / case / "train", None, ignore)
    ids = {label.id for label in known.classes[1::3]}
    others = [path for path, tags in known.tags.items() if not tags & ids]
    known = replace(known, tags={path: tags for path, tags in known.tags.items() if tags & ids})
    found = Suggester(known, Recipe(SUGGESTERS["default"]), describe_all, silent).suggest(
        others, describe_all, silent
    )
    return f"{100 * np.mean([tags[0].confidence >= 0.9 for tags in found.values()]):.1f}"


def trust_rows():
    for case in ("objects", "themes"):
        for count in (1, 2, 5, None):
            yield f"{case}, {f'{count} a class' if count else 'all'}", *trust(case, per_class=count)
        yield f"{case}, classes that have no tag", "", "", strangers(case), "0"
    yield "themes, several keywords an image", *trust("themes", DATA / "themes" / "keywords.csv")


def main(*wanted):
    header = ["Method", "Descriptors", "Published", "objects, %", "Seconds", "themes, %", "Seconds"]
    print_table("Suggested tags", header, method_rows(wanted))
    header = ["Tagged", "F1", "Calibration error", "Rated 90% or more, %", "Of those, right, %"]
    print_table("Confidence in suggestions", header, trust_rows())


if __name__ == "__main__":
    main(*sys.argv[1:])
