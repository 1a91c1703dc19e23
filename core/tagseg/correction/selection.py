"""Some of a picture's pixels."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from tagseg.arrays import UNLABELLED, Flags, Labels

Point = tuple[float, float]
"""(row, column), where the first pixel spans 0 to 1."""


@dataclass(frozen=True, eq=False)
class Selection:
    origin: tuple[int, int]
    """Where in the picture the first pixel of `where` lies."""
    where: Flags

    def __bool__(self) -> bool:
        return bool(self.where.any())

    @staticmethod
    def of(where: Flags) -> "Selection":
        """Cut down from flags for the whole picture."""
        rows, columns = (np.flatnonzero(where.any(axis)).tolist() for axis in (1, 0))
        if not rows:
            return NOTHING
        return Selection((rows[0], columns[0]), where[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1])

    @property
    def box(self) -> tuple[slice, slice]:
        (top, left), (height, width) = self.origin, self.where.shape
        return slice(top, top + height), slice(left, left + width)

    def sparing(self, locked: Collection[int], strokes: Labels, mask: Labels | None) -> "Selection":
        """Less the pixels that show a locked class, whether painted or predicted."""
        if not locked:
            return self
        seen = overlaid(strokes[self.box], None if mask is None else mask[self.box])
        return Selection(self.origin, self.where & ~np.isin(seen, list(locked), kind="sort"))


NOTHING = Selection((0, 0), np.zeros((0, 0), bool))


def overlaid(strokes: Labels, mask: Labels | None) -> Labels:
    """The labels as the user sees them."""
    return strokes if mask is None else np.where(strokes == UNLABELLED, mask, strokes)
