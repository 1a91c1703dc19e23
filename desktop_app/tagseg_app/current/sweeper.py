"""A large picture's mask, made in the background a few blocks at a time, beginning where the user looks."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QObject, Signal

from tagseg.arrays import UNLABELLED, Labels
from tagseg.errors import TagSegError
from tagseg.parallel import cores
from tagseg.progress import Progress
from tagseg.segmentation import Bank, Example
from tagseg.tiles import Box, TiledLabels
from tagseg_app.current.cache import return_freed_memory
from tagseg_app.current.subject import Subject
from tagseg_app.current.viewpoint import centre
from tagseg_app.folder.document import Document
from tagseg_app.jobs import Lane, Task

if TYPE_CHECKING:
    from tagseg.segmentation.blocks import Blocks


@dataclass(frozen=True, eq=False)
class _Round:
    blocks: "Blocks"
    left: list[Box]
    labels: TiledLabels
    reduced: Labels


class Sweeper(QObject):
    """Blocks of an earlier bank stay on show until their turn comes, so that nothing flickers."""

    changed = Signal()

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._document = document
        self.focus = (0.0, 0.0)
        """The middle of the view, in real pixels."""
        self._round: _Round | None = None
        self._is_current = False
        self._go_on: Callable[[], None] = lambda: None
        self._asked: tuple[Bank, Example] | None = None

    @property
    def mask(self) -> Labels | None:
        """At the overview's size. It is unlabelled where no block has been made."""
        return self._round.reduced if self._round else None

    @property
    def labels(self) -> TiledLabels | None:
        return self._round.labels if self._round else None

    @property
    def is_done(self) -> bool:
        return self._is_current and self._round is not None and not self._round.left

    @property
    def note(self) -> str:
        if self.is_done or not self._asked:
            return ""
        done = (
            1 - len(self._round.left) / len(self._round.blocks.boxes)
            if self._round and self._is_current
            else 0
        )
        return f"Segmenting, from here outwards: {math.floor(100 * done)}%"

    def clear(self) -> None:
        self._round, self._asked, self._is_current = None, None, False

    def start(self, subject: Subject, bank: Bank, asked: Example, weights: Path | None) -> None:
        """It goes on where it was, unless the bank or the user's labels have changed."""
        self._is_current &= self._asked == (bank, asked)
        self._asked = bank, asked
        self._go_on = partial(self._next, subject, bank, asked, weights)
        self._go_on()

    def rest(self, bank: Bank, asked: Example, weights: Path | None) -> Callable[[Progress], TiledLabels]:
        """For a worker to call: the whole mask, with the blocks that are made already."""
        now = self._round if self._is_current and self._asked == (bank, asked) else None

        def finish(progress: Progress) -> TiledLabels:
            if not now:
                return _blocks(bank, asked, weights, progress).whole(progress)
            return TiledLabels(now.labels.shape, {**now.labels.tiles, **now.blocks.tiles(now.left, progress)})

        return finish

    def _next(self, subject: Subject, bank: Bank, asked: Example, weights: Path | None) -> None:
        if self.is_done:
            return
        old, is_current, focus, step = self._round, self._is_current, self.focus, subject.step

        def work(task: Task) -> _Round:
            blocks = old.blocks if old and is_current else _blocks(bank, asked, weights, task.checkpoint)
            left = sorted(
                old.left if old and is_current else blocks.boxes,
                key=lambda box: math.dist(centre(box), focus),
            )
            if blocks.shape != subject.full_shape:
                raise TagSegError(
                    f"{asked.path}: was replaced while it was on screen. Open the folder again."
                )
            made = blocks.tiles(left[: cores()], task.checkpoint)
            labels = TiledLabels(blocks.shape, {**(old.labels.tiles if old else {}), **made})
            reduced = old.reduced.copy() if old else np.full(subject.shape, UNLABELLED, np.uint16)
            labels.unpack_into(reduced, made, step)
            return_freed_memory()
            return _Round(blocks, left[cores() :], labels, reduced)

        self._document.jobs.start(Lane.OVERLAY, work, self._keep, self._document.refused.emit)

    def _keep(self, made: _Round) -> None:
        self._round, self._is_current = made, True
        self._go_on()
        self.changed.emit()


def _blocks(bank: Bank, asked: Example, weights: Path | None, progress: Progress) -> "Blocks":
    from tagseg.segmentation.blocks import Blocks

    return Blocks(bank, asked, weights=weights, progress=progress)
