"""Each training image learns its own distance function, and they vote (Frome, Singer and Malik, 2006)."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit, logit
from sklearn.utils.validation import check_is_fitted

from tagseg.arrays import Flags, Floats
from tagseg.errors import TagSegError, stop
from tagseg.parallel import each
from tagseg.progress import Progress, silent
from tagseg.recognition.classifier import TagClassifier
from tagseg.recognition.patch_sets import (
    DIMENSIONS,
    WHITENING,
    Matches,
    PatchSpace,
    Sets,
    match_patches,
    patch_distances,
)
from tagseg.solvers.sampling import balanced_rows
from tagseg.solvers.set_distances import lifted
from tagseg.solvers.triplets import choose_triplets, learn_weights

VOTES = ("sum", "neighbours")
_TOLERANCE = 1e-2
_RIDGE = 0.1
_NEWTON_STEPS = 30


class LocalDistanceClassifier(TagClassifier):
    """`X` has an entry per image: a tuple of its (patches, width) sets, one for each type of patch.

    After `fit`, `rows_` are the rows of `X` that became focal images, which is all of them up to
    `max_samples`, and `weights_` has a row for each, over its patches of all types.
    """

    def __init__(
        self,
        *,
        C: float = 0.1,
        vote: str = "sum",
        neighbours: int = 3,
        dimensions: int = DIMENSIONS,
        whitening: float = WHITENING,
        max_samples: int = 2000,
        random_state: int | None = 0,
    ) -> None:
        self.C = C
        self.vote = vote
        self.neighbours = neighbours
        self.dimensions = dimensions
        self.whitening = whitening
        self.max_samples = max_samples
        self.random_state = random_state

    def fit(self, X: Sequence[Sets], y: ArrayLike, *, progress: Progress = silent) -> Self:
        if self.vote not in VOTES:
            raise TagSegError(f"vote must be one of {', '.join(VOTES)}, not {self.vote!r}.")
        if self.max_samples < 2 or self.neighbours < 1:
            raise TagSegError("max_samples must be 2 or more, and neighbours 1 or more.")
        tags = self._learn_tags(y)
        if len(X) != len(tags) or len(X) < 2:
            raise TagSegError(
                f"Got {len(X)} images and {len(tags)} labels, but need as many, and two or more."
            )
        rng = np.random.default_rng(self.random_state)
        self.rows_ = balanced_rows(tags, self.max_samples, rng)
        self.tags_ = tags[self.rows_]
        images = [X[row] for row in self.rows_]
        self.space_ = PatchSpace.measure(images, self.dimensions, self.whitening)
        self.patches_ = self.space_.place(images, progress)
        others = [lifted(patches) for patches in self.patches_]
        alike = _alike(self.tags_)
        self.class_sizes_ = alike.sum(axis=1)
        streams = rng.spawn(len(images))

        def learn(row: int) -> tuple[Floats, Floats, Floats]:
            distances = np.delete(patch_distances(self.patches_, row, others), row, axis=0)
            same = np.delete(alike[row], row)
            weights = _focal_weights(distances, same, self.C, streams[row])
            return weights, fit_logistic(distances @ weights, same), distances.mean(axis=0)

        learned = each(learn, range(len(images)), stage="Learning distances", progress=progress, failed=stop)
        self.weights_, self.logistics_, self.usual_ = map(np.array, zip(*dict(learned).values(), strict=True))
        return self

    def distances(self, X: Sequence[Sets], *, progress: Progress = silent) -> Floats:
        """(queries, focal images). Each column has a scale of its own."""
        check_is_fitted(self)
        return self.space_.weighted_distances(self.patches_, self.weights_, X, progress).T

    def posteriors(self, X: Sequence[Sets], *, progress: Progress = silent) -> Floats:
        """(queries, focal images): the chance that the two are of one class, in double precision."""
        distances = self.distances(X, progress=progress)
        return np.asarray(expit(distances * self.logistics_[:, 0] + self.logistics_[:, 1]))

    def tag_scores(self, X: Sequence[Sets], *, progress: Progress = silent) -> Floats:
        """The log odds of each tag's share of the vote."""
        posteriors = self.posteriors(X, progress=progress)
        votes = posteriors + 1e-300
        if self.vote == "neighbours":
            ranks = np.argsort(-posteriors, axis=1, kind="stable").argsort(axis=1)
            votes = (ranks < self.neighbours) + 1e-3 * votes / votes.sum(axis=1, keepdims=True)  # for ties
        else:
            votes = votes / self.class_sizes_
        shares = votes @ self.tags_ / votes.sum(axis=1, keepdims=True)
        return np.asarray(logit(np.clip(shares, 1e-12, 1 - 1e-12)))

    def matches(self, focal: int, query: Sets) -> list[Matches]:
        """For each type of patch, how much each of image `rows_[focal]`'s made it like `query`."""
        check_is_fitted(self)
        own, other = [p[focal] for p in self.patches_], [p[0] for p in self.space_.place([query])]
        return match_patches(own, other, self.weights_[focal], self.usual_[focal])


def _alike(tags: Flags) -> Flags:
    """Row i flags image i's class: those that share over half of the pair's tags, or else the most.

    One shared tag would not do, since an image would then vote for its other tags too.
    """
    kinds = np.column_stack([tags, ~tags.any(axis=1)]).astype(np.float32)
    shared = kinds @ kinds.T
    overlap = shared / (np.add.outer(shared.diagonal(), shared.diagonal()) - shared)
    best = np.partition(overlap, -2, axis=1)[:, -2:-1]
    return np.asarray((overlap > 0.5) | ((overlap == best) & (best > 0)))


def _focal_weights(distances: Floats, same: Flags, C: float, rng: np.random.Generator) -> Floats:
    """Equal weights if there is nothing to learn from, as for the only image of its tag."""
    near, far = choose_triplets(distances, same)
    weights = learn_weights(distances[far] - distances[near], C=C, rng=rng, tolerance=_TOLERANCE).weights
    return weights if weights.any() else np.ones_like(weights)


def fit_logistic(distances: Floats, same: Flags) -> Floats:
    """The slope, 0 or less, and offset of the log odds of `same`, with a small ridge on the slope.

    If a kind is missing, an image at half the least distance, or at twice the greatest, stands in for it.
    """
    points, targets = distances.astype(float), same
    if not same.any():
        points, targets = np.append(points, distances.min() / 2), np.append(targets, True)
    if same.all():
        points, targets = np.append(points, 2 * distances.max()), np.append(targets, False)
    centre, spread = points.mean(), points.std() or 1
    design = np.column_stack([(points - centre) / spread, np.ones(len(points))])
    ridge, line = np.diag([_RIDGE, 1e-9]), np.zeros(2)
    for _ in range(_NEWTON_STEPS):
        chances = expit(design @ line)
        curvature = design.T * (chances * (1 - chances)) @ design + ridge
        step = np.linalg.solve(curvature, (chances - targets) @ design + ridge @ line)
        line -= step
        if np.abs(step).max() < 1e-6:
            break
    if line[0] > 0:
        return np.array([0, logit(targets.mean())])
    return np.array([line[0] / spread, line[1] - line[0] * centre / spread])
