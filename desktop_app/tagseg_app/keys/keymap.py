"""Which keys do what: the defaults, and the user's changes to them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QKeySequence

from tagseg_app import preferences


@dataclass(frozen=True)
class Binding:
    id: str
    place: str
    title: str
    defaults: tuple[str, ...]


HOLD_PAN = Binding("hold.pan", "While held", "Drag to pan", ("Space",))
HOLD_HIDE = Binding("hold.hide", "While held", "Hide the overlay", ("S",))


class Keymap(QObject):
    """A key has one owner at most. Only changes are stored, and they win over defaults."""

    changed = Signal()

    def __init__(self, bindings: Iterable[Binding], parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.bindings = {binding.id: binding for binding in (*bindings, HOLD_PAN, HOLD_HIDE)}
        self._chosen = {
            id: [QKeySequence(str(key)) for key in keys]
            for id, keys in preferences.get("keys", dict[str, object]()).items()
            if id in self.bindings and isinstance(keys, list)
        }

    def keys(self, id: str) -> list[QKeySequence]:
        if id in self._chosen:
            return self._chosen[id]
        taken = [key for keys in self._chosen.values() for key in keys]
        return [key for key in map(QKeySequence, self.bindings[id].defaults) if key not in taken]

    def label(self, id: str) -> str:
        """The first key as the user reads it, or nothing."""
        return next(map(key_label, self.keys(id)), "")

    def mention(self, id: str) -> str:
        """For a sentence: the key or, if there is none, the command's name."""
        return self.label(id) or f"“{self.bindings[id].title}”"

    def owner(self, key: QKeySequence) -> Binding | None:
        return next((binding for id, binding in self.bindings.items() if key in self.keys(id)), None)

    def is_default(self, id: str) -> bool:
        return self.keys(id) == [QKeySequence(key) for key in self.bindings[id].defaults]

    def bind(self, id: str, keys: Sequence[QKeySequence]) -> None:
        """Whatever had one of `keys` loses it."""
        self._chosen = {other: [key for key in had if key not in keys] for other, had in self._chosen.items()}
        self._chosen[id] = list(keys)
        self._store()

    def reset(self) -> None:
        self._chosen.clear()
        self._store()

    def _store(self) -> None:
        preferences.put("keys", {id: [key.toString() for key in keys] for id, keys in self._chosen.items()})
        self.changed.emit()


def key_label(key: QKeySequence) -> str:
    """Qt's name for the large Enter key is Return."""
    return key.toString(QKeySequence.SequenceFormat.NativeText).replace("Return", "Enter")
