"""Labels drawn in colour over the picture, a tile at a time."""

import math
from collections.abc import Callable
from itertools import product

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QPoint, QRectF
from PySide6.QtGui import QImage, QPainter, QTransform
from PySide6.QtWidgets import QGraphicsItem, QStyleOptionGraphicsItem, QWidget

from tagseg.arrays import Labels
from tagseg.tiles import Box, TiledLabels

Colorize = Callable[[Labels], NDArray[np.uint32]]
"""From labels to 0xAARRGGBB. It is given a margin of `MARGIN` on each side, which it leaves out."""

MARGIN = 2
_SIDE = 128  # in screen pixels, like the margin
_MOST_REDUCED = 3  # real pixels to one of the screen's
_MOST_TILES = 768  # a 4K screen and a half


class Layer(QGraphicsItem):
    """Colours only the tiles on screen, at the screen's own resolution, and again only when they change.

    So the cost does not grow with the picture, and an outline is as fine at any zoom.
    """

    def __init__(self) -> None:
        super().__init__()
        self.setFlag(QGraphicsItem.GraphicsItemFlag.ItemUsesExtendedStyleOption)
        self._source: tuple[Labels, Colorize] | None = None
        self._real: tuple[TiledLabels, int] | None = None
        self._zoom = (1.0, 1.0)
        self._tiles: dict[tuple[int, int], QImage] = {}

    def display(
        self, labels: Labels | None, colorize: Colorize, real: TiledLabels | None = None, step: int = 1
    ) -> None:
        """`real` is the same labels `step` times as fine. They are drawn once few of their tiles show."""
        self._real = (real, step) if real else None
        if labels is not None or self._source:
            self.prepareGeometryChange()
            self._source = None if labels is None else (labels, colorize)
            self._tiles.clear()
            self.update()

    def refresh(self, box: Box) -> None:
        """The labels in `box` were changed in place."""
        rows, columns = box
        down, across = ((MARGIN + 1) / zoom for zoom in self._zoom)
        area = QRectF(columns.start, rows.start, columns.stop - columns.start, rows.stop - rows.start)
        area.adjust(-across, -down, across, down)
        tile_rows, tile_columns = self._spans(area)
        for row, column in list(self._tiles):
            if row in tile_rows and column in tile_columns:
                del self._tiles[row, column]
        self.update(area)

    def boundingRect(self) -> QRectF:
        height, width = self._source[0].shape if self._source else (0, 0)
        return QRectF(0, 0, width, height)

    def paint(
        self, painter: QPainter, option: QStyleOptionGraphicsItem, widget: QWidget | None = None
    ) -> None:
        if not self._source:
            return
        ratio, world = painter.device().devicePixelRatioF(), painter.worldTransform()
        zoom = (world.m22() * ratio, world.m11() * ratio)
        if not all(map(math.isclose, zoom, self._zoom)) or len(self._tiles) > _MOST_TILES:
            self._zoom = zoom
            self._tiles.clear()
        corner = QPoint(round(world.dx() * ratio), round(world.dy() * ratio))
        painter.setWorldTransform(QTransform.fromScale(1 / ratio, 1 / ratio))
        # Either would leave seams between the tiles.
        painter.setRenderHints(
            QPainter.RenderHint.SmoothPixmapTransform | QPainter.RenderHint.Antialiasing, False
        )
        for row, column in product(*self._spans(option.exposedRect)):
            if (row, column) not in self._tiles:
                labels, colorize = self._source
                self._tiles[row, column] = to_image(colorize(self._under(labels, row, column)))
            painter.drawImage(corner + QPoint(column, row) * _SIDE, self._tiles[row, column])
        painter.setWorldTransform(world)

    def _under(self, labels: Labels, row: int, column: int) -> Labels:
        if self._real and self._zoom[0] * _MOST_REDUCED >= self._real[1]:
            real, step = self._real
            return real.sample(
                *map(_sampled, (row, column), [zoom / step for zoom in self._zoom], real.shape)
            )
        return labels[np.ix_(*map(_sampled, (row, column), self._zoom, labels.shape))]

    def _spans(self, area: QRectF) -> list[range]:
        """The rows and the columns of the tiles that `area` meets."""
        area = area & self.boundingRect()
        edges = ((area.top(), area.bottom()), (area.left(), area.right()))
        return [
            range(int(low * zoom // _SIDE), math.ceil(high * zoom / _SIDE))
            for (low, high), zoom in zip(edges, self._zoom, strict=True)
        ]


def _sampled(tile: int, zoom: float, length: int) -> NDArray[np.intp]:
    """Along one axis, the picture's pixel under each of a tile's, and of its margins'."""
    end = min((tile + 1) * _SIDE, math.ceil(length * zoom))
    under = (np.arange(tile * _SIDE - MARGIN, end + MARGIN) + 0.5) / zoom
    return np.minimum(np.maximum(under.astype(np.intp), 0), length - 1)


def to_image(colors: NDArray[np.uint32]) -> QImage:
    height, width = colors.shape
    borrowed = QImage(np.ascontiguousarray(colors).data, width, height, QImage.Format.Format_ARGB32)
    return borrowed.convertToFormat(QImage.Format.Format_ARGB32_Premultiplied)
