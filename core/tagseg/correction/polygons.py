"""The inside of an outline."""

from collections.abc import Sequence

import numpy as np

from tagseg.correction.selection import NOTHING, Point, Selection


def polygon(shape: tuple[int, ...], corners: Sequence[Point]) -> Selection:
    """The pixels whose centres the closed outline winds round, so a lasso that overshoots leaves no gap.

    One pass over the area, however many corners a freehand outline has.
    """
    if len(corners) < 3:
        return NOTHING
    points = np.array(corners, float) - 0.5
    top, left = np.clip(np.ceil(points.min(axis=0)), 0, shape).astype(int).tolist()
    bottom, right = np.clip(np.ceil(points.max(axis=0)), 0, shape).astype(int).tolist()
    turns = np.zeros((bottom - top, right - left + 1), np.int8)
    for (y0, x0), (y1, x1) in zip(points, np.roll(points, -1, axis=0), strict=True):
        rows = np.arange(*np.clip(np.ceil(sorted((y0, y1))), top, bottom).astype(int))
        columns = np.clip(np.ceil(x0 + (rows - y0) * (x1 - x0) / (y1 - y0)), left, right).astype(int)
        turns[rows - top, columns - left] += 1 if y1 > y0 else -1
    return Selection((top, left), turns.cumsum(axis=1, dtype=np.int8)[:, :-1] != 0)
