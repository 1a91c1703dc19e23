"""The keys that act for as long as they are down, which a shortcut cannot express."""

from collections.abc import Callable, Mapping

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QAbstractItemView, QWidget

from tagseg_app.keys.keymap import Keymap
from tagseg_app.theme import application


class HeldKeys(QObject):
    """`acts` are told, by binding, whether its key is down anywhere in `area`."""

    def __init__(self, area: QWidget, keymap: Keymap, acts: Mapping[str, Callable[[bool], None]]) -> None:
        super().__init__(area)
        self._area, self._keymap, self._acts = area, keymap, acts
        self._down: dict[int, str] = {}
        area.installEventFilter(self)
        application().focusChanged.connect(self._follow)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.WindowDeactivate:  # the release will go to another window
            while self._down:
                self._acts[self._down.popitem()[1]](False)
        elif isinstance(event, QKeyEvent):
            if event.type() == QEvent.Type.KeyPress:
                return self._press(event)
            released = event.type() == QEvent.Type.KeyRelease and not event.isAutoRepeat()
            if released and event.key() in self._down:
                self._acts[self._down.pop(event.key())](False)
        return False

    def _press(self, event: QKeyEvent) -> bool:
        """A bare key counts with Shift or Ctrl down too: a gesture may be using those."""
        owner = self._keymap.owner(QKeySequence(event.keyCombination())) or self._keymap.owner(
            QKeySequence(Qt.Key(event.key()))
        )
        if not (owner and owner.id in self._acts):
            return False
        if not event.isAutoRepeat():
            self._down[event.key()] = owner.id
            self._acts[owner.id](True)
        return True

    def _follow(self, old: QWidget | None, new: QWidget | None) -> None:
        """A list would keep letters and Space to itself."""
        if isinstance(new, QAbstractItemView) and self._area.isAncestorOf(new):
            new.installEventFilter(self)
