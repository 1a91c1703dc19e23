"""How large the parts of a mask are."""

import math
from collections.abc import Sequence

import numpy as np

from tagseg.arrays import UNLABELLED, Labels
from tagseg.classes import BACKGROUND


def voxel_counts(labels: Labels) -> dict[int, int]:
    """By id, for each class that is there, less the background."""
    counts = np.bincount(labels[(labels != BACKGROUND.id) & (labels != UNLABELLED)])
    return {int(class_id): int(counts[class_id]) for class_id in np.flatnonzero(counts)}


def millilitres(labels: Labels, spacing: Sequence[float]) -> dict[int, float]:
    """As `voxel_counts`, for a volume whose `spacing` is in millimetres."""
    if not labels.ndim == len(spacing) == 3:
        raise ValueError("only a mask with three axes, and a spacing for each, has a volume")
    return {class_id: count * math.prod(spacing) / 1000 for class_id, count in voxel_counts(labels).items()}
