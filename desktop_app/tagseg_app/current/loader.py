"""Reads the image under review, and its neighbours before they are asked for."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QObject, QTimer, Signal

from tagseg.errors import TagSegError
from tagseg.images import Draft, read_draft
from tagseg_app.current.cache import ByteCache, return_freed_memory
from tagseg_app.current.subject import Subject, read_subject
from tagseg_app.folder.document import Document
from tagseg_app.jobs import Lane, Task

_BUDGET = 160 << 20  # three 12-megapixel photos
_DRAFT_SIDE = 700
_PREFETCH_PAUSE_MS = 60


class Loader(QObject):
    drafted = Signal(object)
    """A `Draft` of the wanted image, which is still being read."""
    loaded = Signal(object)
    """Its `Subject`."""

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._document, self._jobs = document, document.jobs
        self._subjects = ByteCache[Subject](_BUDGET)
        self._wanted: str | None = None
        self._reading: str | None = None
        self._ahead: list[str] = []
        # Reading ahead waits until the picture at hand is on the screen.
        self._pause = QTimer(self, singleShot=True, interval=_PREFETCH_PAUSE_MS)
        self._pause.timeout.connect(self._go_on)

    def open(self, name: str | None, neighbours: Sequence[str]) -> None:
        """An image that is not at hand is signalled when it has been read."""
        subject = self.at_hand(name or "")
        self._wanted, self._ahead = None if subject else name, list(neighbours)
        if self._reading not in [self._document.content_key(each) for each in (name or "", *neighbours)]:
            self._jobs.cancel(Lane.PICTURE)
        if subject:
            self._pause.start()
        elif name is not None:
            path = self._document.root / name
            # A draft must not queue behind a read, which cannot be interrupted.
            # A failure is left for the full read to explain.
            self._jobs.start(
                Lane.DRAFT, lambda _: read_draft(path, _DRAFT_SIDE), self._draft, lambda _: self._go_on()
            )

    def read_again(self, name: str) -> None:
        self._wanted = name
        self._read(name)

    def at_hand(self, name: str) -> Subject | None:
        subject = self._subjects.get(self._document.content_key(name))
        return subject if subject and self.serves(name, subject) else None

    def serves(self, name: str, subject: Subject) -> bool:
        """An overview will not do for the tumor model, if the picture can be held whole."""
        return not subject.source or subject.source.is_huge or self._document.sources.of(name) != "tumor"

    def _draft(self, draft: Draft | None) -> None:
        if draft:
            self.drafted.emit(draft)
        self._go_on()

    def _go_on(self) -> None:
        busy = self._jobs.task(Lane.PICTURE)
        if self._wanted is not None:
            if not (busy and self._reading == self._document.content_key(self._wanted)):
                self._read(self._wanted)
        elif not busy:
            while self._ahead:
                name = self._ahead.pop(0)
                if self.at_hand(name) is None and self._document.is_readable(name):
                    self._read(name)
                    break

    def _read(self, name: str) -> None:
        path, kind = self._document.root / name, self._document.sources.kinds.get(name, "photo")
        self._reading = self._document.content_key(name)
        is_tumor = self._document.sources.of(name) == "tumor"

        def read(task: Task) -> Subject:
            subject = read_subject(path, kind, is_tumor, task.progress)
            if subject.is_large:
                return_freed_memory()
            return subject

        self._jobs.start(
            Lane.PICTURE,
            read,
            partial(self._keep, name, self._reading),
            partial(self._fail, name),
        )

    def _keep(self, name: str, key: str, subject: Subject) -> None:
        self._subjects.put(key, subject, subject.nbytes)
        self._document.clear_unreadable(name)
        if name == self._wanted and self.serves(name, subject):
            self._wanted = None
            self._jobs.cancel(Lane.DRAFT)
            self.loaded.emit(subject)
        self._go_on()

    def _fail(self, name: str, error: TagSegError) -> None:
        if name == self._wanted:
            self._wanted = None
        self._document.flag_unreadable(name, error)
        self._go_on()
