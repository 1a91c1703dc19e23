"""The wand: press on a thing, and drag right to take more of what is like it, or left to take less."""

import numpy as np
from numpy.typing import NDArray

from tagseg.correction import Growth, Selection, grow
from tagseg.correction.selection import NOTHING
from tagseg.correction.wand import DEFAULT_REACH
from tagseg_app.tools.gesture import Gesture, Point, Surface
from tagseg_app.tools.preview import Preview

_FULL_DRAG = 60
"""From no reach to all of it, in units of `Surface.reach`: the same for the hand at any zoom."""


def wand(surface: Surface, start: Point) -> Gesture | None:
    inside = all(0 <= at < size for at, size in zip(start, surface.strokes.shape, strict=True))
    return _Wand(surface, start) if inside else None


class _Wand:
    def __init__(self, surface: Surface, start: Point) -> None:
        picture = surface.picture
        assert picture is not None
        self._surface, self._start, self._reach = surface, start, DEFAULT_REACH
        self._preview: Preview | None = Preview(surface)
        self._growth: Growth | None = None
        surface.run(lambda: self._grow(picture), lambda _: self._show())

    def extend(self, point: Point) -> None:
        dragged = (point[1] - self._start[1]) / (_FULL_DRAG * self._surface.reach[1])
        self._reach = min(max(DEFAULT_REACH + dragged, 0), 1)
        self._show()

    def finish(self) -> None:
        if self._preview:
            self._preview.remove()
        self._preview = None
        self._surface.paint(self._select)

    def _grow(self, picture: NDArray[np.uint8]) -> None:
        """On the worker, which takes its errands in order: `_select` comes after this."""
        surface = self._surface
        growth = grow(picture, self._start, surface.features())
        allowed = surface.allowed(Selection((0, 0), np.ones(picture.shape[:2], bool))).where
        sides = zip(allowed.shape, growth.needed.shape, strict=True)
        self._allowed = allowed[np.ix_(*(np.arange(small) * full // small for full, small in sides))]
        self._growth = growth

    def _select(self) -> Selection:
        return self._growth.select(self._reach) if self._growth else NOTHING

    def _show(self) -> None:
        if self._growth and self._preview:
            self._preview.show_area(self._growth.preview(self._reach) & self._allowed)
