"""A picture, or a map of values, stretched over the canvas."""

import math
from collections.abc import Callable, Sequence

import numpy as np
from PySide6.QtCore import QRect, QRectF
from PySide6.QtGui import QImage, QPainter, QTransform
from PySide6.QtWidgets import QGraphicsItem, QStyleOptionGraphicsItem, QWidget

from tagseg.images.picture import Pixels
from tagseg_app.canvas.layer import to_image

Shade = Callable[[Pixels], Pixels]
"""From values to 8-bit grey, 8-bit RGB or 0xAARRGGBB."""

_CRISP_ZOOM = 4  # screen pixels to a picture's pixel, past which it is drawn as a square
_SHARP_ENOUGH = 0.9  # of the screen's resolution


class Raster(QGraphicsItem):
    """Shades only the part on screen, from the smallest copy that is sharp enough."""

    def __init__(self, *, always_smooth: bool = False) -> None:
        super().__init__()
        self._always_smooth = always_smooth
        self._bounds = QRectF()
        self._levels: Sequence[Pixels] = ()
        self._shade: Shade = np.asarray
        self._shaded: tuple[Pixels, QRect, QImage] | None = None

    def display(self, levels: Sequence[Pixels], shape: tuple[int, ...], shade: Shade) -> None:
        """`levels` are copies of any size, the largest first. Each covers a picture of `shape`."""
        if levels or self._levels:
            self.prepareGeometryChange()
            self._bounds = QRectF(0, 0, shape[1], shape[0]) if levels else QRectF()
            self._levels, self._shade, self._shaded = levels, shade, None
            self.update()

    def boundingRect(self) -> QRectF:
        return self._bounds

    def paint(
        self, painter: QPainter, option: QStyleOptionGraphicsItem, widget: QWidget | None = None
    ) -> None:
        if not (self._levels and widget):
            return
        world = painter.worldTransform()
        wanted = _SHARP_ENOUGH * self._bounds.width() * world.m11() * painter.device().devicePixelRatioF()
        level = next((each for each in reversed(self._levels) if each.shape[1] >= wanted), self._levels[0])
        height, width = level.shape[:2]
        stretch = QTransform.fromScale(self._bounds.width() / width, self._bounds.height() / height)
        to_screen = stretch * world
        seen = to_screen.inverted()[0].mapRect(QRectF(widget.rect())).toAlignedRect()
        seen = seen.adjusted(-1, -1, 1, 1) & QRect(0, 0, width, height)
        if seen.isEmpty():
            return
        if not (self._shaded and self._shaded[0] is level and self._shaded[1].contains(seen)):
            part = level[seen.top() : seen.bottom() + 1, seen.left() : seen.right() + 1]
            self._shaded = level, seen, _image(self._shade(part))
        _, area, image = self._shaded
        smooth = self._always_smooth or to_screen.m11() < _CRISP_ZOOM
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, smooth)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        painter.drawImage(stretch.mapRect(QRectF(area)), image)


def strided(values: Pixels) -> list[Pixels]:
    """Levels that cost no memory: every pixel, every second one, every fourth and so on."""
    halvings = max(0, math.floor(math.log2(max(values.shape[:2]) / 512)))
    return [values[:: 1 << level, :: 1 << level] for level in range(halvings + 1)]


def _image(pixels: Pixels) -> QImage:
    if pixels.dtype == np.uint32:
        return to_image(pixels)
    pixels = np.ascontiguousarray(pixels)
    layout = QImage.Format.Format_RGB888 if pixels.ndim == 3 else QImage.Format.Format_Grayscale8
    borrowed = QImage(pixels.data, pixels.shape[1], len(pixels), pixels[0].nbytes, layout)
    return borrowed.convertToFormat(QImage.Format.Format_RGB32)
