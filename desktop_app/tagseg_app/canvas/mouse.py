"""The canvas turns the mouse into panning, or into gestures in pixel coordinates."""

import math
from collections.abc import Callable

from PySide6.QtCore import QEvent, QPointF, Qt, Signal
from PySide6.QtGui import QColor, QCursor, QMouseEvent, QPen, QWheelEvent
from PySide6.QtWidgets import QApplication, QGraphicsEllipseItem

from tagseg_app.canvas.view import Viewport
from tagseg_app.tools.gesture import Gesture, Lasting, Point

_NOTCH = 120  # of a mouse wheel
_BUTTON = Qt.MouseButton


class Canvas(Viewport):
    scrolled = Signal(int)
    pointed = Signal(int, int)
    """(row, column)."""
    clicked = Signal(int, int)
    """(row, column), with no tool in hand and no drag."""
    hovered = Signal()
    """`hover` changed."""
    right_dragged = Signal(float, float)
    """(across, down), in screen pixels."""

    def __init__(self) -> None:
        super().__init__()
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAccessibleName("Image")
        self._ring = QGraphicsEllipseItem(self._root)
        self._ring_core = QGraphicsEllipseItem(self._ring)  # white on black shows on any picture
        for ring, ink, width in ((self._ring, "#90000000", 3), (self._ring_core, "white", 1)):
            pen = QPen(QColor(ink), width)
            pen.setCosmetic(True)
            ring.setPen(pen)
        self._ring.hide()
        self.has_slices = False
        """If so, the wheel scrolls rather than zooms, and a click with no tool, or with Shift, points."""
        self.hover: tuple[int, int] | None = None
        """The pixel under the mouse, between drags."""
        self._wheel = 0
        self._pointing = self._space_held = False
        self._begin: Callable[[Point], Gesture | None] | None = None
        self._gesture: Gesture | None = None
        self._pressed_at: QPointF | None = None
        self._pan_from: QPointF | None = None
        self._right_from: QPointF | None = None

    def use_tool(self, begin: Callable[[Point], Gesture | None] | None, diameter: float) -> None:
        """With no tool, dragging pans."""
        self._begin = begin
        height, width = (diameter / side for side in self.pixel)
        self._ring.setRect(-width / 2, -height / 2, width, height)
        self._ring_core.setRect(self._ring.rect())
        self._ring.setPos(self.to_picture(QPointF(self.mapFromGlobal(QCursor.pos()))))
        self._update_cursor()

    def finish_gesture(self) -> None:
        gesture, self._gesture = self._gesture, None
        if gesture:
            gesture.finish()

    def cancel_lasting_gesture(self) -> None:
        if lasting := self._lasting:
            self._gesture = None
            lasting.cancel()

    def hold_space(self, held: bool) -> None:
        self._space_held = held
        self._update_cursor()

    def wheelEvent(self, event: QWheelEvent) -> None:
        if self.has_slices and not event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            self._wheel += event.angleDelta().y()
            if notches := int(self._wheel / _NOTCH):
                self._wheel -= notches * _NOTCH
                self.scrolled.emit(notches)
        else:
            self.zoom(1.0018 ** event.angleDelta().y(), event.position())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        button, lasting = event.button(), self._lasting
        acts = button == _BUTTON.LeftButton and not self._space_held
        shift = event.modifiers() & Qt.KeyboardModifier.ShiftModifier
        self._pressed_at = event.position() if acts and not self._begin else None
        if button == _BUTTON.RightButton and lasting:
            lasting.right_click()
        elif button == _BUTTON.RightButton:
            self._right_from = event.position()
        elif acts and lasting:
            lasting.click(self._point_at(event))
        elif acts and self.has_slices and (shift or not self._begin):
            self._pointing = True
            self.mouseMoveEvent(event)
        elif acts and self._begin:
            self.finish_gesture()  # a dialog may have taken its release
            self._gesture = self._begin(self._point_at(event))
        elif button in (_BUTTON.LeftButton, _BUTTON.MiddleButton):
            self._pan_from = event.position()
            self._update_cursor()
        if lasting and not lasting.is_open:
            self._gesture = None

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if (lasting := self._lasting) and event.button() == _BUTTON.LeftButton and not self._space_held:
            lasting.double_click()
            self._gesture = self._lasting
        else:
            self.mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        position, (row, column) = event.position(), self._point_at(event)
        moved = 0 if self._pressed_at is None else (position - self._pressed_at).manhattanLength()
        if moved >= QApplication.startDragDistance():
            self._pressed_at = None
        if self._pan_from is not None:
            self.pan(self._pan_from, position)
            self._pan_from = position
        elif self._right_from is not None:
            shift, self._right_from = position - self._right_from, position
            self.right_dragged.emit(shift.x(), shift.y())
        elif self._pointing:
            self.pointed.emit(math.floor(row), math.floor(column))
        elif self._gesture:
            self._gesture.extend((row, column))
        self._set_hover(None if event.buttons() else self._pixel_at(event))
        self._ring.setPos(column, row)
        self._update_cursor()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._pan_from, self._right_from, self._pointing = None, None, False
        if event.button() == _BUTTON.LeftButton and not self._lasting:
            self.finish_gesture()
        if self._pressed_at is not None and (pixel := self._pixel_at(event)):
            self.clicked.emit(*pixel)
        self._pressed_at = None
        self._set_hover(self._pixel_at(event))
        self._update_cursor()

    def leaveEvent(self, event: QEvent) -> None:
        self._ring.hide()
        self._set_hover(None)

    @property
    def _lasting(self) -> Lasting | None:
        gesture = self._gesture
        return gesture if isinstance(gesture, Lasting) and gesture.is_open else None

    def _point_at(self, event: QMouseEvent) -> Point:
        at = self.to_picture(event.position())
        return at.y(), at.x()

    def _pixel_at(self, event: QMouseEvent) -> tuple[int, int] | None:
        row, column = map(math.floor, self._point_at(event))
        return (row, column) if self.bounds.contains(column + 0.5, row + 0.5) else None

    def _set_hover(self, pixel: tuple[int, int] | None) -> None:
        if pixel != self.hover:
            self.hover = pixel
            self.hovered.emit()

    def _update_cursor(self) -> None:
        panning = self._pan_from is not None
        drawing = (self._begin is not None or self.has_slices) and not (self._space_held or panning)
        hand = Qt.CursorShape.ClosedHandCursor if panning else Qt.CursorShape.OpenHandCursor
        if (shape := Qt.CursorShape.CrossCursor if drawing else hand) != self.cursor().shape():
            self.setCursor(shape)
        self._ring.setVisible(drawing and self.underMouse() and not self._ring.rect().isEmpty())
