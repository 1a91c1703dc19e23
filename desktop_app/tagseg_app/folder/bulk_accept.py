"""Accepts the selected images' masks, each made as the canvas makes it, in one undo step."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from tagseg.project import Edit, Snapshot, TiledLabels, edits
from tagseg.segmentation import Bank
from tagseg.tumor import TumorModel
from tagseg.workflows.project_masks import predicted_masks
from tagseg.workflows.project_tumors import add_tumor_classes
from tagseg.workflows.sources import Sources
from tagseg_app.folder.document import Document
from tagseg_app.jobs import Lane, Task
from tagseg_app.learning.learner import Learner
from tagseg_app.learning.tumor_learner import TumorLearner


@dataclass(frozen=True)
class _Request:
    root: Path
    sources: Sources
    names: Sequence[str]
    bank: Bank | None
    model: TumorModel | None
    weights: Path | None
    patches: bool


class BulkAccept(QObject):
    reported = Signal(str)
    """How it went, for the user to read."""

    def __init__(self, document: Document, learner: Learner, tumors: TumorLearner) -> None:
        super().__init__(document)
        self._document, self._learner, self._tumors = document, learner, tumors
        self._task: Task | None = None
        self._replaced: set[str] = set()
        document.replaced.connect(self._note_replaced)

    @property
    def task(self) -> Task | None:
        return self._task if self._task and self._task is self._document.jobs.task(Lane.BULK_ACCEPT) else None

    @property
    def can_start(self) -> bool:
        return bool(self._document.selection) and not self._document.jobs.task(Lane.BULK_ACCEPT)

    def start(self, *, patches: bool) -> None:
        document, learner = self._document, self._learner
        snapshot = document.snapshot
        names = [name for name in document.selection if not snapshot.annotation(name).accepted]
        if not names:
            self.reported.emit("The selected masks are accepted already.")
            return
        bank = learner.bank if learner.can_encode else None
        request = _Request(
            document.root, document.sources, names, bank, self._tumors.model, learner.weights, patches
        )
        self._replaced.clear()
        work, done = partial(_tiled_masks, request), partial(self._apply, request)
        document.jobs.start(Lane.BULK_ACCEPT, work, done, document.refused.emit, title="Accepting masks")
        self._task = document.jobs.task(Lane.BULK_ACCEPT)

    def cancel(self) -> None:
        if self.task:
            self._document.jobs.cancel(Lane.BULK_ACCEPT)

    def _note_replaced(self, names: list[str]) -> None:
        self._replaced.update(names)

    def _apply(self, request: _Request, masks: dict[str, TiledLabels]) -> None:
        then, now = request.sources.snapshot, self._document.snapshot
        if (now.classes.keys(), now.last_class_id) != (then.classes.keys(), then.last_class_id):
            self.reported.emit("The classes changed meanwhile, so nothing was accepted. Accept them again.")
            return
        fresh = {
            name: mask
            for name, mask in masks.items()
            if now.annotation(name) == then.annotation(name) and name not in self._replaced
        }
        if self._document.edit(partial(_accept, request, fresh)) and len(fresh) < len(request.names):
            left_out = {
                "No mask yet, or unreadable": len(request.names) - len(masks),
                "Changed meanwhile": len(masks) - len(fresh),
            }
            reasons = " ".join(f"{reason}: {count:,}." for reason, count in left_out.items() if count)
            self.reported.emit(f"Accepted {len(fresh):,} of {len(request.names):,} masks. {reasons}")


def _accept(request: _Request, masks: dict[str, TiledLabels], now: Snapshot) -> Edit:
    accept = partial(edits.accept_many, masks=masks)
    if not (scans := [name for name in masks if request.sources.of(name) == "tumor"]):
        return accept(now)
    classes = partial(add_tumor_classes, model=request.model)
    tie = partial(edits.choose_source, names=scans, source="tumor")
    return edits.together(now, "accept masks", classes, accept, tie)


def _tiled_masks(request: _Request, task: Task) -> dict[str, TiledLabels]:
    masks: dict[str, TiledLabels] = {}
    task.progress("Accepting masks", 0, len(request.names))
    for name, mask, _ in predicted_masks(
        request.root,
        request.sources,
        request.names,
        bank=request.bank,
        model=request.model,
        patches=request.patches,
        weights=request.weights,
        progress=task.progress,
        waiting=task.checkpoint,
        skip=task.skip,
    ):
        masks[name] = mask if isinstance(mask, TiledLabels) else TiledLabels.from_array(mask)
        task.progress("Accepting masks", len(masks), len(request.names))
    return masks
