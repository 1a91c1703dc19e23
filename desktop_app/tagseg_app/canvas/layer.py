"""An array drawn in colour over the picture, a tile at a time."""

import math
from collections.abc import Callable
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QRectF
from PySide6.QtGui import QImage, QPainter
from PySide6.QtWidgets import QGraphicsItem, QStyleOptionGraphicsItem, QWidget

from tagseg.project.tiles import TILE, Box

Colorize = Callable[[NDArray[Any]], NDArray[np.uint32]]
"""From values to 0xAARRGGBB."""


class Layer(QGraphicsItem):
    """Colours only the tiles on screen, at about the screen's resolution, and again only when they change."""

    def __init__(self) -> None:
        super().__init__()
        self.setFlag(QGraphicsItem.GraphicsItemFlag.ItemUsesExtendedStyleOption)
        self._source: tuple[NDArray[Any], Colorize] | None = None
        self._step = 1
        self._tiles: dict[tuple[int, int], QImage] = {}

    def display(self, values: NDArray[Any] | None, colorize: Colorize) -> None:
        self.prepareGeometryChange()
        self._source = None if values is None else (values, colorize)
        self._tiles.clear()
        self.update()

    def refresh(self, box: Box) -> None:
        """The values in `box` were changed in place."""
        rows, columns = box
        area = QRectF(columns.start, rows.start, columns.stop - columns.start, rows.stop - rows.start)
        for place in self._places(area):
            self._tiles.pop(place, None)
        self.update(area.adjusted(-self._step, -self._step, self._step, self._step))

    def boundingRect(self) -> QRectF:
        height, width = self._source[0].shape if self._source else (0, 0)
        return QRectF(0, 0, width, height)

    def paint(
        self, painter: QPainter, option: QStyleOptionGraphicsItem, widget: QWidget | None = None
    ) -> None:
        if not self._source:
            return
        zoom = max(painter.deviceTransform().m11(), painter.deviceTransform().m22())
        step = 1 << max(0, math.floor(-math.log2(zoom)))
        if step != self._step:
            self._step = step
            self._tiles.clear()
        # Either would leave seams between the tiles.
        painter.setRenderHints(
            QPainter.RenderHint.SmoothPixmapTransform | QPainter.RenderHint.Antialiasing, False
        )
        side = TILE * step
        for row, column in self._places(option.exposedRect):
            if (row, column) not in self._tiles:
                values, colorize = self._source
                part = values[
                    row * side : (row + 1) * side : step, column * side : (column + 1) * side : step
                ]
                self._tiles[row, column] = _to_image(colorize(part))
            area = QRectF(column * side, row * side, side, side) & self.boundingRect()
            painter.drawImage(area, self._tiles[row, column])

    def _places(self, area: QRectF) -> list[tuple[int, int]]:
        area, side = area & self.boundingRect(), TILE * self._step
        rows = range(int(area.top() // side), math.ceil(area.bottom() / side))
        return list(product(rows, range(int(area.left() // side), math.ceil(area.right() / side))))


def _to_image(colors: NDArray[np.uint32]) -> QImage:
    height, width = colors.shape
    borrowed = QImage(np.ascontiguousarray(colors).data, width, height, QImage.Format.Format_ARGB32)
    return borrowed.convertToFormat(QImage.Format.Format_ARGB32_Premultiplied)
