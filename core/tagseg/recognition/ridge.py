"""Kernel ridge regression of the tags: one linear solve, which also gives every held-out score."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils.validation import check_is_fitted

from tagseg.arrays import Floats
from tagseg.progress import Progress, silent
from tagseg.recognition.channels import MAX_SAMPLES, ChannelClassifier, distances_among
from tagseg.solvers import gaussians
from tagseg.solvers.ridge import kernel_ridge


class KernelRidgeClassifier(ChannelClassifier):
    """Least squares towards +1 and -1, on the product of one Gaussian kernel a channel.

    `held_out_scores_` has, for each of the samples `rows_`, the scores of a fit that left it out.
    `channels`, `gamma` and `max_samples` are those of `KernelLearningClassifier`.
    """

    def __init__(
        self,
        *,
        channels: Sequence[int] | None = None,
        ridge: float = 0.03,
        gamma: float = 0.5,
        max_samples: int = MAX_SAMPLES,
        random_state: int | None = 0,
    ) -> None:
        self.channels = channels
        self.ridge = ridge
        self.gamma = gamma
        self.max_samples = max_samples
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike, *, progress: Progress = silent) -> Self:
        self.samples_, tags = self._learn_channels(X, y, np.random.default_rng(self.random_state))
        gram = gaussians.square(self._kernel(distances_among(self.samples_, progress)), 1)
        self.fit_ = kernel_ridge(gram, np.where(tags, 1.0, -1.0), ridge=self.ridge)
        self.held_out_scores_ = self.fit_.held_out
        return self

    def tag_scores(self, X: ArrayLike, *, progress: Progress = silent) -> Floats:
        check_is_fitted(self)
        blocks = self._kernels(X, self.samples_, self._kernel, progress)
        return np.concatenate([self.fit_.predict(kernel) for kernel, _ in blocks])

    @staticmethod
    def _kernel(distances: Floats) -> Floats:
        return gaussians.gaussian(distances.mean(axis=0))
