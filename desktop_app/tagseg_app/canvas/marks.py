"""What is drawn over a picture at the screen's own scale: boxes, the crosshair and the letters."""

from collections.abc import Callable, Sequence
from itertools import product

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from tagseg.project.tiles import Box
from tagseg_app.theme import color
from tagseg_app.tools.gesture import Point

_HANDLE, _GAP = 3, 10  # in screen pixels
_ALIGN = Qt.AlignmentFlag
_SIDES = (
    _ALIGN.AlignLeft | _ALIGN.AlignVCenter,
    _ALIGN.AlignRight | _ALIGN.AlignVCenter,
    _ALIGN.AlignTop | _ALIGN.AlignHCenter,
    _ALIGN.AlignBottom | _ALIGN.AlignHCenter,
)


class Marks(QWidget):
    def __init__(self, parent: QWidget, to_screen: Callable[[float, float], QPointF]) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self._to_screen = to_screen
        self.title = ""
        self.letters: Sequence[str] = ()
        self.crosshair: Point | None = None
        self.boxes: Sequence[Box] = ()
        self.handles = False

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            if self.crosshair:
                self._draw_crosshair(painter, self._to_screen(*self.crosshair[::-1]))
            for rows, columns in self.boxes:
                corners = self._to_screen(columns.start, rows.start), self._to_screen(columns.stop, rows.stop)
                self._draw_box(painter, QRectF(*corners))
            texts = [
                (_ALIGN.AlignTop | _ALIGN.AlignLeft, self.title),
                *zip(_SIDES, self.letters, strict=False),
            ]
            for shadow, ink in ((1, "canvas"), (0, "text")):
                painter.setPen(color(ink))
                for side, text in texts:
                    painter.drawText(
                        self.rect().adjusted(6, 4, -6, -4).translated(shadow, shadow), side, text
                    )

    def _draw_crosshair(self, painter: QPainter, centre: QPointF) -> None:
        """With a gap, which leaves the voxel itself in view."""
        ink = color("accent")
        ink.setAlpha(130)
        painter.setPen(ink)
        for way in (QPointF(1, 0), QPointF(-1, 0), QPointF(0, 1), QPointF(0, -1)):
            painter.drawLine(QLineF(centre + way * _GAP, centre + way * (self.width() + self.height())))

    def _draw_box(self, painter: QPainter, area: QRectF) -> None:
        for pen in (QPen(QColor("#90000000"), 3), QPen(color("good"), 1)):
            painter.setPen(pen)
            painter.drawRect(area)
        if self.handles:
            across = (area.left(), area.center().x(), area.right())
            for x, y in product(across, (area.top(), area.center().y(), area.bottom())):
                if QPointF(x, y) != area.center():
                    painter.fillRect(
                        QRectF(x - _HANDLE, y - _HANDLE, 2 * _HANDLE, 2 * _HANDLE), color("good")
                    )
