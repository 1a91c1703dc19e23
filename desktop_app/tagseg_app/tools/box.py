"""The box: drag out a new one, or take an old one by an edge, a corner or its middle."""

import numpy as np

from tagseg.tiles import Box
from tagseg_app.tools.gesture import Gesture, Point, Surface

_MIN_SIDE = 2


def box(surface: Surface, start: Point) -> Gesture:
    for key, rect in reversed(list(surface.boxes.items())):
        edges = np.array([[span.start, span.stop] for span in rect], float)
        offsets, reach = np.array(start)[:, None] - edges, np.array(surface.reach)
        if (offsets[:, 0] >= -reach).all() and (offsets[:, 1] <= reach).all():
            gaps = np.abs(offsets)
            held = (gaps <= reach[:, None]) & (np.arange(2) == gaps.argmin(axis=1)[:, None])
            return _Drag(surface, key, edges, held if held.any() else ~held, start)
    corner = np.clip(start, 0, surface.strokes.shape)
    return _Drag(
        surface, None, np.stack([corner, corner], axis=1), np.array([[False, True]] * 2), tuple(corner)
    )


class _Drag:
    """`edges` and `held` are [[top, bottom], [left, right]]."""

    def __init__(
        self, surface: Surface, key: int | None, edges: np.ndarray, held: np.ndarray, start: Point
    ) -> None:
        self._surface, self._key, self._edges, self._held, self._start = surface, key, edges, held, start
        self._rect: Box | None = None

    def extend(self, point: Point) -> None:
        shift, size = np.subtract(point, self._start), np.array(self._surface.strokes.shape)
        if self._held.all():
            shift = np.clip(shift.round(), -self._edges[:, 0], size - self._edges[:, 1])
        moved = np.clip(self._edges + self._held * shift[:, None], 0, size[:, None])
        (top, bottom), (left, right) = np.sort(moved.round().astype(int)).tolist()
        if min(bottom - top, right - left) >= (_MIN_SIDE if self._key is None else 1):
            self._rect = (slice(top, bottom), slice(left, right))
            self._surface.place_box(self._key, self._rect, False)

    def finish(self) -> None:
        if self._rect:
            self._surface.place_box(self._key, self._rect, True)
