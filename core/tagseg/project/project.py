"""An open project: the current snapshot, its history, and its file."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Self

from tagseg.errors import TagSegError
from tagseg.project import backups, database
from tagseg.project.database import Contents
from tagseg.project.difference import Edit
from tagseg.project.lock import InUse, Lock
from tagseg.project.snapshot import Snapshot, StoredModel
from tagseg.project.writer import Writer
from tagseg.segmentation import Settings
from tagseg.tumor import TumorMethod

SUFFIX = ".project"
DEFAULT_NAME = f"tagseg{SUFFIX}"


def project_file(path: Path) -> Path:
    """`path` itself or, for a folder of images, where its project is kept."""
    if not path.exists():
        raise TagSegError(f"{path}: there is no such folder or project.")
    return (path / DEFAULT_NAME if path.is_dir() else path).resolve()


def read_project(path: Path) -> Contents:
    """What a project holds now, without locking it. A folder with no project yet holds nothing."""
    file = project_file(path)
    return database.read(file) if file.exists() else Contents(file.parent, Snapshot(), {})


class Project:
    """Use it from one thread. An edit shows in `snapshot` at once, and is saved in the background.

    The file is made by the first edit. If another TagSeg has it open, this one is `read_only`.
    """

    def __init__(self, path: Path) -> None:
        self.path = project_file(path)
        self.on_save: Callable[[], None] = lambda: None
        """Called on the writer's thread after each commit, or failure to commit."""
        self.on_edit: Callable[[Edit], None] = lambda edit: None
        """Called with each edit once it shows in `snapshot`. That of an undo is the inverse."""
        self.read_only = False
        self.done: list[Edit] = []
        self.undone: list[Edit] = []
        lock = Lock(self.path)
        try:
            lock.hold()
        except TagSegError as error:
            # In a folder that cannot be written, work goes on in memory until it is saved elsewhere.
            self.read_only = isinstance(error, InUse)
        try:
            contents = read_project(path)
        except TagSegError:
            lock.release()
            raise
        self.root, self.snapshot = contents.root, contents.snapshot
        self._writer = Writer(self.path, lock, contents, exists=self.path.exists(), notify=self._notify)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    @property
    def is_saved(self) -> bool:
        return self._writer.saved.snapshot.revision == self.snapshot.revision

    @property
    def save_error(self) -> TagSegError | None:
        return self._writer.error

    @property
    def fingerprints(self) -> Mapping[str, str]:
        return self._writer.saved.fingerprints

    def apply(self, edit: Edit) -> None:
        if edit:
            self._play(edit)
            self.done.append(edit)
            self.undone.clear()

    def undo(self) -> Edit | None:
        if not self.done:
            return None
        self._play(self.done[-1].inverse())
        self.undone.append(self.done.pop())
        return self.undone[-1]

    def redo(self) -> Edit | None:
        if not self.undone:
            return None
        self._play(self.undone[-1])
        self.done.append(self.undone.pop())
        return self.done[-1]

    def configure(self, settings: Settings) -> None:
        """Not an edit: undo never switches the features behind the user's back."""
        if settings != self.snapshot.settings:
            self._advance(replace(self.snapshot, settings=settings))

    def keep_bank(self, bank: StoredModel | None) -> None:
        if not self.read_only:
            self._advance(replace(self.snapshot, bank=bank))

    def note_quality(self, accepted: int, mean_iou: float) -> None:
        """It replaces any figure for as many accepted masks, or more."""
        trend = (*(point for point in self.snapshot.trend if point[0] < accepted), (accepted, mean_iou))
        if not self.read_only and trend != self.snapshot.trend:
            self._advance(replace(self.snapshot, trend=trend))

    def choose_tumor_method(self, method: TumorMethod) -> None:
        if method != self.snapshot.tumor_method:
            self._advance(replace(self.snapshot, tumor_method=method))

    def keep_tumor_model(self, model: StoredModel | None) -> None:
        if model is not self.snapshot.tumor_model:
            self._advance(replace(self.snapshot, tumor_model=model))

    def retry_save(self) -> None:
        self._writer.save(self.snapshot)

    def flush(self) -> None:
        """Wait until every edit is in the file, or raise the reason why not."""
        self._writer.flush()
        if self.save_error and not self.is_saved:
            raise self.save_error

    def save_as(self, path: Path) -> None:
        """Write everything to `path`, and carry on in that file. One that was there is backed up first."""
        path = path.resolve()
        self._writer.flush()
        same = path == self.path
        lock = self._writer.lock if same else Lock(path)
        contents = Contents(self.root, self.snapshot, self.fingerprints)
        if same and self.read_only:
            raise InUse(f"{path}: was open in another TagSeg window. Save under another name.")
        lock.hold()
        try:
            backups.preserve(path)
            database.create(path, contents)
        except TagSegError:
            if not same:
                lock.release()
            raise
        self._writer.stop()
        if not same:
            self._writer.lock.release()
        self._writer = Writer(path, lock, contents, exists=True, notify=self._notify)
        self.path, self.read_only = path, False
        self._notify()

    def close(self) -> None:
        self._writer.stop()
        self._writer.lock.release()

    def _play(self, edit: Edit) -> None:
        self._advance(edit.applied_to(self.snapshot))
        self.on_edit(edit)

    def _advance(self, snapshot: Snapshot) -> None:
        if self.read_only:
            raise InUse(
                f"{self.path}: is open in another TagSeg window, so this one is read-only. "
                "Work in that one, or save a copy."
            )
        self.snapshot = replace(snapshot, revision=self.snapshot.revision + 1)
        self._writer.save(self.snapshot)

    def _notify(self) -> None:
        self.on_save()
