"""An open project as the window sees it: its images, which are chosen, and what is wrong with any."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Qt, Signal

from tagseg.classes import BACKGROUND, LabelClass
from tagseg.errors import TagSegError
from tagseg.images import relative_name
from tagseg.project import Contents, Edit, Project, Snapshot, edits
from tagseg.project.survey import Survey, survey
from tagseg.segmentation import Settings
from tagseg.workflows.projects import image_names
from tagseg.workflows.sources import Kind, Sources, kinds_of
from tagseg_app import preferences
from tagseg_app.jobs import Jobs, Lane


@dataclass(frozen=True)
class Problem:
    badge: str
    message: str
    readable: bool = False


class Document(QObject):
    edited = Signal()
    """Labels, classes or settings changed."""
    listed = Signal()
    moved = Signal()
    """`current` changed."""
    selected = Signal()
    sliced = Signal()
    """`slice` changed."""
    flagged = Signal()
    """`problems` changed."""
    save_changed = Signal()
    refused = Signal(object)
    """A `TagSegError` for the user to read."""
    _committed = Signal()

    def __init__(self, project: Project, jobs: Jobs, parent: QObject) -> None:
        super().__init__(parent)
        self.project, self.jobs, self.root = project, jobs, project.root
        self.names: list[str] = []
        self.rows: dict[str, int] = {}
        self.scanned = False
        self.problems: dict[str, Problem] = {}
        self.current: str | None = None
        self.slice: int | None = None
        """The one on show, if `current` is a volume."""
        self._kinds: dict[str, Kind] = {}
        self._sources = Sources(project.snapshot, self._kinds)
        self.selection: Sequence[str] = ()
        self.visible: Sequence[str] = ()
        """The images whose thumbnails are on screen."""
        self._committed.connect(self.save_changed, Qt.ConnectionType.QueuedConnection)
        project.on_save = self._committed.emit
        jobs.skipped.connect(self._on_skip)
        root = self.root
        jobs.start(
            Lane.FOLDER,
            lambda _: kinds_of(root, image_names(root)),
            self._list,
            self._list_nothing,
            title="Listing",
        )

    @property
    def snapshot(self) -> Snapshot:
        return self.project.snapshot

    @property
    def classes(self) -> list[LabelClass]:
        """In the order of the number keys, from 0."""
        return [BACKGROUND, *self.snapshot.classes.values()]

    @property
    def sources(self) -> Sources:
        if self._sources.snapshot is not self.snapshot or self._sources.kinds is not self._kinds:
            self._sources = Sources(self.snapshot, self._kinds)
        return self._sources

    @property
    def slice_to_tag(self) -> int | None:
        """Several volumes at once are tagged whole."""
        return self.slice if list(self.selection) == [self.current] else None

    def is_readable(self, name: str) -> bool:
        return name not in self.problems or self.problems[name].readable

    def edit(self, make: Callable[[Snapshot], Edit]) -> bool:
        """False if it was refused."""
        return self.change(lambda: self.project.apply(make(self.snapshot)))

    def configure(self, settings: Settings) -> None:
        self.change(partial(self.project.configure, settings))

    def undo(self) -> None:
        self.change(lambda: self._reveal(self.project.undo()))

    def redo(self) -> None:
        self.change(lambda: self._reveal(self.project.redo()))

    def go_to(self, name: str) -> None:
        if name != self.current:
            self.current = name
            self.moved.emit()

    def step(self, by: int) -> None:
        if self.current is not None:
            self.go_to(self.names[min(max(self.rows[self.current] + by, 0), len(self.names) - 1)])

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
            self.flagged.emit()

    def flag(self, name: str, problem: Problem) -> None:
        self.problems[name] = problem
        self.flagged.emit()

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

    def _list_nothing(self, error: TagSegError) -> None:
        self.refused.emit(error)
        self._list({})

    def _list(self, kinds: dict[str, Kind]) -> None:
        self._kinds, present = kinds, list(kinds)
        self._show(present)
        contents = Contents(self.root, self.snapshot, self.project.fingerprints)
        self.jobs.start(
            Lane.FOLDER,
            lambda task: survey(contents, present, progress=task.checkpoint),
            partial(self._reconcile, present),
            self.refused.emit,
        )

    def _show(self, present: list[str]) -> None:
        missing = sorted(self.snapshot.images.keys() - set(present))
        for name in missing:
            self.problems[name] = Problem("missing", f"{name} is no longer there. Its labels are kept.")
        self.names = present + missing
        self.rows = {name: row for row, name in enumerate(self.names)}
        self.scanned = True
        if self.current not in self.rows:
            last = preferences.last_image(self.project.path)
            self.current = last if last in self.rows else next(iter(self.names), None)
        self.listed.emit()
        self.moved.emit()

    def _reconcile(self, present: list[str], found: Survey) -> None:
        for name in filter(self.is_readable, found.replaced):
            message = "This file has changed since it was labelled. Check that its labels still fit."
            self.problems.setdefault(name, Problem("changed", message, readable=True))
        self.flagged.emit()
        if found.renamed and not self.project.read_only:
            self.edit(lambda snapshot: edits.relink(snapshot, found.renamed))
            self._show(present)
