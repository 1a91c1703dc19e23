"""Tags from a filter bank: each patch votes for the class that it would be painted."""

from collections.abc import Sequence
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils.validation import check_is_fitted

from tagseg.arrays import Floats
from tagseg.classes import LabelClass, default_color
from tagseg.errors import stop
from tagseg.features import FeatureKind
from tagseg.parallel import each
from tagseg.progress import Progress, silent
from tagseg.recognition.classifier import TagClassifier
from tagseg.segmentation import Example, Settings, train_bank
from tagseg.segmentation.prediction import patch_scores
from tagseg.solvers.softmax import softmax

_ENOUGH = 0.05
"""The share of the votes at which a tag's score is 0."""


class BankVoteClassifier(TagClassifier):
    """X is a sequence of image files. `bank_` is the filter bank that their tags train."""

    def __init__(self, features: FeatureKind = "deep", *, weights: Path | None = None) -> None:
        self.features = features
        self.weights = weights

    def fit(self, X: Sequence[str | Path], y: ArrayLike, *, progress: Progress = silent) -> Self:
        tags = self._learn_tags(y)
        classes = [LabelClass(k, str(name), default_color(k)) for k, name in enumerate(self.classes_, 1)]
        examples = [
            Example(Path(path), frozenset((np.flatnonzero(row) + 1).tolist() or [0]))
            for path, row in zip(X, tags, strict=True)
        ]
        settings = Settings(self.features, detail="coarse")
        self.bank_ = train_bank(examples, classes, settings, weights=self.weights, progress=progress)
        return self

    def tag_scores(self, X: Sequence[str | Path], *, progress: Progress = silent) -> Floats:
        check_is_fitted(self)

        def shares(path: str | Path) -> Floats:
            logits = patch_scores(self.bank_, Example(Path(path)), weights=self.weights).logits
            return np.asarray(softmax(logits).mean(axis=(0, 1))[1:])

        votes = [found for _, found in each(shares, X, stage="Voting", progress=progress, failed=stop)]
        return np.log((np.array(votes) + 1e-4) / _ENOUGH)
