"""The sheet that lists every command with its keys, and where they are changed."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import (
    QDialog,
    QHBoxLayout,
    QHeaderView,
    QKeySequenceEdit,
    QLineEdit,
    QTreeWidget,
    QTreeWidgetItem,
    QVBoxLayout,
    QWidget,
)

from tagseg_app.dialogs import Buttons, ask
from tagseg_app.keys.keymap import Keymap, key_label
from tagseg_app.theme import described, plain_label, push_button

_TITLE, _KEYS, _PLACE = range(3)


class KeySheet(QDialog):
    def __init__(self, keymap: Keymap, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Keys")
        self.resize(680, min(600, parent.height() - 40))
        self._keymap = keymap
        self.search = described(QLineEdit(placeholderText="Search commands and keys"), "Search")
        self.table = described(QTreeWidget(), "Commands and their keys", "Double-click one to change its key")
        self.table.setHeaderLabels(["Command", "Keys", "Menu"])
        self.table.setRootIsDecorated(False)
        self.table.header().setStretchLastSection(False)
        self.table.header().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        self.table.header().setSectionResizeMode(_TITLE, QHeaderView.ResizeMode.Stretch)
        self.rows = {
            id: QTreeWidgetItem(self.table, [binding.title, "", binding.place])
            for id, binding in keymap.bindings.items()
        }
        self.recorder = described(QKeySequenceEdit(), "New key", "Click here, and press the new key")
        self.recorder.setMaximumSequenceLength(1)
        for field in self.recorder.findChildren(QLineEdit):
            described(field, self.recorder.accessibleName(), self.recorder.toolTip())
        self.remove = push_button("No key", "Take its keys from the selected command")
        self.restore = push_button("Default", "Give the selected command its default keys")
        self.reset = push_button("Reset all…", "Give every command its default keys")
        close = push_button("Close", "Changes are already saved")

        row = QHBoxLayout()
        for widget in (plain_label("New key"), self.recorder, self.remove, self.restore, self.reset, close):
            row.addWidget(widget, stretch=widget is self.recorder)
        column = QVBoxLayout(self)
        column.addWidget(self.search)
        column.addWidget(self.table, 1)
        column.addLayout(row)

        self.search.textChanged.connect(self._filter)
        self.table.itemActivated.connect(lambda: self.recorder.setFocus())
        self.table.currentItemChanged.connect(self._enable)
        self.recorder.editingFinished.connect(self._record)
        self.remove.clicked.connect(lambda: self._bind([]))
        self.restore.clicked.connect(self._restore)
        self.reset.clicked.connect(self._reset)
        close.clicked.connect(self.accept)
        keymap.changed.connect(self._show_keys)
        self._show_keys()

    @property
    def _selected(self) -> str | None:
        current = self.table.currentItem()
        return next((id for id, row in self.rows.items() if row is current and not row.isHidden()), None)

    def _show_keys(self) -> None:
        for id, row in self.rows.items():
            row.setText(_KEYS, ",  ".join(dict.fromkeys(map(key_label, self._keymap.keys(id)))))
            font = self.table.font()
            font.setBold(not self._keymap.is_default(id))
            row.setData(_KEYS, Qt.ItemDataRole.FontRole, font)
        self._enable()

    def _filter(self, query: str) -> None:
        """One character is taken for a key, since nearly every title holds it."""
        words = query.casefold().split()
        for id, row in self.rows.items():
            keys = [key_label(key).casefold() for key in self._keymap.keys(id)]
            text = " ".join([row.text(_TITLE), row.text(_PLACE), *keys]).casefold()
            found = words[0] in keys if len(query.strip()) == 1 else all(word in text for word in words)
            row.setHidden(not found)
        if first := next((row for row in self.rows.values() if not row.isHidden()), None):
            self.table.setCurrentItem(first)
        self._enable()

    def _enable(self) -> None:
        id = self._selected
        self.recorder.setEnabled(id is not None)
        self.remove.setEnabled(bool(id and self._keymap.keys(id)))
        self.restore.setEnabled(bool(id and not self._keymap.is_default(id)))

    def _record(self) -> None:
        if not (key := self.recorder.keySequence()).isEmpty():
            self.recorder.clear()
            self.table.setFocus()
            self._bind([key])

    def _restore(self) -> None:
        if id := self._selected:
            self._bind([QKeySequence(key) for key in self._keymap.bindings[id].defaults])

    def _bind(self, keys: list[QKeySequence]) -> None:
        if not (id := self._selected):
            return
        conflicts = [
            f"{key_label(key)} is the key for “{owner.title}”."
            for key in keys
            if (owner := self._keymap.owner(key)) and owner.id != id
        ]
        question = " ".join([*conflicts, f"Use it for “{self._keymap.bindings[id].title}” instead?"])
        if not conflicts or ask(self, question, Buttons.Yes) == Buttons.Yes:
            self._keymap.bind(id, keys)

    def _reset(self) -> None:
        if ask(self, "Give every command its default keys?", Buttons.Yes) == Buttons.Yes:
            self._keymap.reset()
