"""Support vector machines on a learned combination of the descriptors' kernels."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils.validation import check_is_fitted

from tagseg.arrays import Floats
from tagseg.errors import TagSegError
from tagseg.progress import Progress, silent
from tagseg.recognition.channels import MAX_SAMPLES, ChannelClassifier, distances_among
from tagseg.solvers import gaussians
from tagseg.solvers.kernel_weights import (
    Problem,
    Weighted,
    equal_weights,
    lp_mkl,
    product_kernel_learning,
    simple_mkl,
)
from tagseg.solvers.validated_weights import widened

Combination = Literal["average", "product", "simple", "lp", "hybrid", "pkl"]

_LEARNERS: dict[str, Callable[..., Weighted]] = {
    "average": equal_weights,
    "product": equal_weights,
    "simple": simple_mkl,
    "lp": lp_mkl,
    "hybrid": simple_mkl,
    "pkl": product_kernel_learning,
}
COMBINATIONS = tuple(_LEARNERS)
_PRODUCTS = ("product", "pkl")
_NARROWING = ("hybrid", "pkl")
_HYBRID_WIDTHS = np.logspace(-1, 1, 10)


class KernelLearningClassifier(ChannelClassifier):
    """One SVM a tag, all on the same sum or product of one Gaussian kernel a channel.

    `channels` gives the widths of the descriptors that lie side by side in X; by default each column is
    one. `gamma` multiplies every kernel's 1 / mean squared distance. `p` is the norm of `"lp"`. Of more than
    `max_samples` rows, a sample that is balanced between the tags is learned from.

    `weights_` has one weight a channel. `width_weights_` shares it out over `widths_`, the multiples of
    `gamma` in use, of which only `"hybrid"` has several.
    """

    def __init__(
        self,
        combination: Combination = "simple",
        *,
        channels: Sequence[int] | None = None,
        C: float = 10.0,
        p: float = 2.0,
        gamma: float = 1.0,
        max_samples: int = MAX_SAMPLES,
        random_state: int | None = 0,
    ) -> None:
        self.combination = combination
        self.channels = channels
        self.C = C
        self.p = p
        self.gamma = gamma
        self.max_samples = max_samples
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike, *, progress: Progress = silent) -> Self:
        if self.combination not in COMBINATIONS:
            raise TagSegError(f"There is no combination {self.combination!r}. Use one of {COMBINATIONS}.")
        self.samples_, tags = self._learn_channels(X, y, np.random.default_rng(self.random_state))
        widths = _HYBRID_WIDTHS if self.combination == "hybrid" else gaussians.ONE_WIDTH
        distances = distances_among(self.samples_, progress)
        problem = Problem(distances, tags, self.C, self.combination in _PRODUCTS, widths)
        options = {"p": self.p} if self.combination == "lp" else {}
        learned = _LEARNERS[self.combination](problem, progress=progress, **options)
        if self.combination in _NARROWING and len(self.classes_) > 2:
            problem = widened(problem, learned.weights, progress=progress)
            learned = problem.solve(learned.weights, learned, progress)
        self.widths_ = problem.widths
        self.width_weights_ = learned.weights.reshape(len(distances), -1)
        self.weights_ = self.width_weights_.sum(axis=1)
        self.machines_ = learned.machines
        return self

    def tag_scores(self, X: ArrayLike, *, progress: Progress = silent) -> Floats:
        check_is_fitted(self)
        rule = gaussians.weighted_product if self.combination in _PRODUCTS else gaussians.weighted_sum
        combine = partial(rule, weights=self.width_weights_, widths=self.widths_)
        blocks = self._kernels(X, self.samples_, combine, progress)
        return np.concatenate([self.machines_.scores(kernel) for kernel, _ in blocks])
