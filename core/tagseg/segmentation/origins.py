"""Where in which picture a prototype came from."""

from typing import NamedTuple

import numpy as np

from tagseg.arrays import Floats, Indices


class Origin(NamedTuple):
    image: str
    """A fingerprint of its content. A bank is passed around, so it holds no file names."""
    slice: int | None
    row: float
    column: float


def places_of(patches: Indices, shape: tuple[int, ...]) -> Floats:
    """(patches, 2): the centres of patches of a grid of `shape`, as shares of the picture."""
    return np.asarray((np.column_stack(np.divmod(patches, shape[1])) + 0.5) / shape[:2])


def patch_at(row: float, column: float, shape: tuple[int, ...]) -> tuple[int, int]:
    return min(int(row * shape[0]), shape[0] - 1), min(int(column * shape[1]), shape[1] - 1)
