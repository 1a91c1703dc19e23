"""What a gesture shows of itself before it paints."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPen, QPolygonF
from PySide6.QtWidgets import QGraphicsItem, QStyleOptionGraphicsItem, QWidget

from tagseg.arrays import Flags
from tagseg_app.tools.gesture import Point, Surface

# These lie on the picture, not on the theme. White on black shows on any picture.
_LIGHT, _DARK, _VEIL = 0xFFFFFFFF, 0xC0000000, 0x70FFFFFF
_CORNER = 6  # screen pixels


class Preview(QGraphicsItem):
    def __init__(self, surface: Surface) -> None:
        super().__init__(surface.layer)
        self._bounds = QRectF(0, 0, *surface.strokes.shape[::-1])
        self._area = QImage()
        self._outline, self._corners = QPolygonF(), QPolygonF()

    def show_area(self, where: Flags) -> None:
        """`where` covers the picture, at any scale."""
        inner = _eroded(where)
        depth = where.astype(np.uint8) + inner + _eroded(inner)
        colors = np.ascontiguousarray(np.array([0, _DARK, _LIGHT, _VEIL], np.uint32)[depth])
        self._area = QImage(colors.data, where.shape[1], where.shape[0], QImage.Format.Format_ARGB32).copy()
        self.update()

    def show_outline(self, points: Sequence[Point], corners: Sequence[Point] = ()) -> None:
        self._outline, self._corners = (
            QPolygonF([QPointF(column, row) for row, column in each]) for each in (points, corners)
        )
        self.update()

    def remove(self) -> None:
        if scene := self.scene():
            scene.removeItem(self)

    def boundingRect(self) -> QRectF:
        """An outline may stray well outside the picture."""
        side = max(self._bounds.width(), self._bounds.height())
        return self._bounds.adjusted(-side, -side, side, side)

    def paint(
        self, painter: QPainter, option: QStyleOptionGraphicsItem, widget: QWidget | None = None
    ) -> None:
        painter.drawImage(self._bounds, self._area)
        for ink, rim, fill in ((_DARK, 2, _VEIL), (_LIGHT, 0, 0)):
            pen = QPen(QColor.fromRgba(ink), 1 + rim, c=Qt.PenCapStyle.RoundCap)
            pen.setCosmetic(True)
            painter.setPen(pen)
            painter.setBrush(QColor.fromRgba(fill))
            painter.drawPolygon(self._outline, Qt.FillRule.WindingFill)
            pen.setWidth(_CORNER + rim)
            painter.setPen(pen)
            painter.drawPoints(self._corners)


def _eroded(where: Flags) -> Flags:
    padded = np.pad(where, 1)
    return np.asarray(where & padded[2:, 1:-1] & padded[:-2, 1:-1] & padded[1:-1, 2:] & padded[1:-1, :-2])
