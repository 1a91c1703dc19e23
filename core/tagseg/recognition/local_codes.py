"""Images as the max-pooled local sparse codes of their sub-images, to be ranked by cosine."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.extmath import randomized_svd
from sklearn.utils.validation import check_array, check_consistent_length, check_is_fitted, validate_data

from tagseg.arrays import Flags, Floats, unit
from tagseg.errors import TagSegError
from tagseg.progress import Progress, silent, ticks
from tagseg.recognition.classifier import tag_matrix
from tagseg.solvers.local_coding import (
    Weighting,
    constrained_codes,
    first_atoms,
    learn_local_dictionary,
    local_codes,
)
from tagseg.solvers.sampling import balanced_rows
from tagseg.solvers.simultaneous_pursuit import learn_supervised_dictionary

_CHUNK = 8192  # sub-images
_AXES = 256
_NOISE = 0.3  # of the mean variance: fainter axes than this are not amplified further
_SAMPLES_PER_ATOM = 4  # an atom for each would leave no two images an atom in common


def _rows(images: Floats) -> Floats:
    """Their sub-images, checked only now: a whole collection at once could not be cancelled."""
    return np.asarray(check_array(images.reshape(-1, images.shape[2]), dtype=np.float32))


class _PooledCoder(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """X is (images, sub-images, width), or (images, width). `transform` gives (images, atoms)."""

    weighting: Weighting
    penalty: float
    whitening: float
    max_samples: int
    atoms_: Floats

    def transform(self, X: ArrayLike, *, progress: Progress = silent) -> Floats:
        check_is_fitted(self)
        images = self._images(X, reset=False)
        pooled = np.empty((len(images), len(self.atoms_)), np.float32)
        step = max(_CHUNK // images.shape[1], 1)
        for start, tick in ticks(progress, "Coding images", len(images), step):
            chunk = images[start : start + step]
            codes = self._code(self._whitened(_rows(chunk)), tick)
            pooled[start : start + step] = np.abs(codes).reshape(*chunk.shape[:2], -1).max(axis=1)
        return pooled

    def _code(self, samples: Floats, progress: Progress) -> Floats:
        return local_codes(
            samples, self.atoms_, weighting=self.weighting, penalty=self.penalty, progress=progress
        )

    def _images(self, X: ArrayLike, *, reset: bool) -> Floats:
        images = check_array(X, dtype=[np.float32, np.float16], allow_nd=True, ensure_all_finite=False)
        if images.ndim > 3 or not images.size:
            raise TagSegError(f"Sparse coding needs (images, sub-images, width), not {images.shape}.")
        validate_data(self, X if images.ndim == 2 else images[:, 0], reset=reset, skip_check_array=True)
        return np.asarray(images.reshape(len(images), -1, images.shape[-1]))

    def _learn_samples(self, images: Floats, tags: Flags, rng: np.random.Generator) -> tuple[Floats, Flags]:
        """A bounded number of sub-images, centred and whitened, each with its image's tags."""
        rows = balanced_rows(tags, max(self.max_samples // images.shape[1], 1), rng)
        samples = _rows(images[rows])
        if not samples.any():
            raise TagSegError("Sparse coding needs descriptors that are not all zero.")
        varies = (samples != samples[0]).any()
        self.mean_ = samples.mean(axis=0) if varies else np.zeros_like(samples[0])
        count = min(_AXES, *samples.shape)
        _, spread, axes = randomized_svd(samples - self.mean_, count, n_iter=1, random_state=0)
        variance = (spread / spread[0]) ** 2
        self.axes_ = axes.T / (variance + _NOISE * variance.mean()) ** (self.whitening / 2)
        return self._whitened(samples), np.repeat(tags[rows], images.shape[1], axis=0)

    def _whitened(self, samples: Floats) -> Floats:
        return unit((samples - self.mean_) @ self.axes_)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.three_d_array = True
        tags.transformer_tags.preserves_dtype = ["float32"]
        return tags


class LocalSparseCoder(_PooledCoder):
    """Codes that favour nearby atoms, by the distance to the "atom" or to its "line". It needs no tags.

    With `eps`, `transform` finds the cheapest codes whose error is within it; learning keeps to `penalty`.
    `whitening` runs from 0, which only centres, to 1.
    """

    def __init__(
        self,
        weighting: Weighting = "atom",
        *,
        atoms: int = 96,
        penalty: float = 0.1,
        eps: float | None = None,
        whitening: float = 0.5,
        rounds: int = 5,
        max_samples: int = 10_000,
        random_state: int | None = 0,
    ) -> None:
        self.weighting = weighting
        self.atoms = atoms
        self.penalty = penalty
        self.eps = eps
        self.whitening = whitening
        self.rounds = rounds
        self.max_samples = max_samples
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: object = None, *, progress: Progress = silent) -> Self:
        images, rng = self._images(X, reset=True), np.random.default_rng(self.random_state)
        samples, _ = self._learn_samples(images, np.ones((len(images), 1), bool), rng)
        self.atoms_ = learn_local_dictionary(
            samples,
            min(self.atoms, max(len(samples) // _SAMPLES_PER_ATOM, 2)),
            rng=rng,
            weighting=self.weighting,
            penalty=self.penalty,
            rounds=self.rounds,
            progress=progress,
        ).atoms
        return self

    def _code(self, samples: Floats, progress: Progress) -> Floats:
        if self.eps is None:
            return super()._code(samples, progress)
        return constrained_codes(
            samples, self.atoms_, weighting=self.weighting, eps=self.eps, progress=progress
        )


class SupervisedSparseCoder(_PooledCoder):
    """A dictionary in which all the sub-images of a tag share `sparsity` atoms. `transform` needs no tags.

    Many tags, or few samples a tag, get fewer atoms each, so that there are no more than `atoms` in all
    (or one a tag).
    """

    def __init__(
        self,
        weighting: Weighting = "atom",
        *,
        sparsity: int = 10,
        atoms: int = 512,
        penalty: float = 0.1,
        whitening: float = 1.0,
        rounds: int = 15,
        max_samples: int = 20_000,
        random_state: int | None = 0,
    ) -> None:
        self.weighting = weighting
        self.sparsity = sparsity
        self.atoms = atoms
        self.penalty = penalty
        self.whitening = whitening
        self.rounds = rounds
        self.max_samples = max_samples
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike, *, progress: Progress = silent) -> Self:
        """`y` is a label per image, or a 0/1 (images, tags) matrix. Those with no tag form one more group."""
        images, rng = self._images(X, reset=True), np.random.default_rng(self.random_state)
        tags = tag_matrix(y)[1]
        check_consistent_length(images, tags)
        samples, tags = self._learn_samples(images, tags, rng)
        members = np.column_stack([tags, ~tags.any(axis=1)]).T & samples.any(axis=1)
        groups = [np.flatnonzero(flags) for flags in members if flags.any()]
        room = min(self.atoms, len(samples) // _SAMPLES_PER_ATOM)
        share = min(self.sparsity, max(room // len(groups), 1))
        start = [first_atoms(samples[group], share, rng=rng, progress=progress) for group in groups]
        self.atoms_ = learn_supervised_dictionary(
            samples,
            groups,
            np.vstack(start),
            weighting=self.weighting,
            sparsity=share,
            rounds=self.rounds,
            progress=progress,
        ).atoms
        return self

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags
