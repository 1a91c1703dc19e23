"""What is drawn over a picture at the screen's own scale: boxes, patches, the crosshair and text."""

from collections.abc import Callable, Sequence
from itertools import product

from PySide6.QtCore import QLineF, QPointF, QRect, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from tagseg.tiles import Box
from tagseg_app.theme import color
from tagseg_app.tools.gesture import Point

_HANDLE, _GAP, _SMALLEST_PATCH, _LINE = 3, 10, 6, 30  # in screen pixels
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
        self.grid: tuple[Sequence[float], Sequence[float]] | None = None
        """The rows and the columns where patches meet."""
        self.spots: Sequence[Sequence[float]] = ()
        """Patches that mattered: row, column and radius as shares of `shape`, and strength."""
        self.shape = (0.0, 0.0)
        self.legend = self.readout = ""

    def show_readout(self, text: str) -> None:
        if text != self.readout:
            self.readout = text
            self.setAccessibleName(text)
            self.update(0, self.height() - _LINE, self.width(), _LINE)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            if self.grid:
                self._draw_grid(painter, *self.grid)
            if self.crosshair:
                self._draw_crosshair(painter, self._to_screen(*self.crosshair[::-1]))
            for rows, columns in self.boxes:
                corners = self._to_screen(columns.start, rows.start), self._to_screen(columns.stop, rows.stop)
                self._draw_box(painter, QRectF(*corners))
            for spot in self.spots:
                self._draw_spot(painter, *spot)
            self._draw_labels(painter)
            self._draw_note(painter, self.legend, _LINE - 8 if self.title else 6)
            self._draw_note(painter, self.readout, self.height() - _LINE)

    def _draw_labels(self, painter: QPainter) -> None:
        """On the theme's own ground, since any picture may lie behind them."""
        metrics, inside = self.fontMetrics(), self.rect().adjusted(6, 4, -6, -4)
        fits = metrics.horizontalAdvance(self.title) < inside.width() / 2 - _GAP
        title = self.title if fits else self.title.partition("/")[0]  # the count of slices gives way
        painter.setPen(color("text"))
        for side, text in [
            (_ALIGN.AlignTop | _ALIGN.AlignLeft, title),
            *zip(_SIDES, self.letters, strict=False),
        ]:
            if text:
                painter.fillRect(
                    painter.boundingRect(inside, side, text).adjusted(-3, 0, 3, 0), color("canvas")
                )
                painter.drawText(inside, side, text)

    def _draw_note(self, painter: QPainter, text: str, top: int) -> None:
        if text:
            text = self.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, self.width() - 28)
            area = QRect(6, top, self.fontMetrics().horizontalAdvance(text) + 16, _LINE - 6)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(color("panel"))
            painter.drawRoundedRect(area, 5, 5)
            painter.setPen(color("text"))
            painter.drawText(area, _ALIGN.AlignCenter, text)

    def _draw_grid(self, painter: QPainter, rows: Sequence[float], columns: Sequence[float]) -> None:
        area = QRectF(self._to_screen(0, 0), self._to_screen(columns[-1], rows[-1]))
        if area.width() >= _SMALLEST_PATCH * len(columns):
            down, across = area.height() / rows[-1], area.width() / columns[-1]
            ys, xs = (area.top() + row * down for row in rows), (area.left() + x * across for x in columns)
            painter.setPen(QColor("#90808080"))  # mid-grey shows on a dark picture and on a light one
            painter.drawLines([QLineF(area.left(), y, area.right(), y) for y in ys])
            painter.drawLines([QLineF(x, area.top(), x, area.bottom()) for x in xs])

    def _draw_crosshair(self, painter: QPainter, centre: QPointF) -> None:
        """With a gap, which leaves the voxel itself in view."""
        ink = color("accent")
        ink.setAlpha(130)
        painter.setPen(ink)
        for way in (QPointF(1, 0), QPointF(-1, 0), QPointF(0, 1), QPointF(0, -1)):
            painter.drawLine(QLineF(centre + way * _GAP, centre + way * (self.width() + self.height())))

    def _draw_spot(
        self, painter: QPainter, row: float, column: float, radius: float, strength: float
    ) -> None:
        x, y = column * self.shape[1], row * self.shape[0]
        centre = self._to_screen(x, y)
        reach = self._to_screen(x + radius * max(self.shape), y).x() - centre.x()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for ink, rim in ((QColor("#90000000"), 2), (QColor("#ffd84d"), 0)):
            painter.setPen(QPen(ink, 0.5 + 3 * strength + rim))
            painter.drawEllipse(centre, reach, reach)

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
