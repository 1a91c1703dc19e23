"""An open project as the window sees it: its images, which are chosen, and what is wrong with any."""

from collections.abc import Callable, Sequence, Set
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Qt, Signal

from tagseg.classes import LabelClass
from tagseg.errors import TagSegError
from tagseg.images import relative_name
from tagseg.project import Contents, Edit, Project, Snapshot, edits
from tagseg.project.survey import Survey
from tagseg.segmentation import Settings
from tagseg.workflows.sources import Sources
from tagseg_app import preferences
from tagseg_app.folder.inventory import Inventory, Turnover
from tagseg_app.folder.listing import check
from tagseg_app.folder.tally import Tally
from tagseg_app.jobs import Jobs, Lane


@dataclass(frozen=True)
class Problem:
    badge: str
    message: str
    readable: bool = False


class Document(QObject):
    edited = Signal()
    """Labels, classes or settings changed."""
    applied = Signal(object)
    """An `Edit`, just before `edited`, for those who would otherwise have to look at every image."""
    listed = Signal()
    """`names` changed."""
    arranged = Signal()
    """`shown` changed."""
    replaced = Signal(object)
    """The names of images whose files now hold something else. `moved` follows if one is `current`."""
    moved = Signal()
    """`current` changed."""
    selected = Signal()
    sliced = Signal()
    """`slice` changed."""
    problems_changed = Signal()
    save_changed = Signal()
    refused = Signal(object)
    """A `TagSegError` for the user to read."""
    _committed = Signal()

    def __init__(self, project: Project, jobs: Jobs, parent: QObject) -> None:
        super().__init__(parent)
        self.project, self.jobs, self.root = project, jobs, project.root
        self.tally = Tally(project.snapshot)
        self.names: list[str] = []
        self.rows: dict[str, int] = {}
        self.shown: list[str] = []
        """What the grid holds, in its order."""
        self.shown_rows: dict[str, int] = {}
        self.lingering: Set[str] = frozenset()
        """Those of `shown` that no longer pass the filter."""
        self.scanned = False
        self.problems: dict[str, Problem] = {}
        self.current: str | None = None
        self.slice: int | None = None
        """The one on show, if `current` is a volume."""
        self._inventory = Inventory(self.root, jobs, self)
        self._sources = Sources(project.snapshot, self._inventory.kinds)
        self.selection: Sequence[str] = ()
        self.visible: Sequence[str] = ()
        """The images whose thumbnails are on screen."""
        self._committed.connect(self.save_changed, Qt.ConnectionType.QueuedConnection)
        project.on_save, project.on_edit = self._committed.emit, self.applied.emit
        self.applied.connect(self.tally.follow)
        jobs.skipped.connect(self._on_skip)
        self._inventory.glimpsed.connect(self._glimpse)
        self._inventory.listed.connect(self._list)
        self._inventory.failed.connect(self._fail_to_list)

    @property
    def snapshot(self) -> Snapshot:
        return self.project.snapshot

    @property
    def classes(self) -> list[LabelClass]:
        """In the order of the number keys, from 0."""
        return list(self.snapshot.all_classes)

    @property
    def sources(self) -> Sources:
        if self._sources.snapshot is not self.snapshot or self._sources.kinds is not self._inventory.kinds:
            self._sources = Sources(self.snapshot, self._inventory.kinds)
        return self._sources

    @property
    def slice_to_tag(self) -> int | None:
        """Several volumes at once are tagged whole."""
        return self.slice if list(self.selection) == [self.current] else None

    @property
    def neighbours(self) -> list[str]:
        """The next image and the previous one, as far as there are any."""
        return [name for by in (1, -1) if (name := self._beside(by))]

    def content_key(self, name: str) -> str:
        """For caches: it changes when the file is replaced."""
        return f"{self._inventory.versions.get(name, 0)} {name}"

    def is_readable(self, name: str) -> bool:
        return name not in self.problems or self.problems[name].readable

    def edit(self, make: Callable[[Snapshot], Edit]) -> bool:
        """False if it was refused."""
        return self.change(lambda: self.project.apply(make(self.snapshot)))

    def configure(self, settings: Settings) -> None:
        self.change(partial(self.project.configure, settings))

    def undo(self) -> None:
        self.jobs.finish(Lane.TOOL)  # or the step before a gesture that is still at work would go
        self.change(lambda: self._reveal(self.project.undo()))

    def redo(self) -> None:
        self.change(lambda: self._reveal(self.project.redo()))

    def go_to(self, name: str) -> None:
        if name != self.current:
            self.current = name
            self.moved.emit()

    def step(self, by: int) -> None:
        if name := self._beside(by):
            self.go_to(name)

    def arrange(self, shown: list[str], lingering: Set[str] = frozenset()) -> None:
        self.lingering = lingering
        if shown != self.shown:
            self.shown, self.shown_rows = shown, {name: row for row, name in enumerate(shown)}
            self.arranged.emit()

    def look_at_slice(self, index: int | None) -> None:
        if index != self.slice:
            self.slice = index
            self.sliced.emit()

    def select(self, names: Sequence[str]) -> None:
        self.selection = names or ([] if self.current is None else [self.current])
        self.selected.emit()

    def flag_unreadable(self, name: str, error: TagSegError) -> None:
        if self.is_readable(name):
            self.flag(name, Problem("unreadable", str(error)))

    def clear_unreadable(self, name: str) -> None:
        """It may have been caught while it was still being copied."""
        if not self.is_readable(name):
            del self.problems[name]
            self.problems_changed.emit()

    def flag(self, name: str, problem: Problem) -> None:
        self.problems[name] = problem
        self.problems_changed.emit()

    def change(self, change: Callable[[], None]) -> bool:
        """Alter the project, and tell everyone. False if it was refused."""
        before = self.snapshot
        try:
            change()
        except TagSegError as error:
            self.refused.emit(error)
            return False
        if self.snapshot is not before:
            self.edited.emit()
            self.save_changed.emit()
        return True

    def _reveal(self, edit: Edit | None) -> None:
        """An undo that happens out of sight looks like one that did nothing."""
        if edit and len(edit.images) == 1 and (name := next(iter(edit.images))) in self.rows:
            self.go_to(name)

    def _on_skip(self, path: Path, error: TagSegError) -> None:
        self.flag_unreadable(relative_name(path, self.root), error)

    def _beside(self, by: int) -> str | None:
        """Going on follows the filter; going back also finds the image that has just left it."""
        if not self.scanned or (row := self.shown_rows.get(self.current or "")) is None:
            return None
        if by < 0:
            return self.shown[max(row + by, 0)] if row else None
        return next((name for name in self.shown[row + by :] if name not in self.lingering), None)

    def _glimpse(self, names: list[str]) -> None:
        """The first picture is a whole listing away, so the thumbnails must not wait for it."""
        self.jobs.release()
        self.arrange(names)

    def _fail_to_list(self, error: TagSegError) -> None:
        self.refused.emit(error)
        if not self.scanned:
            self._show()

    def _list(self, turnover: Turnover) -> None:
        kinds, gone = self._inventory.kinds, turnover.gone
        # Whatever was wrong with these was wrong with another file, or with one half copied.
        renewed = [*turnover.renewed, *(name for name in self._missing() if name in kinds)]
        for name in (*renewed, *gone):
            self.problems.pop(name, None)
        if renewed:
            self.replaced.emit(renewed)
        if not (self.scanned and turnover.is_same):
            self._show()
        if self.current in renewed or self.current in gone:
            self.moved.emit()
        contents = Contents(self.root, self.snapshot, self.project.fingerprints)
        self.jobs.start(Lane.FOLDER, partial(check, contents, kinds), self._reconcile, self.refused.emit)

    def _missing(self) -> list[str]:
        return [name for name, problem in self.problems.items() if problem.badge == "missing"]

    def _show(self) -> None:
        missing = sorted(self.snapshot.images.keys() - self._inventory.kinds.keys())
        for name in missing:
            self.problems[name] = Problem("missing", f"{name} is no longer there. Its labels are kept.")
        self.names = [*self._inventory.kinds, *missing]
        self.rows = {name: row for row, name in enumerate(self.names)}
        before, is_first, self.scanned = self.current, not self.scanned, True
        if before not in self.rows:
            row = self.shown_rows.get(before or "")
            nearby = (
                [preferences.last_image(self.project.path)]
                if row is None
                else self.shown[row:] + self.shown[:row][::-1]
            )
            self.current = next((name for name in (*nearby, *self.names) if name in self.rows), None)
        if is_first:
            self.arrange(self.names)
        self.listed.emit()
        if is_first or self.current != before:
            self.moved.emit()

    def _reconcile(self, found: Survey) -> None:
        for name in filter(self.is_readable, found.replaced):
            message = "This file has changed since it was labelled. Check that its labels still fit."
            self.problems.setdefault(name, Problem("changed", message, readable=True))
        self.problems_changed.emit()
        if found.renamed and not self.project.read_only:
            self.edit(lambda snapshot: edits.relink(snapshot, found.renamed))
            if self.current and self.current in found.renamed:
                self.go_to(found.renamed[self.current])
            self._show()
