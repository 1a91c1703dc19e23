"""The brush, and the eraser: a brush that paints "unlabelled"."""

import numpy as np

from tagseg.arrays import UNLABELLED
from tagseg_app.tools.gesture import Gesture, Point, Surface


def brush(surface: Surface, start: Point) -> Gesture:
    return _Stroke(surface, start, surface.class_id)


def eraser(surface: Surface, start: Point) -> Gesture:
    return _Stroke(surface, start, UNLABELLED)


class _Stroke:
    def __init__(self, surface: Surface, start: Point, value: int) -> None:
        self._surface, self._value, self._last = surface, value, start
        self._touched = np.zeros(surface.strokes.shape, bool)
        self.extend(start)

    def extend(self, point: Point) -> None:
        """Cover every pixel whose centre is within the radius of the line from the last point."""
        start, end = np.floor(self._last), np.floor(point)
        self._last = point
        radius = self._surface.size / 2
        pixel = np.array(self._surface.pixel)
        reach = np.ceil(radius / pixel)
        top, left = np.maximum(np.minimum(start, end) - reach, 0).astype(int).tolist()
        bottom, right = (
            np.minimum(np.maximum(start, end) + reach + 1, self._touched.shape).astype(int).tolist()
        )
        if top >= bottom or left >= right:
            return
        rows, columns = (
            (np.arange(top, bottom)[:, None] - start[0]) * pixel[0],
            (np.arange(left, right) - start[1]) * pixel[1],
        )
        down, across = (end - start) * pixel
        along = np.clip((rows * down + columns * across) / max(down**2 + across**2, 1), 0, 1)
        covered = (rows - along * down) ** 2 + (columns - along * across) ** 2 <= radius**2

        box = (slice(top, bottom), slice(left, right))
        self._touched[box] |= covered
        self._surface.strokes[box][covered] = self._value
        self._surface.refresh(box)

    def finish(self) -> None:
        rows, columns = (np.flatnonzero(self._touched.any(axis)).tolist() for axis in (1, 0))
        if rows:
            where = self._touched[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
            self._surface.commit((rows[0], columns[0]), where, self._value)
