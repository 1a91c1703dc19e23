"""A linear classifier on sparse codes that all of an image's descriptors share."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from tagseg.arrays import Flags, Floats, unit
from tagseg.errors import TagSegError
from tagseg.progress import Progress, silent
from tagseg.recognition.channels import MAX_SAMPLES, ChannelClassifier, balanced_rows, distances_among
from tagseg.solvers import gaussians
from tagseg.solvers.kernel_dictionaries import descriptor_dictionaries, ensemble_dictionary
from tagseg.solvers.svm import support_vector_machines
from tagseg.solvers.validated_weights import validated_weights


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
        atoms: int = 1024,
        penalty: float = 0.02,
        C: float = 1.0,
        gamma: float = 1.0,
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
            self.dictionary_, kernel = descriptor_dictionaries(
                samples, self.weights_, seeds, penalty=self.penalty, progress=progress
            )
        else:
            gram = gaussians.square(gaussians.weighted_sum(distances, self.weights_), 1)
            self.dictionary_, kernel = ensemble_dictionary(samples, gram, count, rng=rng, progress=progress)
        codes = unit(self.dictionary_.codes(kernel, self.penalty, progress))
        machines = support_vector_machines(codes @ codes.T, tags, C=self.C, progress=progress)
        self.coef_, self.intercept_ = machines.coefficients @ codes, machines.biases
        return self

    def transform(self, X: ArrayLike, *, progress: Progress = silent) -> Floats:
        """The sparse codes: (samples, atoms)."""
        return self._through_codes(X, lambda codes: codes, progress)

    def tag_scores(self, X: ArrayLike, *, progress: Progress = silent) -> Floats:
        return self._through_codes(X, lambda codes: unit(codes) @ self.coef_.T + self.intercept_, progress)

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

    def _through_codes(self, X: ArrayLike, finish: Callable[[Floats], Floats], progress: Progress) -> Floats:
        check_is_fitted(self)
        return self._through_kernel(
            X,
            self.dictionary_.points,
            partial(gaussians.weighted_sum, weights=self.weights_),
            lambda kernel: finish(self.dictionary_.codes(kernel, self.penalty)),
            progress,
        )
