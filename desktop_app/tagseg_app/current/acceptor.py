"""Freezes the mask on show. A large one is packed on a worker."""

from collections.abc import Callable

from PySide6.QtCore import QObject

from tagseg.arrays import Labels
from tagseg.project import Edit, Snapshot, TiledLabels, edits
from tagseg_app.current.outliner import Outliner
from tagseg_app.folder.document import Document
from tagseg_app.jobs import Lane, Task


class Acceptor(QObject):
    def __init__(self, document: Document, outliner: Outliner) -> None:
        super().__init__(document)
        self._document, self._outliner, self._jobs = document, outliner, document.jobs
        self._is_seen = False

    @property
    def is_packing(self) -> bool:
        return self._is_seen and self._jobs.task(Lane.ACCEPT) is not None

    def now(self, name: str, mask: Labels) -> None:
        self._apply(name, self._outliner.in_charge, lambda now: edits.accept(now, name, mask))

    def later(self, name: str, make_mask: Callable[[Task], Labels | TiledLabels], *, is_seen: bool) -> None:
        """A mask that the user has seen is accepted whatever they do meanwhile."""
        then, is_tumor = self._outliner.snapshot, self._outliner.in_charge

        def pack(task: Task) -> tuple[Labels | TiledLabels, Edit]:
            mask = make_mask(task)
            return mask, edits.accept(then, name, mask)

        def keep(packed: tuple[Labels | TiledLabels, Edit]) -> None:
            def make(now: Snapshot) -> Edit:
                fits = (now.classes, now.annotation(name)) == (then.classes, then.annotation(name))
                return packed[1] if fits else edits.accept(now, name, packed[0])

            self._apply(name, is_tumor, make)

        self._is_seen = is_seen
        title = "Accepting" if is_seen else "Segmenting"
        self._jobs.start(Lane.ACCEPT, pack, keep, self._document.refused.emit, title=title)

    def drop_unseen(self) -> None:
        if not self._is_seen:
            self._jobs.cancel(Lane.ACCEPT)

    def _apply(self, name: str, is_tumor: bool, make: Callable[[Snapshot], Edit]) -> None:
        applied = self._outliner.edit(make, name) if is_tumor else self._document.edit(make)
        if applied and self._document.current == name:
            self._document.step(1)
