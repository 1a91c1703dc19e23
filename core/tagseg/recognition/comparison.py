"""How well a method suggests the tags that the user has given already."""

import time
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from tagseg.arrays import Flags, Floats
from tagseg.features.descriptors import Described
from tagseg.progress import Progress
from tagseg.recognition.suggestion import Recipe, folds, is_exclusive


@dataclass(frozen=True, eq=False)
class Trial:
    score: float
    """Accuracy where every image has one tag, else the mean over tags of average precision."""
    confusion: NDArray[np.int64]
    """(given, suggested)."""
    weights: dict[str, float]
    """Each descriptor's share of the kernel, for the methods that weigh them."""
    seconds: float


def cross_validate(recipe: Recipe, images: Described, tags: Flags, progress: Progress) -> Trial:
    start, parts, scores, weights = time.perf_counter(), folds(tags), [], []
    for fold in parts:
        classifier, found = recipe.hold_out(images, tags, fold, progress)
        scores.append(found)
        if hasattr(classifier, "channels") and hasattr(classifier, "weights_"):
            weights.append(classifier.weights_ / max(classifier.weights_.sum(), 1e-12))
    held_out, given = np.concatenate(scores), tags[np.concatenate(parts)]
    confusion = confusion_of(held_out, given)
    score = (
        confusion.trace() / len(given) if is_exclusive(tags) else mean_average_precision(held_out.T, given.T)
    )
    shares = dict(zip(images.arrays, np.mean(weights, axis=0).tolist(), strict=True)) if weights else {}
    return Trial(float(score), confusion, shares, time.perf_counter() - start)


def confusion_of(scores: Floats, tags: Flags) -> NDArray[np.int64]:
    """An image with k tags is suggested its k best. Those that are wrong stand in for those missed."""
    confusion = np.zeros((tags.shape[1],) * 2, np.int64)
    for order, given in zip(np.argsort(-scores, axis=1, kind="stable"), tags, strict=True):
        best, rest = np.split(order, [given.sum()])
        right = best[given[best]]
        confusion[right, right] += 1
        confusion[rest[given[rest]], best[~given[best]]] += 1
    return confusion


def mean_average_precision(scores: Floats, relevant: Flags) -> float:
    """Over the rows that have anything relevant."""
    from sklearn.metrics import average_precision_score

    rows = zip(scores, relevant, strict=True)
    return float(np.mean([average_precision_score(wanted, row) for row, wanted in rows if wanted.any()]))
