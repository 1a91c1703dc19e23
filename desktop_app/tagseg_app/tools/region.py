"""The region: drag round a thing, to find the images that are like it."""

import numpy as np

from tagseg_app.tools.gesture import Point, Surface
from tagseg_app.tools.preview import Preview

_MIN_SIDE = 4


class Region:
    def __init__(self, surface: Surface, start: Point) -> None:
        self._surface, self._preview = surface, Preview(surface)
        self._start = self._end = start

    def extend(self, point: Point) -> None:
        self._end = point
        (top, left), (bottom, right) = self._start, point
        self._preview.show_outline([(top, left), (top, right), (bottom, right), (bottom, left)])

    def finish(self) -> None:
        self._preview.remove()
        (top, left), (bottom, right) = np.sort(np.maximum([self._start, self._end], 0), axis=0).astype(int)
        if (picture := self._surface.picture) is not None:
            crop = picture[top : bottom + 1, left : right + 1]
            if min(crop.shape[:2]) >= _MIN_SIDE:
                self._surface.search(np.dstack([crop] * 3) if crop.ndim == 2 else crop.copy())
