"""The classes: click one to tag or to paint with it; add, hide, lock, rename, merge and delete them."""

from collections import Counter
from functools import partial
from itertools import chain

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QCursor, QKeyEvent
from PySide6.QtWidgets import (
    QColorDialog,
    QFrame,
    QInputDialog,
    QLineEdit,
    QMenu,
    QScrollArea,
    QVBoxLayout,
    QWidget,
)

from tagseg.classes import BACKGROUND, LabelClass
from tagseg.project import edits
from tagseg_app.current.review import Review
from tagseg_app.folder.document import Document
from tagseg_app.panels.class_row import ClassRow
from tagseg_app.theme import class_color, described, plain_label
from tagseg_app.tools import TAG
from tagseg_app.tools.toolbox import Toolbox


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
    def __init__(self, document: Document, toolbox: Toolbox, review: Review) -> None:
        super().__init__()
        self._document, self._toolbox, self._review = document, toolbox, review
        self.setObjectName("panel")
        self.setMinimumWidth(190)
        self.rows: dict[int, ClassRow] = {}
        self._listed: list[LabelClass] = []
        self._purpose = plain_label(role="muted")
        self.name_field = _NameField(placeholderText="Add a class…")
        described(self.name_field, "New class", "Type a name, and press Enter")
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
        review.visibility_changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        if self._listed != self._document.classes:
            self._rebuild()
        snapshot, selection = self._document.snapshot, self._document.selection
        if self._toolbox.tool is TAG:
            index = self._document.slice_to_tag
            one = "this image" if index is None else f"slice {index + 1}"
            self._purpose.setText(
                f"Tag {len(selection)} images as" if len(selection) > 1 else f"Tag {one} as"
            )
            chosen = filter(None, map(snapshot.images.get, selection))
            here = Counter(chain.from_iterable(each.tags_at(index) for each in chosen))
            shares = {tag: count / len(selection) for tag, count in here.items()}
        else:
            self._purpose.setText("Paint with")
            shares = {self._toolbox.class_id: 1}
        for class_id, row in self.rows.items():
            hidden, locked = class_id in self._review.hidden, class_id in self._toolbox.locked
            count = self._document.tally.tags[class_id]
            row.show_state(count, shares.get(class_id, 0), hidden=hidden, locked=locked)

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
            row.eye.clicked.connect(lambda _=False, key=each.id: self._review.toggle_visible(key))
            row.lock.clicked.connect(lambda _=False, key=each.id: self._toolbox.toggle_lock(key))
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
        menu, row = QMenu(self), self.rows[target.id]
        if target is not BACKGROUND:
            menu.addAction("Rename…", partial(self._rename, target))
            menu.addAction("Change colour…", partial(self._recolor, target))
            menu.addAction(
                "Delete", lambda: self._document.edit(lambda now: edits.delete_class(now, target.id))
            )
            menu.addAction("Merge into…", partial(self._merge, target))
            menu.addSeparator()
        menu.addAction("Show" if row.eye.isChecked() else "Hide", row.eye.click)
        menu.addAction("Unlock" if row.lock.isChecked() else "Lock", row.lock.click)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        menu.popup(QCursor.pos())

    def _rename(self, target: LabelClass) -> None:
        name, confirmed = QInputDialog.getText(self, "Rename class", "Name", text=target.name)
        if confirmed:
            self._document.edit(lambda now: self._review.outliner.rename_class(now, target.id, name))

    def _recolor(self, target: LabelClass) -> None:
        if (chosen := QColorDialog.getColor(class_color(target), self)).isValid():
            self._document.edit(lambda now: edits.recolor_class(now, target.id, chosen.name()))

    def _merge(self, target: LabelClass) -> None:
        others = {each.name: each.id for each in (*self._listed[1:], BACKGROUND) if each.id != target.id}
        question = "Give this class's tags, strokes and masks to"
        name, confirmed = QInputDialog.getItem(self, "Merge class", question, list(others), editable=False)
        if confirmed:
            self._document.edit(lambda now: edits.merge_classes(now, target.id, others[name]))
