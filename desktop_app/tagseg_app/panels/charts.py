"""The quality panel's three small charts."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent, QPen, QResizeEvent
from PySide6.QtWidgets import QWidget

from tagseg.classes import LabelClass
from tagseg.workflows.quality import Quality
from tagseg_app.theme import class_color, color, plain_tooltip

_LINE = 22
_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


class _Chart(QWidget):
    def __init__(self, title: str) -> None:
        super().__init__()
        self._title = title
        self.setAccessibleName(title)
        self.hide()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            self._write(painter, QRectF(0, 0, self.width(), _LINE), self._title, ink="muted")
            self._draw(painter)

    def _draw(self, painter: QPainter) -> None:
        raise NotImplementedError

    def _write(
        self, painter: QPainter, box: QRectF, text: str, align: Qt.AlignmentFlag = _LEFT, ink: str = "text"
    ) -> None:
        painter.setPen(color(ink))
        painter.drawText(
            box, align, self.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, int(box.width()))
        )


class Bars(_Chart):
    def __init__(self) -> None:
        super().__init__("IoU by class, worst first")
        self.rows: list[tuple[LabelClass, float]] = []

    def display(self, quality: Quality | None) -> None:
        self.rows = sorted(quality.iou.items(), key=lambda row: row[1]) if quality else []
        self.setAccessibleDescription(", ".join(f"{label.name} {iou:.0%}" for label, iou in self.rows))
        self.setFixedHeight(_LINE * (len(self.rows) + 1))
        self.setVisible(bool(self.rows))
        self.update()

    def _draw(self, painter: QPainter) -> None:
        names, figures = 0.36 * self.width(), 42
        track = self.width() - names - figures
        for line, (label, iou) in enumerate(self.rows, 1):
            top = line * _LINE
            self._write(painter, QRectF(0, top, names - 4, _LINE), label.name)
            painter.fillRect(QRectF(names, top + 6, track, _LINE - 12), color("raised"))
            painter.fillRect(QRectF(names, top + 6, track * iou, _LINE - 12), class_color(label))
            self._write(painter, QRectF(names + track, top, figures, _LINE), f"{iou:.0%}", _RIGHT)


class Confusion(_Chart):
    """Rows and columns are headed by the classes' colours, and the tooltip names them."""

    def __init__(self) -> None:
        super().__init__("Accepted (rows) and predicted")
        self._classes: list[LabelClass] = []
        self._shares = np.zeros((0, 0))
        self.setMouseTracking(True)

    def display(self, quality: Quality | None) -> None:
        if quality:
            used = np.flatnonzero(quality.confusion.any(axis=0) | quality.confusion.any(axis=1))
            pixels = quality.confusion[np.ix_(used, used)]
            self._classes = [quality.classes[k] for k in used]
            self._shares = pixels / np.maximum(pixels.sum(axis=1, keepdims=True), 1)
        self.setVisible(quality is not None)
        self._fit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        place = event.position() - QPointF(_LINE / 2, 1.5 * _LINE)
        row, column = int(place.y() // self._cell), int(place.x() // self._cell)
        if 0 <= row < len(self._classes) and 0 <= column < len(self._classes):
            true, taken = self._classes[row].name, self._classes[column].name
            self.setToolTip(
                plain_tooltip(f"{self._shares[row, column]:.0%} of {true} is predicted as {taken}")
            )

    @property
    def _cell(self) -> float:
        return min(44, max(1, self.width() - _LINE / 2) / max(1, len(self._classes)))

    def _fit(self) -> None:
        self.setFixedHeight(round(1.5 * _LINE + self._cell * len(self._classes)))
        self.update()

    def _draw(self, painter: QPainter) -> None:
        cell, edge = self._cell, _LINE / 2
        painter.translate(edge, _LINE + edge)
        for k, label in enumerate(self._classes):
            painter.fillRect(QRectF(-edge, k * cell, edge - 3, cell - 1), class_color(label))
            painter.fillRect(QRectF(k * cell, -edge, cell - 1, edge - 3), class_color(label))
        for (row, column), share in np.ndenumerate(self._shares):
            box, tint = (
                QRectF(column * cell, row * cell, cell - 1, cell - 1),
                color("good" if row == column else "warning"),
            )
            tint.setAlphaF(0.7 * float(share) ** 0.5)
            painter.fillRect(box, color("raised"))
            painter.fillRect(box, tint)
            if cell >= 28 and share >= 0.005:
                self._write(painter, box, f"{100 * share:.0f}", Qt.AlignmentFlag.AlignCenter)


class Trend(_Chart):
    def __init__(self) -> None:
        super().__init__("Mean IoU as masks are accepted")
        self._points: Sequence[tuple[int, float]] = ()
        self.setFixedHeight(6 * _LINE)

    def display(self, points: Sequence[tuple[int, float]]) -> None:
        self._points = points
        self.setAccessibleDescription(", ".join(f"{iou:.0%} at {count}" for count, iou in points))
        self.setVisible(len(points) > 1)
        self.update()

    def _draw(self, painter: QPainter) -> None:
        plot = QRectF(46, 1.5 * _LINE, self.width() - 54, self.height() - 2.7 * _LINE)
        (first, _), (last, _) = self._points[0], self._points[-1]
        floor = min(0.9, min(iou for _, iou in self._points) // 0.1 / 10)
        for level, y in ((1, plot.top()), (floor, plot.bottom())):
            self._write(painter, QRectF(0, y - _LINE / 2, 40, _LINE), f"{level:.0%}", _RIGHT, "muted")
            painter.fillRect(QRectF(plot.left(), y, plot.width(), 1), color("line"))
        axis = QRectF(plot.left(), plot.bottom() + 2, plot.width(), _LINE)
        self._write(painter, axis, str(first), _LEFT, "muted")
        self._write(painter, axis, f"{last} masks", _RIGHT, "muted")
        line = [
            plot.bottomLeft()
            + QPointF(
                plot.width() * (count - first) / (last - first), -plot.height() * (iou - floor) / (1 - floor)
            )
            for count, iou in self._points
        ]
        painter.setPen(QPen(color("accent"), 2))
        painter.setBrush(color("accent"))
        painter.drawPolyline(line)
        for point in line:
            painter.drawEllipse(point, 2, 2)
