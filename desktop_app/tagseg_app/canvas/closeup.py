"""A large picture's real pixels, drawn over its overview once the view is close enough to need them."""

import math
from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QTransform

from tagseg.arrays import Rgb
from tagseg.errors import TagSegError
from tagseg_app.canvas.raster import Raster, Shade
from tagseg_app.jobs import Jobs, Lane

if TYPE_CHECKING:
    from tagseg.images.large import LargePicture

_SPARE = 0.2  # of the view on each side, so that a short pan needs no read
_SHARP_ENOUGH = 0.9  # of the screen's resolution


class Closeup:
    """The canvas counts in the overview's pixels. One read runs at a time, and the next follows the view."""

    def __init__(self, raster: Raster, jobs: Jobs, failed: Callable[[TagSegError], None]) -> None:
        self._raster, self._jobs, self._failed = raster, jobs, failed
        self._picture: LargePicture | None = None
        self._shade: Shade = np.asarray
        self._view = QRectF(), 1.0
        self._held: tuple[QRectF, int, list[Rgb]] = QRectF(), 0, []
        """The area in real pixels, its reduction, and the pixels if they could be read."""

    def display(self, picture: "LargePicture | None", shade: Shade) -> None:
        if picture is not self._picture:
            self._jobs.cancel(Lane.CLOSEUP)
            self._picture, self._held = picture, (QRectF(), 0, [])
        self._shade = shade
        self._draw()

    def follow(self, seen: QRectF, zoom: float) -> None:
        """`zoom` is in screen pixels to one of the overview's."""
        self._view = seen, zoom
        if not (picture := self._picture) or self._jobs.task(Lane.CLOSEUP):
            return
        step, whole = picture.step, QRectF(0, 0, picture.shape[1], picture.shape[0])
        reduction = 1 << max(math.floor(math.log2(step / zoom / _SHARP_ENOUGH)), 0)
        seen = QTransform.fromScale(step, step).mapRect(seen) & whole
        if reduction >= step or seen.isEmpty():
            self._held = QRectF(), 0, []
            self._draw()
        elif not (self._held[1] == reduction and self._held[0].contains(seen)):
            across, down = _SPARE * seen.width(), _SPARE * seen.height()
            wanted = seen.adjusted(-across, -down, across, down) & whole
            rows, columns = (
                slice(int(low // reduction) * reduction, math.ceil(high / reduction) * reduction)
                for low, high in ((wanted.top(), wanted.bottom()), (wanted.left(), wanted.right()))
            )
            height, width = rows.stop - rows.start, columns.stop - columns.start
            area = QRectF(columns.start, rows.start, width, height)

            def keep(*pixels: Rgb) -> None:
                self._held = area, reduction, list(pixels)
                self._draw()
                self.follow(*self._view)

            def give_up(error: TagSegError) -> None:
                self._failed(error)
                keep()

            shape = height // reduction, width // reduction
            self._jobs.start(
                Lane.CLOSEUP, lambda _: picture.read((rows, columns), shape, gap=1), keep, give_up
            )

    def _draw(self) -> None:
        area, reduction, levels = self._held
        self._raster.display(levels, levels[0].shape if levels else (), self._shade)
        if self._picture and levels:
            step = self._picture.step
            scale = reduction / step
            self._raster.setTransform(QTransform(scale, 0, 0, scale, area.left() / step, area.top() / step))
