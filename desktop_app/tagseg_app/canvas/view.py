"""The zoomable picture. It turns the mouse into panning, or into gestures in pixel coordinates."""

from collections.abc import Callable

import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt
from PySide6.QtGui import QCursor, QMouseEvent, QPainter, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QGraphicsEllipseItem, QStackedLayout, QWidget

from tagseg.arrays import Rgb
from tagseg_app.canvas.layer import Layer
from tagseg_app.theme import COLORS
from tagseg_app.tools.gesture import Gesture, Point

# Screen pixels per picture pixel. Past the first, pixels are drawn as squares.
_CRISP_ZOOM, _MAX_ZOOM = 4, 64


class Canvas(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAccessibleName("Image")
        self._view = pg.GraphicsView(background=COLORS["canvas"])
        self._view.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self._view.setAntialiasing(True)
        self._view.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        QStackedLayout(self).addWidget(self._view)
        self._box = pg.ViewBox(lockAspect=True, invertY=True, enableMouse=False, enableMenu=False)
        self._view.setCentralItem(self._box)

        self._picture = pg.ImageItem(axisOrder="row-major")
        self.overlay, self.strokes = Layer(), Layer()
        self._ring = QGraphicsEllipseItem()
        self._ring.setPen(pg.mkPen("#00000090", width=3))
        self._ring_core = QGraphicsEllipseItem(self._ring)  # white on black shows on any picture
        self._ring_core.setPen(pg.mkPen("w", width=1))
        self._ring.hide()
        for depth, item in enumerate((self._picture, self.overlay, self.strokes, self._ring)):
            self._box.addItem(item, ignoreBounds=True)
            item.setZValue(depth)

        self._bounds = QRectF()
        self._fitted = True
        self._begin: Callable[[Point], Gesture | None] | None = None
        self._gesture: Gesture | None = None
        self._space_held = False
        self._pan_from: QPointF | None = None

    def show_picture(self, rgb: Rgb | None) -> None:
        """Zoom is kept between pictures of one size, so that the same spot can be compared."""
        self._finish_gesture()
        if rgb is None:
            self._picture.clear()
            return
        self._picture.setImage(rgb, autoLevels=False, levels=None)
        if (bounds := QRectF(0, 0, rgb.shape[1], rgb.shape[0])) != self._bounds:
            self._bounds = bounds
            self.fit()

    def use_tool(self, begin: Callable[[Point], Gesture | None] | None, diameter: float) -> None:
        """With no tool, dragging pans."""
        self._begin = begin
        self._ring.setRect(-diameter / 2, -diameter / 2, diameter, diameter)
        self._ring_core.setRect(self._ring.rect())
        self._ring.setPos(self._to_picture(QPointF(self.mapFromGlobal(QCursor.pos()))))
        self._update_cursor()

    def hold_space(self, held: bool) -> None:
        self._space_held = held
        self._update_cursor()

    def fit(self) -> None:
        self._fitted = True
        if not self._bounds.isEmpty():
            self._box.setRange(self._bounds, padding=0.02)
            self._choose_smoothing()

    def zoom(self, factor: float, about: QPointF | None = None) -> None:
        if self._bounds.isEmpty():
            return
        whole = min(self.width() / self._bounds.width(), self.height() / self._bounds.height())
        target = min(max(self._zoom * factor, whole / 2), max(_MAX_ZOOM, whole))
        self._box.scaleBy((self._zoom / target,) * 2, about)
        self._fitted = False
        self._choose_smoothing()

    def to_screen(self, x: float, y: float) -> QPointF:
        return QPointF(self._box.mapViewToScene(QPointF(x, y)))

    def resizeEvent(self, event: QResizeEvent) -> None:
        if self._fitted:
            self.fit()

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.zoom(1.0018 ** event.angleDelta().y(), self._to_picture(event.position()))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        left = event.button() == Qt.MouseButton.LeftButton
        if left and self._begin and not self._space_held:
            at = self._to_picture(event.position())
            self._gesture = self._begin((at.y(), at.x()))
        elif left or event.button() == Qt.MouseButton.MiddleButton:
            self._pan_from = event.position()
            self._update_cursor()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        at = self._to_picture(event.position())
        if self._pan_from is not None:
            shift = self._to_picture(self._pan_from) - at
            self._box.translateBy(x=shift.x(), y=shift.y())
            self._pan_from, self._fitted = event.position(), False
        elif self._gesture:
            self._gesture.extend((at.y(), at.x()))
        self._ring.setPos(at)
        self._update_cursor()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._pan_from = None
        if event.button() == Qt.MouseButton.LeftButton:
            self._finish_gesture()
        self._update_cursor()

    def leaveEvent(self, event: QEvent) -> None:
        self._ring.hide()

    @property
    def _zoom(self) -> float:
        return float(self.width() / self._box.viewRect().width())

    def _to_picture(self, position: QPointF) -> QPointF:
        return QPointF(self._box.mapSceneToView(position))

    def _finish_gesture(self) -> None:
        gesture, self._gesture = self._gesture, None
        if gesture:
            gesture.finish()

    def _choose_smoothing(self) -> None:
        self._view.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, self._zoom < _CRISP_ZOOM)

    def _update_cursor(self) -> None:
        panning = self._pan_from is not None
        drawing = self._begin is not None and not (self._space_held or panning)
        hand = Qt.CursorShape.ClosedHandCursor if panning else Qt.CursorShape.OpenHandCursor
        self.setCursor(Qt.CursorShape.CrossCursor if drawing else hand)
        self._ring.setVisible(drawing and self.underMouse())
