"""Tags for new images, learned from the tagged ones."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from tagseg.arrays import Flags, Floats, Indices
from tagseg.features.descriptors import Described
from tagseg.progress import Progress
from tagseg.recognition.methods import Method

if TYPE_CHECKING:
    from tagseg.recognition.classifier import TagClassifier

FOLDS = 3
_ENOUGH_HELD_OUT = 200


@dataclass(frozen=True)
class Recipe:
    """A method, and what it looks at."""

    method: Method
    features: Sequence[str] = ()
    weights: Path | None = None

    @property
    def descriptors(self) -> tuple[str, ...]:
        return self.method.reading(self.features)

    def fit(self, images: Described, tags: Flags, progress: Progress) -> "TagClassifier":
        classifier: TagClassifier = self.method.load()(**self.method.options)
        if not self.descriptors:
            classifier.set_params(features="dct" if "dct" in self.features else "deep", weights=self.weights)
        elif "channels" in classifier.get_params():
            classifier.set_params(channels=images.widths)
        classifier.fit(inputs_of(images), tags, progress=progress)
        return classifier

    def hold_out(
        self, images: Described, tags: Flags, rows: Indices, progress: Progress
    ) -> tuple["TagClassifier", Floats]:
        """A fit on all images but `rows`, and its scores for those."""
        others = np.setdiff1d(np.arange(len(tags)), rows)
        classifier = self.fit(images.take(others), tags[others], progress)
        return classifier, classifier.tag_scores(inputs_of(images.take(rows)), progress=progress)


def is_exclusive(tags: Flags) -> bool:
    """Whether every image has exactly one tag, as scenes and places do."""
    return bool((tags.sum(axis=1) == 1).all())


def testable(tags: Flags) -> Flags:
    """The images with a tag that another has too. Held out, the rest could not possibly be got right.

    Nor could either of two images: the other alone teaches nothing.
    """
    return np.asarray(tags[:, tags.sum(axis=0) > 1].any(axis=1) & (len(tags) > 2))


def folds(tags: Flags) -> list[Indices]:
    """The testable images in disjoint parts, among which each rare tag is spread evenly."""
    rows = np.random.default_rng(0).permutation(np.flatnonzero(testable(tags)))
    counts = tags.sum(axis=0)
    rarest = np.where(tags[rows] & (counts > 1), counts, len(tags) + 1).argmin(axis=1)
    rows = rows[np.argsort(rarest, kind="stable")]
    return [np.sort(rows[first::FOLDS]) for first in range(min(FOLDS, len(rows)))]


class Rater:
    """A classifier, calibrated on images that it was not shown."""

    def __init__(self, recipe: Recipe, images: Described, tags: Flags, progress: Progress) -> None:
        from tagseg.recognition.calibration import calibrate
        from tagseg.recognition.novelty import Familiarity

        self._classifier = classifier = recipe.fit(images, tags, progress)
        if hasattr(classifier, "held_out_scores_"):
            kept = testable(tags[classifier.rows_])
            rows, held_out = classifier.rows_[kept], classifier.held_out_scores_[kept]
        else:
            rows, held_out = np.empty(0, np.intp), np.empty((0, tags.shape[1]), np.float32)
            for fold in folds(tags):
                if len(rows) < _ENOUGH_HELD_OUT:
                    rows = np.concatenate([rows, fold])
                    held_out = np.concatenate([held_out, recipe.hold_out(images, tags, fold, progress)[1]])
        self._calibration = calibrate(held_out, tags[rows], exclusive=is_exclusive(tags))
        self._familiarity = Familiarity(images.vectors(), images.widths, tags) if images.are_vectors else None

    def __call__(self, images: Described, progress: Progress) -> tuple[Floats, Floats]:
        """Each tag's score, and the chance that it is right: both (images, tags)."""
        scores = self._classifier.tag_scores(inputs_of(images), progress=progress)
        trust = self._familiarity(images.vectors())[:, None] if self._familiarity else 1
        return scores, trust * self._calibration(scores)


def inputs_of(images: Described) -> Any:
    return images.vectors() if images.are_vectors else images.patch_sets() or images.paths
