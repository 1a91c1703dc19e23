"""The brush, the smart brush that stays within edges, and the eraser: a brush that paints "unlabelled"."""

from collections.abc import Callable
from functools import partial

import numpy as np

from tagseg.arrays import UNLABELLED
from tagseg.correction import Selection, stroke, within_edges
from tagseg_app.tools.gesture import Gesture, Point, Surface

_Cover = Callable[[Point, Point, float, tuple[float, float]], Selection]


def brush(surface: Surface, start: Point) -> Gesture:
    return _Stroke(surface, start, surface.class_id, partial(stroke, surface.strokes.shape))


def smart_brush(surface: Surface, start: Point) -> Gesture:
    assert surface.picture is not None
    return _Stroke(surface, start, surface.class_id, partial(within_edges, surface.picture))


def eraser(surface: Surface, start: Point) -> Gesture:
    return _Stroke(surface, start, UNLABELLED, partial(stroke, surface.strokes.shape))


class _Stroke:
    def __init__(self, surface: Surface, start: Point, value: int, cover: _Cover) -> None:
        self._surface, self._value, self._last, self._cover = surface, value, start, cover
        self._touched = np.zeros(surface.strokes.shape, bool)
        self._top, self._bottom = len(self._touched), 0
        self.extend(start)

    def extend(self, point: Point) -> None:
        surface = self._surface
        dab = surface.allowed(self._cover(self._last, point, surface.size, surface.pixel))
        self._last = point
        if dab:
            self._touched[dab.box] |= dab.where
            self._top, self._bottom = min(self._top, dab.box[0].start), max(self._bottom, dab.box[0].stop)
            surface.strokes[dab.box][dab.where] = self._value
            surface.refresh(dab.box)

    def finish(self) -> None:
        if touched := Selection.of(self._touched[self._top : self._bottom]):
            row, column = touched.origin
            self._surface.commit((self._top + row, column), touched.where, self._value)
