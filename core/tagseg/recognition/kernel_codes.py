"""A linear classifier on sparse codes that all of an image's descriptors share."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from tagseg.arrays import Flags, Floats
from tagseg.errors import TagSegError
from tagseg.progress import Progress, silent
from tagseg.recognition.channels import MAX_SAMPLES, ChannelClassifier, distances_among
from tagseg.solvers import gaussians
from tagseg.solvers.kernel_dictionaries import descriptor_dictionaries, ensemble_dictionary
from tagseg.solvers.sampling import balanced_rows
from tagseg.solvers.svm import support_vector_machines
from tagseg.solvers.validated_weights import validated_weights

_ROUNDS = 3


class KernelCodeClassifier(TransformerMixin, ChannelClassifier):  # type: ignore[misc]
    """Multiple kernel sparse representations (MKSR), and one linear SVM a tag on the codes.

    `approach` 1 learns atoms in each descriptor's own space, and 2 in that of the ensemble kernel. There are
    at most `atoms`, and no more than samples. `weights` are the channels' shares of the ensemble: chosen by
    cross-validation, equal, or given; `weights_` has the outcome. `channels`, `gamma` and `max_samples` are
    those of `KernelLearningClassifier`.
    """

    def __init__(
        self,
        approach: Literal[1, 2] = 2,
        *,
        channels: Sequence[int] | None = None,
        weights: Literal["validated", "uniform"] | Sequence[float] = "validated",
        atoms: int = MAX_SAMPLES,
        penalty: float = 0.002,
        C: float = 10.0,
        gamma: float = 0.25,
        max_samples: int = MAX_SAMPLES,
        random_state: int | None = 0,
    ) -> None:
        self.approach = approach
        self.channels = channels
        self.weights = weights
        self.atoms = atoms
        self.penalty = penalty
        self.C = C
        self.gamma = gamma
        self.max_samples = max_samples
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike, *, progress: Progress = silent) -> Self:
        if self.approach not in (1, 2):
            raise TagSegError(f"The approach is 1 or 2, not {self.approach!r}.")
        if self.atoms < 1:
            raise TagSegError(f"A dictionary needs at least one atom, not {self.atoms}.")
        rng = np.random.default_rng(self.random_state)
        samples, tags = self._learn_channels(X, y, rng)
        distances = distances_among(samples, progress)
        self.weights_ = self._weigh(distances, tags, progress)
        count = min(self.atoms, len(tags))
        if self.approach == 1:
            seeds = balanced_rows(tags, count, rng)
            rounds = _ROUNDS if count < len(tags) else 0  # an atom that codes one sample is best left on it
            self.dictionary_, kernel = descriptor_dictionaries(
                samples, self.weights_, seeds, penalty=self.penalty, rounds=rounds, progress=progress
            )
        else:
            gram = gaussians.square(gaussians.weighted_sum(distances, self.weights_), 1)
            self.dictionary_, kernel = ensemble_dictionary(samples, gram, count, rng=rng, progress=progress)
        codes = self.dictionary_.codes(kernel, self.penalty, progress)
        machines = support_vector_machines(codes @ codes.T, tags, C=self.C, progress=progress)
        self.coef_, self.intercept_ = machines.coefficients @ codes, machines.biases
        return self

    def transform(self, X: ArrayLike, *, progress: Progress = silent) -> Floats:
        """The sparse codes: (samples, atoms)."""
        return np.concatenate(list(self._codes(X, progress)))

    def tag_scores(self, X: ArrayLike, *, progress: Progress = silent) -> Floats:
        return np.concatenate([codes @ self.coef_.T + self.intercept_ for codes in self._codes(X, progress)])

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float32"]
        return tags

    def _weigh(self, distances: Floats, tags: Flags, progress: Progress) -> Floats:
        match self.weights:
            case str("validated"):
                return validated_weights(distances, tags, progress=progress)
            case str("uniform"):
                return np.full(len(distances), 1 / len(distances))
            case str():
                raise TagSegError(f'Weights are "validated", "uniform" or numbers, not {self.weights!r}.')
        given = np.asarray(self.weights, float)
        if given.shape != (len(distances),) or given.min() < 0 or not 0 < given.sum() < np.inf:
            raise TagSegError(f"Give {len(distances)} weights, one a channel: 0 or more, and not all 0.")
        return np.asarray(given / given.sum())

    def _codes(self, X: ArrayLike, progress: Progress) -> Iterator[Floats]:
        check_is_fitted(self)
        combine = partial(gaussians.weighted_sum, weights=self.weights_)
        for kernel, tick in self._kernels(X, self.dictionary_.points, combine, progress):
            yield self.dictionary_.codes(kernel, self.penalty, tick)
