"""A prediction's soft side, at sizes that are quick to draw. It is made on a worker."""

import math
from dataclasses import dataclass, replace

import numpy as np

from tagseg.arrays import Floats
from tagseg.segmentation import Prediction
from tagseg.solvers.softmax import softmax

_SIDE = 1024


@dataclass(frozen=True, eq=False)
class Maps:
    confidence: Floats
    """Of every `step`th pixel."""
    step: int
    chances: dict[int, Floats]
    """Of each class, in each patch."""

    @classmethod
    def of(cls, prediction: Prediction) -> "Maps":
        step = math.ceil(max(prediction.mask.shape) / _SIDE)
        painted = None if prediction.painted is None else prediction.painted[::step, ::step]
        thinned = replace(prediction, mask=prediction.mask[::step, ::step], painted=painted)
        chances = np.moveaxis(softmax(prediction.scores.logits), 2, 0)
        return cls(thinned.confidence, step, dict(zip(prediction.scores.ids.tolist(), chances, strict=True)))

    def chance_of(self, class_id: int) -> Floats:
        """Nil for a class that the bank has not learnt."""
        return self.chances.get(class_id, np.zeros((1, 1), np.float32))

    def confidence_at(self, row: int, column: int) -> float:
        return float(self.confidence[row // self.step, column // self.step])
