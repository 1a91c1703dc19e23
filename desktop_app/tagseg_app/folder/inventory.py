"""Keeps the list of a folder's images in step with the folder."""

from collections.abc import Set
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from tagseg.workflows.sources import Kind
from tagseg_app.folder.folder_watch import FolderWatch, Stamps, read_stamps
from tagseg_app.folder.listing import glimpse, relist
from tagseg_app.jobs import Jobs, Lane, Task

_HEAD_START = 0.3  # seconds for a large folder's first thumbnails, before listing takes the interpreter


@dataclass(frozen=True)
class Turnover:
    renewed: list[str]
    """The images whose files hold something else, or have come back."""
    gone: Set[str]
    is_same: bool
    """Whether `kinds` is as it was."""


class Inventory(QObject):
    glimpsed = Signal(object)
    """Roughly the first names of a large folder, well before it is `listed`."""
    listed = Signal(object)
    """A `Turnover`."""
    failed = Signal(object)

    def __init__(self, root: Path, jobs: Jobs, parent: QObject) -> None:
        super().__init__(parent)
        self._root, self._jobs = root, jobs
        self.kinds: dict[str, Kind] = {}
        """In the folder's order. Workers read it, so it is replaced and never changed."""
        self.versions: dict[str, int] = {}
        """How often each file has been replaced or has gone."""
        self._unlisted: frozenset[str] = frozenset()
        self._is_first = True
        self._watch = FolderWatch(root, jobs, self)
        self._watch.changed.connect(self._rescan)

        def first_look(task: Task) -> tuple[Stamps, list[str]]:
            stamps = read_stamps(root, task)
            return stamps, glimpse(root, stamps)

        jobs.start(Lane.FOLDER, first_look, self._begin, self.failed.emit, title="Listing")

    def _begin(self, found: tuple[Stamps, list[str]]) -> None:
        stamps, first = found
        self._watch.start(stamps)
        if first:
            self.glimpsed.emit(first)
        self._rescan(frozenset(), pause=_HEAD_START if first else 0)

    def _rescan(self, changed: Set[str], *, pause: float = 0) -> None:
        self._unlisted |= changed  # this may retire a rescan that is under way
        work = partial(relist, self._root, self.kinds, self._unlisted, pause)
        title = "Listing" if self._is_first else ""
        self._jobs.start(Lane.FOLDER, work, self._adopt, self.failed.emit, title=title)

    def _adopt(self, found: tuple[dict[str, Kind], list[str]]) -> None:
        kinds, replaced = found
        returned = [name for name in self._unlisted if name in self.versions and name not in self.kinds]
        is_same, gone = kinds == self.kinds, self.kinds.keys() - kinds.keys()
        for name in (*replaced, *gone):
            self.versions[name] = self.versions.get(name, 0) + 1
        if not is_same:
            self.kinds = kinds
        self._unlisted, self._is_first = frozenset(), False
        self.listed.emit(Turnover([*replaced, *returned], gone, is_same))
