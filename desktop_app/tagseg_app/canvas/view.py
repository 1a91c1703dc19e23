"""The zoomable picture. It turns the mouse into panning, or into gestures in pixel coordinates."""

import math
from collections.abc import Callable

import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QCursor, QMouseEvent, QPainter, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QGraphicsEllipseItem, QStackedLayout, QWidget

from tagseg.arrays import Rgb
from tagseg_app.canvas.layer import Layer
from tagseg_app.canvas.marks import Marks
from tagseg_app.theme import COLORS
from tagseg_app.tools.gesture import Gesture, Point

# Screen pixels per picture pixel. Past the first, pixels are drawn as squares.
_CRISP_ZOOM, _MAX_ZOOM = 4, 64
_NOTCH = 120  # of a mouse wheel


class Canvas(QWidget):
    scrolled = Signal(int)
    pointed = Signal(int, int)
    """(row, column)."""
    right_dragged = Signal(float, float)
    """(across, down), in screen pixels."""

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

        self.marks = Marks(self, self.to_screen)
        self._box.sigTransformChanged.connect(lambda: self.marks.update())
        self.has_slices = False
        """If so, the wheel scrolls rather than zooms, and a click with no tool, or with Shift, points."""
        self._pixel = (1.0, 1.0)
        self._wheel = 0
        self._pointing = False
        self._right_from: QPointF | None = None
        self._bounds = QRectF()
        self._fitted = True
        self._begin: Callable[[Point], Gesture | None] | None = None
        self._gesture: Gesture | None = None
        self._space_held = False
        self._pan_from: QPointF | None = None

    def show_picture(self, rgb: Rgb | None, pixel: tuple[float, float] = (1, 1)) -> None:
        """Zoom is kept between pictures of one size, so that the same spot can be compared.

        `rgb` may be grey. `pixel` is the height and width of one.
        """
        if rgb is None:
            self._picture.clear()
            return
        self._picture.setImage(rgb, autoLevels=False, levels=None)
        if (bounds := QRectF(0, 0, rgb.shape[1], rgb.shape[0])) != self._bounds or pixel != self._pixel:
            self._bounds, self._pixel = bounds, pixel
            self._box.setAspectLocked(True, pixel[1] / pixel[0])
            self.fit()

    def use_tool(self, begin: Callable[[Point], Gesture | None] | None, diameter: float) -> None:
        """With no tool, dragging pans."""
        self._begin = begin
        height, width = (diameter / side for side in self._pixel)
        self._ring.setRect(-width / 2, -height / 2, width, height)
        self._ring_core.setRect(self._ring.rect())
        self._ring.setPos(self._to_picture(QPointF(self.mapFromGlobal(QCursor.pos()))))
        self._update_cursor()

    def finish_gesture(self) -> None:
        gesture, self._gesture = self._gesture, None
        if gesture:
            gesture.finish()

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
        height = self._bounds.height() * self._pixel[0] / self._pixel[1]
        whole = min(self.width() / self._bounds.width(), self.height() / height)
        target = min(max(self._zoom * factor, whole / 2), max(_MAX_ZOOM, whole))
        self._box.scaleBy((self._zoom / target,) * 2, about)
        self._fitted = False
        self._choose_smoothing()

    def to_screen(self, x: float, y: float) -> QPointF:
        return QPointF(self._box.mapViewToScene(QPointF(x, y)))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.marks.resize(self.size())
        if self._fitted:
            self.fit()

    def wheelEvent(self, event: QWheelEvent) -> None:
        if self.has_slices and not event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            self._wheel += event.angleDelta().y()
            if notches := int(self._wheel / _NOTCH):
                self._wheel -= notches * _NOTCH
                self.scrolled.emit(notches)
        else:
            self.zoom(1.0018 ** event.angleDelta().y(), self._to_picture(event.position()))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        left = event.button() == Qt.MouseButton.LeftButton
        shift = event.modifiers() & Qt.KeyboardModifier.ShiftModifier
        if event.button() == Qt.MouseButton.RightButton:
            self._right_from = event.position()
        elif left and self.has_slices and (shift or not self._begin) and not self._space_held:
            self._pointing = True
            self.mouseMoveEvent(event)
        elif left and self._begin and not self._space_held:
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
        elif self._right_from is not None:
            shift, self._right_from = event.position() - self._right_from, event.position()
            self.right_dragged.emit(shift.x(), shift.y())
        elif self._pointing:
            self.pointed.emit(math.floor(at.y()), math.floor(at.x()))
        elif self._gesture:
            self._gesture.extend((at.y(), at.x()))
        self._ring.setPos(at)
        self._update_cursor()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._pan_from, self._right_from, self._pointing = None, None, False
        if event.button() == Qt.MouseButton.LeftButton:
            self.finish_gesture()
        self._update_cursor()

    def leaveEvent(self, event: QEvent) -> None:
        self._ring.hide()

    @property
    def _zoom(self) -> float:
        return float(self.width() / self._box.viewRect().width())

    def _to_picture(self, position: QPointF) -> QPointF:
        return QPointF(self._box.mapSceneToView(position))

    def _choose_smoothing(self) -> None:
        self._view.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, self._zoom < _CRISP_ZOOM)

    def _update_cursor(self) -> None:
        panning = self._pan_from is not None
        drawing = (self._begin is not None or self.has_slices) and not (self._space_held or panning)
        hand = Qt.CursorShape.ClosedHandCursor if panning else Qt.CursorShape.OpenHandCursor
        self.setCursor(Qt.CursorShape.CrossCursor if drawing else hand)
        self._ring.setVisible(drawing and self.underMouse())
