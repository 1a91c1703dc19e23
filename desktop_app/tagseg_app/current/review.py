"""The image under review: its pixels, its labels and its prediction, each fetched in the background."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Literal

import numpy as np
from PySide6.QtCore import QObject, Signal

from tagseg.arrays import UNLABELLED, Flags, Floats, Labels
from tagseg.correction import overlaid
from tagseg.errors import TagSegError
from tagseg.project import Edit, Snapshot, TiledLabels, edits
from tagseg.segmentation import Prediction
from tagseg.tumor.interpolation import interpolate, labelled_slices
from tagseg.workflows.projects import example, volume_mask
from tagseg_app.current.acceptor import Acceptor
from tagseg_app.current.held_labels import HeldLabels
from tagseg_app.current.loader import Loader
from tagseg_app.current.look import Look
from tagseg_app.current.maps import Maps
from tagseg_app.current.outliner import Outliner
from tagseg_app.current.predictor import Predictor
from tagseg_app.current.subject import Plane, Subject, Voxel
from tagseg_app.current.viewpoint import Viewpoint, centre
from tagseg_app.folder.document import Document
from tagseg_app.jobs import Lane
from tagseg_app.learning.learner import Learner

View = Literal["mask", "outline", "patches", "heat", "confidence"]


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
        self._document, self._learner, self.jobs = document, learner, document.jobs
        self.refused = document.refused
        self.viewpoint, self.outliner = Viewpoint(self), outliner
        self._predictor = Predictor(document, learner, self.viewpoint)
        self.sweeper = self._predictor.sweeper
        self._acceptor = Acceptor(document, outliner)
        self.loader, self.labels, self.look = Loader(document), HeldLabels(document), Look(self)
        self.view: View = "mask"
        self.hidden: set[int] = set()
        """Classes that are not drawn. They are still accepted and exported."""
        self.response: Floats | None = None
        self.subject: Subject | None = None
        self.painted_in: Plane | None = None
        self._name = ""
        self.loader.loaded.connect(self._on_loaded)
        self.labels.fell_behind.connect(self.overlay_changed)
        self.labels.caught_up.connect(self._on_labels)
        document.moved.connect(self._open)
        document.edited.connect(self._on_edit)
        self.viewpoint.moved.connect(self._tell_slice)
        outliner.changed.connect(self.overlay_changed)
        self._predictor.changed.connect(self.overlay_changed)
        self._predictor.outgrown.connect(lambda: self.loader.read_again(self._name))

    @property
    def prediction(self) -> Prediction | None:
        return self._predictor.prediction

    @property
    def maps(self) -> Maps | None:
        return self._predictor.maps

    @property
    def features(self) -> Callable[[], Floats] | None:
        return self._predictor.features()

    @property
    def strokes(self) -> Labels | None:
        return self.labels.strokes.array

    @property
    def accepted(self) -> Labels | None:
        return self.labels.accepted.array

    @property
    def real_labels(self) -> tuple[TiledLabels | None, TiledLabels | None]:
        """A large picture's mask and strokes at its real pixels. `mask` and `strokes` are of its overview."""
        if not (self.subject and self.subject.source):
            return None, None
        return self.labels.accepted.source or self.sweeper.labels, self.labels.strokes.source

    @property
    def is_editable(self) -> bool:
        """Not while labels are being packed or unpacked."""
        return not (self.labels.is_behind or self._acceptor.is_packing)

    @property
    def is_volume(self) -> bool:
        return self.subject is not None and len(self.subject.shape) == 3

    @property
    def is_whole(self) -> bool:
        """The filter bank predicts only those slices of a volume that are looked at."""
        if self.subject and self.subject.source:  # nor is a large picture's mask ever one array
            return False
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
        merge = self.seen_later()
        return merge() if merge else None

    def seen_later(self) -> Callable[[], Labels] | None:
        """`seen` as it is now, for a worker to put together."""
        mask = self.mask
        if mask is None:
            return None
        return partial(_under, None if mask is self.accepted else self.strokes, mask)

    @property
    def can_accept(self) -> bool:
        return self.mask is not None and self.outliner.is_current and self.is_editable

    def show_view(self, view: View) -> None:
        self.view = view
        self._predictor.want_patches(view == "patches")
        self.overlay_changed.emit()

    def show_response(self, plane: Floats | None) -> None:
        """Draw a map from 0 to 1, of any size, in the mask's place until it is cleared or the image left."""
        if plane is not self.response:
            self.response = plane
            self.visibility_changed.emit()

    def toggle_visible(self, class_id: int) -> None:
        self.hidden ^= {class_id}
        self.visibility_changed.emit()

    def paint(self, origin: Voxel, where: Flags, value: int | Labels, *, title: str = "") -> None:
        def make(now: Snapshot) -> Edit:
            assert self.subject
            if isinstance(value, int) and value not in (UNLABELLED, *(each.id for each in now.all_classes)):
                raise TagSegError("The class was deleted meanwhile, so nothing was painted.")
            edit = edits.paint(
                now, self._name, self.subject.full_shape, origin, where, value, step=self.subject.step
            )
            return replace(edit, title=title or edit.title)

        before = self.labels.annotation
        self._edit(make)
        if self.labels.annotation is before:  # refused, or no change: the preview must go all the same
            self.labels.reload()

    def interpolate(self, locked: frozenset[int]) -> None:
        """Between the slices that have strokes, in the view that was last painted in."""
        if not (self.subject and self.strokes is not None):
            return
        plane, seen = self.painted_in or self.subject.planes[0], self.seen
        mask = np.where(self.strokes == UNLABELLED, 0, self.strokes) if seen is None else seen
        axis = plane.normal or 0
        filled = interpolate(mask, labelled_slices(self.strokes, axis), axis, plane.spacing)
        if (where := (filled != UNLABELLED) & ~np.isin(mask, list(locked))).any():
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
        self._finish_gestures()
        if not self.is_editable:
            return
        document, bank, weights = self._document, self._learner.bank, self._learner.weights
        mask, strokes, name = self.mask, self.strokes, self._name
        if self.accepted is not None:
            document.step(1)
        elif self.is_whole and mask is not None and self.subject and self.subject.is_large:
            self._acceptor.later(name, lambda _: _under(strokes, mask), is_seen=True)
        elif self.is_whole and mask is not None:
            self._acceptor.now(name, _under(strokes, mask))
        elif bank and self.subject and self.subject.source:
            rest = self.sweeper.rest(bank, example(document.root, document.snapshot, name), weights)
            self._acceptor.later(name, lambda task: rest(task.progress), is_seen=self.sweeper.is_done)
        elif bank:
            work = partial(volume_mask, bank, document.root, document.snapshot, name, weights=weights)
            self._acceptor.later(name, lambda task: work(progress=task.progress), is_seen=False)

    def finish_edits(self) -> None:
        """Before closing: what the user has done must not die with a worker."""
        self._finish_gestures()
        if self._acceptor.is_packing:
            self.jobs.finish(Lane.ACCEPT)

    def _edit(self, make: Callable[[Snapshot], Edit]) -> bool:
        return (self.outliner if self.outliner.in_charge else self._document).edit(make)

    def _finish_gestures(self) -> None:
        self.leaving.emit()
        self.jobs.finish(Lane.TOOL)

    def _open(self) -> None:
        self._finish_gestures()
        name = self._document.current
        self._acceptor.drop_unseen()
        self._name, self.response = name or "", None
        self._show(self.loader.at_hand(self._name))
        self.loader.open(name, self._document.neighbours)

    def _on_loaded(self, subject: Subject) -> None:
        self._finish_gestures()  # they count in the pixels of the picture that this one replaces
        self._show(subject)

    def _show(self, subject: Subject | None) -> None:
        self.subject, self.painted_in = subject, None
        self.labels.open(self._name, subject)
        self._predictor.open(self._name, subject)
        self.outliner.open(self._name, subject)
        self.viewpoint.reset(subject, next(iter(self.outliner.boxes), None))
        self._tell_slice()
        self.picture_changed.emit()
        self.labels.reload()

    def _tell_slice(self) -> None:
        self._document.look_at_slice(self.viewpoint.index)

    def _on_labels(self) -> None:
        self.jobs.cancel(Lane.OVERLAY)
        self._predictor.refresh()
        self.outliner.refresh()

    def _on_edit(self) -> None:
        self._acceptor.drop_unseen()
        if self.subject and not self.loader.serves(self._name, self.subject):
            self._open()
            return
        if self._document.snapshot.annotation(self._name) is not self.labels.annotation:
            self.labels.reload()
            return
        if self.outliner.in_charge:
            self._predictor.refresh()
        self.outliner.refresh()


def _under(strokes: Labels | None, mask: Labels) -> Labels:
    return mask if strokes is None else overlaid(strokes, mask)
