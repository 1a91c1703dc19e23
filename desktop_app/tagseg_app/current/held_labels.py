"""The strokes and the accepted mask of the image under review, as arrays that follow the project."""

import numpy as np
from PySide6.QtCore import QObject, Signal

from tagseg.arrays import UNLABELLED, Labels
from tagseg.errors import TagSegError
from tagseg.project import TiledLabels
from tagseg.project.snapshot import BLANK
from tagseg_app.current.subject import Subject
from tagseg_app.current.unpacked import Unpacked
from tagseg_app.folder.document import Document, Problem
from tagseg_app.jobs import Lane

_QUICK_TILES = 96  # as many as may be unpacked on the GUI thread


class HeldLabels(QObject):
    fell_behind = Signal()
    caught_up = Signal()

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._document, self._jobs = document, document.jobs
        self.annotation = BLANK
        """What the arrays hold, or will once they have caught up."""
        self.strokes = self.accepted = Unpacked()
        self._name = ""
        self._subject: Subject | None = None

    @property
    def is_behind(self) -> bool:
        return self._jobs.task(Lane.LABELS) is not None

    def open(self, name: str, subject: Subject | None) -> None:
        """They are empty until `reload`."""
        self._jobs.cancel(Lane.LABELS)
        self._name, self._subject = name, subject
        self.strokes = self.accepted = Unpacked(step=subject.step if subject else 1)

    def scratch(self) -> Labels:
        """The strokes, for a tool to draw its preview in. It must say where, with `strokes.soil`."""
        assert self._subject
        if (array := self.strokes.array) is None:
            array = np.full(self._subject.shape, UNLABELLED, np.uint16)
            self.strokes = Unpacked(array, step=self._subject.step)
        return array

    def catch_up(self) -> None:
        self._jobs.finish(Lane.LABELS)

    def reload(self) -> None:
        self.annotation = self._document.snapshot.annotation(self._name)
        held = self.strokes, self.accepted
        wanted = self._fitting(self.annotation.strokes), self._fitting(self.annotation.accepted)

        def unpack(*_: object) -> list[Unpacked]:
            return list(map(Unpacked.following, held, wanted))

        is_slow = sum(map(len, map(Unpacked.stale, held, wanted))) > _QUICK_TILES
        # A worker that has begun may be writing in the arrays, so the next must come after it.
        if self.is_behind or (is_slow and self._subject and self._subject.is_large):
            self._jobs.start(Lane.LABELS, unpack, self._hold, self._drop)
            self.fell_behind.emit()
            return
        try:
            self._hold(unpack())
        except TagSegError as error:
            self._drop(error)

    def _hold(self, labels: list[Unpacked]) -> None:
        self.strokes, self.accepted = labels
        self.caught_up.emit()

    def _drop(self, error: TagSegError) -> None:
        self._document.refused.emit(error)
        self._hold([Unpacked(step=self.strokes.step)] * 2)

    def _fitting(self, labels: TiledLabels | None) -> TiledLabels | None:
        if not (labels and self._subject):
            return None
        if labels.shape != self._subject.full_shape:
            size = " x ".join(map(str, labels.shape[::-1]))
            message = (
                f"This file was {size} pixels when it was labelled. "
                "Those pixel labels are kept, but not used; painting or accepting here replaces them."
            )
            self._document.flag(self._name, Problem("resized", message, readable=True))
            return None
        return labels
