"""Which images have no class, and whether any has changed class, at a cost that follows the edit's size."""

from collections.abc import Iterable
from itertools import filterfalse

from tagseg.project import Edit, Snapshot


class Tagging:
    def __init__(self) -> None:
        self.untagged: dict[str, None] = {}
        """An ordered set."""
        self._marked: dict[str, frozenset[int]] = {}
        """The classes at the last `mark`, of the images that have others now."""

    @property
    def has_changed(self) -> bool:
        """Since the last `mark`. An edit and its undo are no change."""
        return bool(self._marked)

    def mark(self) -> None:
        self._marked.clear()

    def relist(self, names: Iterable[str], snapshot: Snapshot) -> None:
        tagged = {name for name, each in snapshot.images.items() if each.classes}
        self.untagged = dict.fromkeys(filterfalse(tagged.__contains__, names))

    def follow(self, edit: Edit) -> None:
        for name, (before, after) in edit.images.items():
            old, new = before.classes, after.classes
            if self._marked.setdefault(name, old) == new:
                del self._marked[name]
            if new:
                self.untagged.pop(name, None)
            elif old:
                self.untagged[name] = None
