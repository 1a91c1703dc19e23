"""Which parts of a picture are figure, and which are ground."""

import numpy as np

from tagseg.arrays import Floats, Indices, unit
from tagseg.features import Grid
from tagseg.features.encoder import CONTEXT_WIDTH

_RIM_SAMPLES = 200


def salience(grid: Grid) -> Floats:
    """Per patch, how unlike the picture's rim and its average it is, in standard deviations."""
    rim = np.ones(grid.features.shape[:2], bool)
    rim[1:-1, 1:-1] = False
    on_rim = np.flatnonzero(rim)[:: np.count_nonzero(rim) // _RIM_SAMPLES + 1]
    context, look = (unit(part) for part in np.split(grid.patches, [CONTEXT_WIDTH], axis=1))
    likeness = (
        2 * _standardised(_like_the_rim(context, on_rim))
        + _standardised(_like_the_rim(look, on_rim))
        + 2 * _standardised(look @ look.mean(axis=0))
    )
    return -_standardised(likeness)


def _like_the_rim(vectors: Floats, on_rim: Indices) -> Floats:
    """The ground need only match part of the rim: sky is at the top, and grass at the bottom."""
    nearest = max(1, round(0.3 * len(on_rim)))
    return np.asarray(np.partition(vectors @ vectors[on_rim].T, -nearest)[:, -nearest:].mean(axis=1))


def _standardised(values: Floats) -> Floats:
    return np.asarray((values - values.mean()) / (values.std() + 1e-4))
