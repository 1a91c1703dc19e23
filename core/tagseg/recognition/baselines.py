"""The plain classifiers that the others have to beat."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils.validation import check_is_fitted, validate_data

from tagseg.arrays import Flags, Floats
from tagseg.progress import Progress, silent
from tagseg.recognition.channels import MAX_SAMPLES, ChannelClassifier
from tagseg.solvers.svm import support_vector_machines


class _Plain(ChannelClassifier):
    """Each channel is centred and scaled, so that all count alike."""

    gamma = 1.0

    def __init__(self, *, channels: Sequence[int] | None = None, max_samples: int = MAX_SAMPLES) -> None:
        self.channels = channels
        self.max_samples = max_samples


class LinearClassifier(_Plain):
    """One linear SVM a tag."""

    def fit(self, X: ArrayLike, y: ArrayLike, *, progress: Progress = silent) -> Self:
        samples, tags = self._learn_channels(X, y, np.random.default_rng(0))
        self.samples_ = np.hstack(samples)
        gram = self.samples_ @ self.samples_.T
        self.machines_ = support_vector_machines(gram, tags, C=10 / len(samples), progress=progress)
        return self

    def tag_scores(self, X: ArrayLike, *, progress: Progress = silent) -> Floats:
        check_is_fitted(self)
        rows = self.channels_.split(validate_data(self, X, dtype=np.float32, reset=False))
        return self.machines_.scores(np.hstack(rows) @ self.samples_.T)


class NearestClassifier(_Plain):
    """A tag's score is how much nearer its nearest sample is than the nearest one without it."""

    def fit(self, X: ArrayLike, y: ArrayLike, *, progress: Progress = silent) -> Self:
        self.samples_, self.tags_ = self._learn_channels(X, y, np.random.default_rng(0))
        return self

    def tag_scores(self, X: ArrayLike, *, progress: Progress = silent) -> Floats:
        check_is_fitted(self)
        blocks = self._kernels(X, self.samples_, lambda distances: distances.mean(axis=0), progress)
        return np.concatenate([self._leads(distances) for distances, _ in blocks])

    def _leads(self, distances: Floats) -> Floats:
        farthest = distances.max() + 1

        def nearest(among: Flags) -> Floats:
            return np.asarray(distances.min(axis=1, where=among, initial=farthest))

        return np.column_stack([nearest(~tagged) - nearest(tagged) for tagged in self.tags_.T])
