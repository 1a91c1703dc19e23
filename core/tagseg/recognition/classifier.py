"""What the classifiers share: one label an image or several tags, as one matrix."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets, type_of_target
from sklearn.utils.validation import check_is_fitted, column_or_1d

from tagseg.arrays import Flags, Floats
from tagseg.progress import Progress, silent


def tag_matrix(y: ArrayLike) -> tuple[NDArray[Any], Flags]:
    """The classes, and (samples, classes) flags, from 1D labels or from a 0/1 matrix of tags."""
    labels = np.asarray(y)
    if labels.ndim == 2 and type_of_target(labels) == "multilabel-indicator":
        return np.arange(labels.shape[1]), labels.astype(bool)
    labels = column_or_1d(y, warn=True)
    check_classification_targets(labels)
    classes, numbers = np.unique(labels, return_inverse=True)
    return classes, numbers[:, None] == np.arange(len(classes))


class TagClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """A subclass calls `_learn_tags` in `fit`, and writes `tag_scores`."""

    def _learn_tags(self, y: ArrayLike) -> Flags:
        self.classes_, tags = tag_matrix(y)
        self.multilabel_ = np.asarray(y).shape == tags.shape
        if len(self.classes_) < 2:
            raise ValueError("A classifier needs two classes or more, and got 1 class.")
        return tags

    def tag_scores(self, X: Any, *, progress: Progress = silent) -> Floats:
        """(samples, classes), even for two classes. Higher is likelier, and above 0 means yes."""
        raise NotImplementedError

    def decision_function(self, X: Any) -> Floats:
        check_is_fitted(self)
        scores = self.tag_scores(X)
        return scores[:, 1] - scores[:, 0] if len(self.classes_) == 2 and not self.multilabel_ else scores

    def predict(self, X: Any) -> NDArray[Any]:
        check_is_fitted(self)
        scores = self.tag_scores(X)
        return (
            (scores > 0).astype(int) if self.multilabel_ else np.asarray(self.classes_[scores.argmax(axis=1)])
        )
