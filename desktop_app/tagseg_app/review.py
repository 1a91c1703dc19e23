"""The image under review: its pixels, its labels and its prediction, each fetched in the background."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Literal

import numpy as np
from PySide6.QtCore import QObject, Signal

from tagseg.arrays import UNLABELLED, Flags, Floats, Labels
from tagseg.errors import TagSegError
from tagseg.project import Edit, Snapshot, TiledLabels, edits
from tagseg.project.snapshot import BLANK
from tagseg.segmentation import Prediction
from tagseg.tumor.interpolation import interpolate, labelled_slices
from tagseg.workflows.projects import volume_mask
from tagseg_app.cache import ByteCache
from tagseg_app.document import Document, Problem
from tagseg_app.jobs import Lane
from tagseg_app.learner import Learner
from tagseg_app.outliner import Outliner
from tagseg_app.predictor import Predictor
from tagseg_app.subject import Plane, Subject, Voxel, read_subject
from tagseg_app.viewpoint import Viewpoint, centre

View = Literal["mask", "patches", "confidence"]

_PICTURE_BUDGET = 160 << 20


class Review(QObject):
    leaving = Signal()
    """The last moment to finish a gesture on the image."""
    picture_changed = Signal()
    overlay_changed = Signal()
    visibility_changed = Signal()
    picked = Signal(int, int)
    """(row, column) of a plain click while tagging. In a volume, they are of the slice as it is stored."""

    def __init__(self, document: Document, learner: Learner, outliner: Outliner) -> None:
        super().__init__(document)
        self._document, self._learner, self._jobs = document, learner, document.jobs
        self.viewpoint, self.outliner = Viewpoint(self), outliner
        self._predictor = Predictor(document, learner, self.viewpoint)
        self.view: View = "mask"
        self.hidden: set[int] = set()
        """Classes that are not drawn. They are still accepted and exported."""
        self.response: Floats | None = None
        self.subject: Subject | None = None
        self.strokes: Labels | None = None
        self.accepted: Labels | None = None
        self.painted_in: Plane | None = None
        self._name = ""
        self._annotation = BLANK
        self._subjects = ByteCache[Subject](_PICTURE_BUDGET)
        document.moved.connect(self._open)
        document.edited.connect(self._on_edit)
        self.viewpoint.moved.connect(self._tell_slice)
        outliner.changed.connect(self.overlay_changed)
        self._predictor.changed.connect(self.overlay_changed)
        self._predictor.outgrown.connect(lambda: self._load(self._name, self._show))

    @property
    def prediction(self) -> Prediction | None:
        return self._predictor.prediction

    @property
    def is_volume(self) -> bool:
        return self.subject is not None and len(self.subject.shape) == 3

    @property
    def is_whole(self) -> bool:
        """The filter bank predicts only those slices of a volume that are looked at."""
        return not self.is_volume or self.outliner.in_charge or self.accepted is not None

    @property
    def mask(self) -> Labels | None:
        """The mask on show, less any strokes made since it was predicted."""
        if self.outliner.in_charge and self.outliner.mask is not None:
            return self.outliner.mask
        return (
            self._predictor.mask(patches=self.view == "patches") if self.accepted is None else self.accepted
        )

    @property
    def seen(self) -> Labels | None:
        mask = self.mask
        if mask is None or self.strokes is None or mask is self.accepted:
            return mask
        return np.where(self.strokes == UNLABELLED, mask, self.strokes)

    @property
    def can_accept(self) -> bool:
        return self.mask is not None and self.outliner.is_current

    def show_view(self, view: View) -> None:
        self.view = view
        self.overlay_changed.emit()

    def show_response(self, plane: Floats | None) -> None:
        """Draw a map from 0 to 1, of any size, in the mask's place until it is cleared or the image changes."""
        if plane is not self.response:
            self.response = plane
            self.visibility_changed.emit()

    def toggle_visible(self, class_id: int) -> None:
        self.hidden ^= {class_id}
        self.visibility_changed.emit()

    def paint(self, origin: Voxel, where: Flags, value: int | Labels, *, title: str = "") -> None:
        def make(now: Snapshot) -> Edit:
            assert self.subject
            edit = edits.paint(now, self._name, self.subject.shape, origin, where, value)
            return replace(edit, title=title or edit.title)

        if not self._edit(make):
            self._reload_labels()

    def interpolate(self) -> None:
        """Between the slices that have strokes, in the view that was last painted in."""
        if not (self.subject and self.strokes is not None):
            return
        plane, seen = self.painted_in or self.subject.planes[0], self.seen
        mask = np.where(self.strokes == UNLABELLED, 0, self.strokes) if seen is None else seen
        axis = plane.normal or 0
        filled = interpolate(mask, labelled_slices(self.strokes, axis), axis, plane.spacing)
        if (where := filled != UNLABELLED).any():
            self.paint((0, 0, 0), where, filled, title="interpolation")
        else:
            advice = "Correct two slices, in one view, that have untouched slices between them."
            self._document.refused.emit(TagSegError(f"There is nothing to interpolate. {advice}"))

    def delete_box(self) -> None:
        """The one nearest to the crosshair or, in a picture, the newest."""
        boxes = list(self.outliner.boxes)
        at = self.viewpoint.at
        boxes.remove(min(boxes, key=lambda box: math.dist(centre(box), at)) if self.is_volume else boxes[-1])
        self.outliner.set_boxes(boxes)

    def accept(self) -> None:
        """Freeze the mask as it is seen, and go on."""
        document, bank, weights = self._document, self._learner.bank, self._learner.weights
        if self.accepted is not None:
            document.step(1)
        elif self.is_whole and (seen := self.seen) is not None:
            self._freeze(seen)
        elif bank:
            work = partial(volume_mask, bank, document.root, document.snapshot, self._name, weights=weights)
            self._jobs.start(
                Lane.ACCEPT,
                lambda task: work(progress=task.progress),
                self._freeze,
                document.refused.emit,
                title="Segmenting",
            )

    def _freeze(self, mask: Labels) -> None:
        if self._edit(lambda now: edits.accept(now, self._name, mask)):
            self._document.step(1)

    def _edit(self, make: Callable[[Snapshot], Edit]) -> bool:
        return (self.outliner if self.outliner.in_charge else self._document).edit(make)

    def _reload_labels(self) -> None:
        self._annotation = self._document.snapshot.annotation(self._name)
        self.strokes = self.accepted = None
        try:
            self.strokes = self._unpack(self._annotation.strokes)
            self.accepted = self._unpack(self._annotation.accepted)
        except TagSegError as error:
            self._document.refused.emit(error)
        self._predictor.refresh()
        self.outliner.refresh()

    def _unpack(self, labels: TiledLabels | None) -> Labels | None:
        if not (labels and self.subject):
            return None
        if labels.shape != self.subject.shape:
            size = " x ".join(map(str, labels.shape[::-1]))
            message = (
                f"This file was {size} pixels when it was labelled. "
                "Those pixel labels are kept, but not used; painting or accepting here replaces them."
            )
            self._document.flag(self._name, Problem("resized", message, readable=True))
            return None
        return labels.to_array()

    def _open(self) -> None:
        self.leaving.emit()
        name = self._document.current
        self._jobs.cancel(Lane.PICTURE, Lane.ACCEPT)
        self._name = name or ""
        self._show(self._subjects.get(self._name))
        if name is not None and self.subject is None:
            self._load(name, self._show)

    def _show(self, subject: Subject | None) -> None:
        self.subject, self.painted_in = subject, None
        self.strokes = self.accepted = None
        self._predictor.open(self._name, subject)
        self.outliner.open(self._name, subject)
        self.viewpoint.reset(subject, next(iter(self.outliner.boxes), None))
        self._tell_slice()
        self.picture_changed.emit()
        self._reload_labels()
        if subject:
            row, names = self._document.rows[self._name], self._document.names
            self._prefetch(names[row + 1 : row + 2] + names[max(row - 1, 0) : row])

    def _tell_slice(self) -> None:
        self._document.look_at_slice(self.viewpoint.index)

    def _prefetch(self, names: list[str]) -> None:
        names = [name for name in names if name not in self._subjects and self._document.is_readable(name)]
        if names:
            self._load(names[0], lambda _: self._prefetch(names[1:]))

    def _load(self, name: str, then: Callable[[Subject], None]) -> None:
        def keep(subject: Subject) -> None:
            self._subjects.put(name, subject, subject.nbytes)
            self._document.clear_unreadable(name)
            then(subject)

        path, failed = self._document.root / name, partial(self._document.flag_unreadable, name)
        kind = self._document.sources.kinds.get(name, "photo")
        self._jobs.start(Lane.PICTURE, lambda _: read_subject(path, kind), keep, failed)

    def _on_edit(self) -> None:
        self._jobs.cancel(Lane.ACCEPT)
        if self._document.snapshot.annotation(self._name) is not self._annotation:
            self._reload_labels()
            return
        if self.outliner.in_charge:
            self._predictor.refresh()
        self.outliner.refresh()
