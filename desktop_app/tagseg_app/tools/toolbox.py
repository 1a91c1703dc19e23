"""The tool in hand, and what choosing a class does with it."""

from collections.abc import Callable
from importlib import import_module
from typing import Any

from PySide6.QtCore import QObject, Signal

from tagseg.arrays import Rgb
from tagseg.project import edits
from tagseg_app.folder.document import Document
from tagseg_app.tools import TAG, Tool
from tagseg_app.tools.errands import Errands

MAX_SIZE = 1000


class Toolbox(QObject):
    changed = Signal()
    region_chosen = Signal(object)
    """Its pixels."""

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._document = document
        self.tool = TAG
        self.size = 16
        self.locked: frozenset[int] = frozenset()
        """The classes that no tool paints over."""
        self._class_id: int | None = None
        self._errands = Errands(document)
        document.moved.connect(self._leave_image)

    @property
    def class_id(self) -> int:
        """The class to paint with: the first, until another is chosen or after that one is deleted."""
        ids = [each.id for each in self._document.classes]
        return self._class_id if self._class_id in ids else ids[:2][-1]

    def take(self, tool: Tool) -> None:
        self.tool = tool
        if tool.sized:  # the smart brush works on the GUI thread, which must not wait for this
            self.run(lambda: import_module("scipy.ndimage"), lambda _: None)
        self.changed.emit()

    def run(self, work: Callable[[], Any], then: Callable[[Any], None]) -> None:
        """`then` gets what `work` returns on a worker, unless the image has been left by then."""
        self._errands.add(work, then)

    def search(self, crop: Rgb) -> None:
        """What is found is there to be tagged."""
        self.take(TAG)
        self.region_chosen.emit(crop)

    def toggle_lock(self, class_id: int) -> None:
        self.locked ^= {class_id}
        self.changed.emit()

    def resize(self, size: int) -> None:
        self.size = min(max(size, 1), MAX_SIZE)
        self.changed.emit()

    def grow(self) -> None:
        self.resize(max(self.size + 1, round(self.size * 1.2)))

    def shrink(self) -> None:
        self.resize(min(self.size - 1, round(self.size / 1.2)))

    def choose_number(self, number: int) -> None:
        if number < len(self._document.classes):
            self.choose(self._document.classes[number].id)

    def choose(self, class_id: int) -> None:
        """Tag the selected images with it or, with a tool in hand, paint with it."""
        name, index = self._document.current, self._document.slice_to_tag
        if self.tool is TAG and name is not None and index is not None:
            self._document.edit(lambda now: edits.toggle_slice_tag(now, name, index, class_id))
        elif self.tool is TAG:
            self._document.edit(lambda now: edits.toggle_tag(now, self._document.selection, class_id))
        else:
            self._class_id = class_id
            self.changed.emit()

    def _leave_image(self) -> None:
        self._errands.drop()
