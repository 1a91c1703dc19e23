"""The quality panel's three small charts."""

from collections.abc import Sequence

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, Qt
from PySide6.QtGui import QHelpEvent
from PySide6.QtWidgets import QFrame, QToolTip, QVBoxLayout, QWidget

from tagseg.classes import LabelClass
from tagseg.workflows.quality import Quality
from tagseg_app.theme import class_color, color, described, plain_label, plain_tooltip

_LINE = 22
_NAME_WIDTH = 96
_READABLE_CELLS = 6


class _Chart(QWidget):
    def __init__(self, title: str) -> None:
        super().__init__()
        self._view = described(pg.PlotWidget(background=None, enableMenu=False), title)
        self._view.setFrameShape(QFrame.Shape.NoFrame)
        self._view.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        # The panel scrolls, and answers for tooltips.
        self._view.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self._plot = self._view.getPlotItem()
        self._plot.hideButtons()
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.addWidget(plain_label(title, role="muted"))
        column.addWidget(self._view)
        self.hide()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange and self.isVisible():
            self._redraw()

    def _redraw(self) -> None:
        self._plot.clear()
        for side in ("left", "bottom"):
            self._plot.getAxis(side).setPen(color("line"))
            self._plot.getAxis(side).setTextPen(color("text"))
        self._draw()

    def _draw(self) -> None:
        raise NotImplementedError

    def _name_rows(self, classes: Sequence[LabelClass], row_height: int) -> None:
        """Row k, counted from the top, is centred on y = k."""
        names = (
            self.fontMetrics().elidedText(each.name, Qt.TextElideMode.ElideRight, _NAME_WIDTH - 8)
            for each in classes
        )
        axis = self._plot.getAxis("left")
        axis.setTicks([list(enumerate(names))])
        axis.setStyle(tickLength=0, hideOverlappingLabels=False)
        axis.setWidth(_NAME_WIDTH)
        self._plot.hideAxis("bottom")
        self._plot.invertY()
        self._view.setFixedHeight(row_height * (len(classes) + 1))

    def _write(self, text: str, x: float, y: float, anchor: float) -> None:
        item = pg.TextItem(text, color("text"), anchor=(anchor, 0.5))
        item.setPos(x, y)
        self._plot.addItem(item)


class Bars(_Chart):
    def __init__(self) -> None:
        super().__init__("IoU by class, worst first")
        self.rows: list[tuple[LabelClass, float]] = []

    def display(self, quality: Quality | None) -> None:
        self.rows = sorted(quality.iou.items(), key=lambda row: row[1]) if quality else []
        self.setAccessibleDescription(", ".join(f"{label.name} {iou:.0%}" for label, iou in self.rows))
        self.setVisible(bool(self.rows))
        if self.rows:
            self._redraw()

    def _draw(self) -> None:
        classes, ious = zip(*self.rows, strict=True)
        self._name_rows(classes, _LINE)
        brushes = list(map(class_color, classes))
        self._plot.addItem(
            pg.BarGraphItem(
                x0=0, y=range(len(ious)), width=ious, height=0.5, brushes=brushes, pen=pg.mkPen(None)
            )
        )
        for row, iou in enumerate(ious):
            self._write(f"{iou:.0%}", iou, row, anchor=0)
        self._plot.setRange(xRange=(0, 1.3), yRange=(-0.6, len(ious) - 0.4), padding=0)


class Confusion(_Chart):
    """Columns are headed by the classes' colours, and the tooltip names them."""

    def __init__(self) -> None:
        super().__init__("Accepted (rows) and predicted, %")
        self._classes: list[LabelClass] = []
        self._shares = np.zeros((0, 0))

    def display(self, quality: Quality | None) -> None:
        self.setVisible(quality is not None)
        if quality:
            used = np.flatnonzero(quality.confusion.any(axis=0) | quality.confusion.any(axis=1))
            pixels = quality.confusion[np.ix_(used, used)]
            self._classes = [quality.classes[k] for k in used]
            self._shares = pixels / np.maximum(pixels.sum(axis=1, keepdims=True), 1)
            self._redraw()

    def event(self, event: QEvent) -> bool:
        if not (isinstance(event, QHelpEvent) and event.type() == QEvent.Type.ToolTip):
            return super().event(event)
        place: QPointF = self._plot.vb.mapSceneToView(self._view.mapToScene(event.pos() - self._view.pos()))
        row, column = round(place.y()), round(place.x())
        if 0 <= row < len(self._classes) and 0 <= column < len(self._classes):
            true, taken = self._classes[row].name, self._classes[column].name
            text = f"{self._shares[row, column]:.0%} of {true} is predicted as {taken}"
            QToolTip.showText(event.globalPos(), plain_tooltip(text), self)
        return True

    def _draw(self) -> None:
        count = len(self._classes)
        self._name_rows(self._classes, 30 if count <= _READABLE_CELLS else 17)
        tints = np.array([color("warning").getRgb(), color("good").getRgb()])[np.eye(count, dtype=int)]
        tints[..., 3] = 180 * np.sqrt(self._shares)
        self._plot.addItem(
            pg.ImageItem(
                tints.astype(np.uint8),
                axisOrder="row-major",
                levels=(0, 255),
                rect=(-0.5, -0.5, count, count),
            )
        )
        brushes = list(map(class_color, self._classes))
        self._plot.addItem(
            pg.BarGraphItem(x=range(count), y0=-1, width=0.9, height=0.3, brushes=brushes, pen=pg.mkPen(None))
        )
        for row, column in np.argwhere((self._shares >= 0.005) & (count <= _READABLE_CELLS)):
            self._write(f"{100 * self._shares[row, column]:.0f}", column, row, anchor=0.5)
        self._plot.setRange(xRange=(-0.5, count - 0.5), yRange=(-1, count - 0.5), padding=0)


class Trend(_Chart):
    def __init__(self) -> None:
        super().__init__("Mean IoU, %, by masks accepted")
        self._points: Sequence[tuple[int, float]] = ()
        self._view.setFixedHeight(6 * _LINE)

    def display(self, points: Sequence[tuple[int, float]]) -> None:
        self._points = points
        self.setAccessibleDescription(", ".join(f"{iou:.0%} at {count}" for count, iou in points))
        self.setVisible(len(points) > 1)
        if len(points) > 1:
            self._redraw()

    def _draw(self) -> None:
        counts, ious = np.transpose(self._points)
        pen = pg.mkPen(color("accent"), width=2)
        self._plot.plot(
            counts,
            100 * ious,
            pen=pen,
            symbolPen=None,
            symbolBrush=color("accent"),
            symbolSize=6,
            antialias=True,
        )
        self._plot.getAxis("bottom").setTicks(
            [[(count, f"{count:.0f}") for count in (counts[0], counts[-1])]]
        )
        self._plot.setRange(
            xRange=(counts[0], counts[-1]), yRange=(min(90, 100 * ious.min()), 100), padding=0.1
        )


class Charts(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.bars, self.confusion, self.trend = Bars(), Confusion(), Trend()
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        for chart in (self.bars, self.confusion, self.trend):
            column.addWidget(chart)

    def display(self, quality: Quality | None, trend: Sequence[tuple[int, float]]) -> None:
        self.bars.display(quality)
        self.confusion.display(quality)
        self.trend.display(trend)
