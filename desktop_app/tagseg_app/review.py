"""The image under review: its pixels, its labels and its prediction, each fetched in the background."""

from collections.abc import Callable
from functools import partial
from typing import Literal

import numpy as np
from PySide6.QtCore import QObject, Signal

from tagseg.arrays import UNLABELLED, Labels, Rgb
from tagseg.errors import TagSegError
from tagseg.images import read_image, to_rgb
from tagseg.project import Annotation, TiledLabels, edits
from tagseg.project.snapshot import BLANK
from tagseg.segmentation import Prediction, predict
from tagseg.workflows.projects import example
from tagseg_app.cache import ByteCache
from tagseg_app.document import Document, Problem
from tagseg_app.jobs import Lane
from tagseg_app.learner import Learner

View = Literal["mask", "patches", "confidence"]

_PICTURE_BUDGET = 160 << 20


class Review(QObject):
    picture_changed = Signal()
    overlay_changed = Signal()

    def __init__(self, document: Document, learner: Learner) -> None:
        super().__init__(document)
        self._document, self._learner, self._jobs = document, learner, document.jobs
        self.view: View = "mask"
        self.rgb: Rgb | None = None
        self.strokes: Labels | None = None
        self.accepted: Labels | None = None
        self.prediction: Prediction | None = None
        self._annotation = BLANK
        self._pictures = ByteCache[Rgb](_PICTURE_BUDGET)
        document.moved.connect(self._open)
        document.edited.connect(self._on_edit)
        learner.trained.connect(self._predict)

    @property
    def mask(self) -> Labels | None:
        """The mask on show, less any strokes made since it was predicted."""
        if self.accepted is not None or self.prediction is None:
            return self.accepted
        return self.prediction.patch_mask if self.view == "patches" else self.prediction.mask

    def show_view(self, view: View) -> None:
        self.view = view
        self.overlay_changed.emit()

    def accept(self) -> None:
        """Freeze the mask as it is seen, and go on."""
        name, mask = self._document.current, self.mask
        if name is None or mask is None:
            return
        if self.accepted is None:
            seen = mask if self.strokes is None else np.where(self.strokes == UNLABELLED, mask, self.strokes)
            if not self._document.edit(lambda snapshot: edits.accept(snapshot, name, seen)):
                return
        self._document.step(1)

    def reload_labels(self) -> None:
        name = self._document.current
        self._annotation = self._annotation_of(name)
        self.strokes = self.accepted = None
        if name is not None and self.rgb is not None:
            try:
                self.strokes = self._unpack(name, self.rgb, self._annotation.strokes)
                self.accepted = self._unpack(name, self.rgb, self._annotation.accepted)
            except TagSegError as error:
                self._document.refused.emit(error)
        self.overlay_changed.emit()

    def _annotation_of(self, name: str | None) -> Annotation:
        return BLANK if name is None else self._document.snapshot.annotation(name)

    def _unpack(self, name: str, rgb: Rgb, labels: TiledLabels | None) -> Labels | None:
        if labels and labels.shape != rgb.shape[:2]:
            message = (
                f"This file was {labels.shape[1]} x {labels.shape[0]} pixels when it was labelled. "
                "Those pixel labels are kept, but not used; painting or accepting here replaces them."
            )
            self._document.flag(name, Problem("resized", message, readable=True))
            return None
        return labels.to_array() if labels else None

    def _open(self) -> None:
        name = self._document.current
        self._jobs.cancel(Lane.PICTURE, Lane.OVERLAY)
        self.prediction = None
        self._show(None if name is None else self._pictures.get(name))
        if name is not None and self.rgb is None:
            self._load(name, self._show)

    def _show(self, rgb: Rgb | None) -> None:
        self.rgb = rgb
        self.picture_changed.emit()
        self.reload_labels()
        if rgb is not None and self._document.current is not None:
            self._predict()
            row, names = self._document.rows[self._document.current], self._document.names
            self._prefetch(names[row + 1 : row + 2] + names[max(row - 1, 0) : row])

    def _prefetch(self, names: list[str]) -> None:
        names = [name for name in names if name not in self._pictures and self._document.is_readable(name)]
        if names:
            self._load(names[0], lambda _: self._prefetch(names[1:]))

    def _load(self, name: str, then: Callable[[Rgb], None]) -> None:
        def keep(rgb: Rgb) -> None:
            self._pictures.put(name, rgb, rgb.nbytes)
            self._document.clear_unreadable(name)
            then(rgb)

        path, failed = self._document.root / name, partial(self._document.flag_unreadable, name)
        self._jobs.start(Lane.PICTURE, lambda _: to_rgb(read_image(path)), keep, failed)

    def _on_edit(self) -> None:
        if self._annotation_of(self._document.current) is self._annotation:
            self.overlay_changed.emit()
        else:
            self._predict()
            self.reload_labels()

    def _predict(self) -> None:
        document, bank, weights = self._document, self._learner.bank, self._learner.weights
        if bank is None or self.rgb is None or document.current is None:
            self._jobs.cancel(Lane.OVERLAY)
            self._on_prediction(None)
        elif self._learner.can_encode:
            asked, rgb = example(document.root, document.snapshot, document.current), self.rgb
            self._jobs.start(
                Lane.OVERLAY,
                lambda task: predict(bank, asked, rgb=rgb, weights=weights, progress=task.checkpoint),
                self._on_prediction,
                document.refused.emit,
            )

    def _on_prediction(self, prediction: Prediction | None) -> None:
        name = self._document.current
        if prediction and name and self.rgb is not None and prediction.mask.shape != self.rgb.shape[:2]:
            self._load(name, self._show)  # the file was replaced while it was on screen
            return
        self.prediction = prediction
        self.overlay_changed.emit()
