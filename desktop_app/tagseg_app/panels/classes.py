"""The classes: click one to tag or to paint with it; add, rename, recolour and delete them."""

from collections import Counter
from functools import partial

from PySide6.QtCore import QEvent, QRect, Qt, Signal
from PySide6.QtGui import QContextMenuEvent, QCursor, QKeyEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import (
    QAbstractButton,
    QColorDialog,
    QFrame,
    QHBoxLayout,
    QInputDialog,
    QLineEdit,
    QMenu,
    QScrollArea,
    QVBoxLayout,
    QWidget,
)

from tagseg.classes import BACKGROUND, LabelClass
from tagseg.project import edits
from tagseg_app.document import Document
from tagseg_app.panels.thumbnail import draw_chip
from tagseg_app.theme import class_color, color, plain_label, plain_tooltip, small_button
from tagseg_app.tools import TAG
from tagseg_app.tools.toolbox import Toolbox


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
        if label_class is BACKGROUND:
            self.setToolTip("As a tag: none of the classes is in this image")
            return
        self.setToolTip(plain_tooltip(label_class.name))
        more = small_button("dots-vertical", "Rename, recolour or delete")
        more.clicked.connect(self.menu_wanted)
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 3, 0)
        row.addWidget(more, alignment=Qt.AlignmentFlag.AlignRight)

    def show_state(self, count: int, share: float) -> None:
        """`count` images have the tag. A `share` of 1 lights the row, and one above 0 outlines it."""
        self._count, self._share = count, share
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

            area, count = self.rect().adjusted(38, 0, -28, 0), str(self._count or "")
            painter.setPen(color("muted"))
            painter.drawText(area, Qt.AlignmentFlag.AlignVCenter | Qt.AlignmentFlag.AlignRight, count)
            room = area.width() - self.fontMetrics().horizontalAdvance(count) - 6
            name = self.fontMetrics().elidedText(self._class.name, Qt.TextElideMode.ElideRight, room)
            painter.setPen(color("text"))
            painter.drawText(area, Qt.AlignmentFlag.AlignVCenter, name)


class _NameField(QLineEdit):
    left = Signal()
    """The keyboard should go back to the images."""

    def event(self, event: QEvent) -> bool:
        """Enter and Esc are the window's keys too; while typing, they belong here."""
        keys = (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Escape)
        if isinstance(event, QKeyEvent) and event.key() in keys:
            if event.type() == QEvent.Type.ShortcutOverride:
                event.accept()
                return True
            if event.type() == QEvent.Type.KeyPress and (event.key() == Qt.Key.Key_Escape or not self.text()):
                self.clear()
                self.left.emit()
                return True
        return super().event(event)


class ClassPanel(QFrame):
    def __init__(self, document: Document, toolbox: Toolbox) -> None:
        super().__init__()
        self._document, self._toolbox = document, toolbox
        self.setObjectName("panel")
        self.setMinimumWidth(190)
        self.rows: dict[int, ClassRow] = {}
        self._listed: list[LabelClass] = []
        self._purpose = plain_label(role="muted")
        self.name_field = _NameField(placeholderText="Add a class…")
        self.name_field.setAccessibleName("New class")
        self.name_field.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.name_field.returnPressed.connect(self._add)
        self._scroll = QScrollArea(widgetResizable=True)
        self._scroll.setFocusPolicy(Qt.FocusPolicy.NoFocus)

        column = QVBoxLayout(self)
        column.setContentsMargins(12, 14, 12, 12)
        column.setSpacing(8)
        for widget in (plain_label("Classes", role="heading"), self.name_field, self._purpose, self._scroll):
            column.addWidget(widget)
        for signal in (document.edited, document.selected, document.sliced, toolbox.changed):
            signal.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        if self._listed != self._document.classes:
            self._rebuild()
        snapshot, selection = self._document.snapshot, self._document.selection
        everywhere = Counter(tag for each in snapshot.images.values() for tag in each.all_tags)
        if self._toolbox.tool is TAG:
            index = self._document.slice_to_tag
            one = "this image" if index is None else f"slice {index + 1}"
            self._purpose.setText(
                f"Tag {len(selection)} images as" if len(selection) > 1 else f"Tag {one} as"
            )
            here = Counter(tag for name in selection for tag in snapshot.annotation(name).tags_at(index))
            shares = {tag: count / len(selection) for tag, count in here.items()}
        else:
            self._purpose.setText("Paint with")
            shares = {self._toolbox.class_id: 1}
        for class_id, row in self.rows.items():
            row.show_state(everywhere[class_id], shares.get(class_id, 0))

    def _rebuild(self) -> None:
        self._listed = self._document.classes
        self.rows = {each.id: ClassRow(each, number) for number, each in enumerate(self._listed)}
        page = QWidget()
        column = QVBoxLayout(page)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(3)
        for each in (*self._listed[1:], BACKGROUND):
            row = self.rows[each.id]
            row.clicked.connect(lambda _=False, class_id=each.id: self._toolbox.choose(class_id))
            row.pressed.connect(self.name_field.left)
            row.menu_wanted.connect(partial(self._show_menu, each))
            column.addWidget(row)
        column.addStretch()
        position = self._scroll.verticalScrollBar().value()
        if old := self._scroll.takeWidget():
            old.setParent(self)  # one of its rows may be in the middle of a click
            old.deleteLater()
        self._scroll.setWidget(page)
        self._scroll.verticalScrollBar().setValue(position)

    def _add(self) -> None:
        if self._document.edit(lambda now: edits.add_class(now, self.name_field.text())):
            self.name_field.clear()

    def _show_menu(self, target: LabelClass) -> None:
        if target is BACKGROUND:
            return
        menu = QMenu(self)
        menu.addAction("Rename…", partial(self._rename, target))
        menu.addAction("Change colour…", partial(self._recolor, target))
        menu.addAction("Delete", lambda: self._document.edit(lambda now: edits.delete_class(now, target.id)))
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        menu.popup(QCursor.pos())

    def _rename(self, target: LabelClass) -> None:
        name, confirmed = QInputDialog.getText(self, "Rename class", "Name", text=target.name)
        if confirmed:
            self._document.edit(lambda now: edits.rename_class(now, target.id, name))

    def _recolor(self, target: LabelClass) -> None:
        if (chosen := QColorDialog.getColor(class_color(target), self)).isValid():
            self._document.edit(lambda now: edits.recolor_class(now, target.id, chosen.name()))
