"""One class in the list: its number, colour, name and count, and the switches that hide and lock it."""

from PySide6.QtCore import QEvent, QRect, Qt, Signal
from PySide6.QtGui import QContextMenuEvent, QEnterEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QAbstractButton, QHBoxLayout, QToolButton

from tagseg.classes import BACKGROUND, LabelClass
from tagseg_app.panels.thumbnail import draw_chip
from tagseg_app.theme import class_color, color, described, icon, plain_tooltip, small_button


class _Switch(QToolButton):
    def __init__(self, off_icon: str, on_icon: str, purpose: str) -> None:
        super().__init__()
        self._icons = icon(off_icon, "muted"), icon(on_icon, "accent")
        self.setObjectName("small")
        self.setCheckable(True)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # the row's menu serves the keyboard
        self.setStyleSheet("QToolButton:checked { background: transparent; }")
        described(self, purpose)
        self.show_state(False)

    def show_state(self, on: bool) -> None:
        self.setChecked(on)
        self.setIcon(self._icons[on])


class ClassRow(QAbstractButton):
    menu_wanted = Signal()

    def __init__(self, label_class: LabelClass, number: int) -> None:
        super().__init__()
        self._class, self._number = label_class, number
        self._count, self._share = 0, 0.0
        self.setFixedHeight(34)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.setAccessibleName(label_class.name)
        background = label_class is BACKGROUND
        self.setToolTip(
            "As a tag: none of the classes is in this image"
            if background
            else plain_tooltip(label_class.name)
        )
        more = small_button(
            "dots-vertical", "Hide or lock" if background else "Rename, recolour, delete or merge"
        )
        more.setParent(self)
        more.clicked.connect(self.menu_wanted)
        self.eye = _Switch("eye-outline", "eye-off-outline", "Hide this class in the overlay")
        self.lock = _Switch("lock-open-variant-outline", "lock", "Lock this class against being painted over")
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 3, 0)
        row.setSpacing(0)
        row.addStretch()
        for button in (self.eye, self.lock, more):
            row.addWidget(button)
        self._buttons = (self.eye, self.lock, more)
        self._hovered = False
        self._reveal()

    def show_state(self, count: int, share: float, *, hidden: bool, locked: bool) -> None:
        """`count` images have the tag. A `share` of 1 lights the row, and one above 0 outlines it."""
        self._count, self._share = count, share
        self.eye.show_state(hidden)
        self.lock.show_state(locked)
        self._reveal()

    def enterEvent(self, event: QEnterEvent) -> None:
        self._hovered = True
        self._reveal()

    def leaveEvent(self, event: QEvent) -> None:
        self._hovered = False
        self._reveal()

    def _reveal(self) -> None:
        """A switch that is off shows only under the mouse, which leaves the room to the name."""
        for switch in (self.eye, self.lock):
            switch.setVisible(switch.isChecked() or self._hovered)
        self.update()

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        self.menu_wanted.emit()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            style = Qt.PenStyle.SolidLine if self._share == 1 else Qt.PenStyle.DashLine
            painter.setPen(QPen(color("accent"), 1, style) if self._share else Qt.PenStyle.NoPen)
            resting = "raised" if self.underMouse() or self.hasFocus() else "panel"
            painter.setBrush(color("chosen" if self._share == 1 else resting))
            painter.drawRoundedRect(self.rect().toRectF().adjusted(0.5, 0.5, -0.5, -0.5), 6, 6)
            draw_chip(painter, QRect(7, 6, 22, 22), class_color(self._class), str(self._number))

            taken = sum(each.sizeHint().width() for each in self._buttons if not each.isHidden())
            area = self.rect().adjusted(38, 0, -taken - 6, 0)
            count = "" if self._hovered else str(self._count or "")
            painter.setPen(color("muted"))
            painter.drawText(area, Qt.AlignmentFlag.AlignVCenter | Qt.AlignmentFlag.AlignRight, count)
            room = area.width() - self.fontMetrics().horizontalAdvance(count) - 6
            name = self.fontMetrics().elidedText(self._class.name, Qt.TextElideMode.ElideRight, room)
            painter.setPen(color("muted" if self.eye.isChecked() else "text"))
            painter.drawText(area, Qt.AlignmentFlag.AlignVCenter, name)
