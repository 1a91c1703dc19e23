"""The filter bank's answer for the picture under review, or for a volume's slices as they are visited."""

from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtCore import QObject, Signal

from tagseg.arrays import Floats, Labels
from tagseg.correction import patch_features
from tagseg.segmentation import Prediction, predict
from tagseg.workflows.projects import example
from tagseg_app.current.maps import Maps
from tagseg_app.current.subject import Subject
from tagseg_app.current.sweeper import Sweeper
from tagseg_app.current.viewpoint import Viewpoint
from tagseg_app.folder.document import Document
from tagseg_app.jobs import Lane, Task
from tagseg_app.learning.learner import Learner


class Predictor(QObject):
    changed = Signal()
    outgrown = Signal()
    """The file was replaced, by one of another size, while it was on screen."""

    def __init__(self, document: Document, learner: Learner, viewpoint: Viewpoint) -> None:
        super().__init__(document)
        self._document, self._learner, self._viewpoint = document, learner, viewpoint
        self.sweeper = Sweeper(document)
        self.sweeper.changed.connect(self.changed)
        self.prediction: Prediction | None = None
        self.maps: Maps | None = None
        self._wants_patches = self._has_patches = False
        self._name = ""
        self._subject: Subject | None = None
        self._index: int | None = None
        self._visited: dict[bool, Labels] = {}
        learner.trained.connect(self.refresh)
        viewpoint.moved.connect(self._follow)

    def open(self, name: str, subject: Subject | None) -> None:
        self._document.jobs.cancel(Lane.OVERLAY)
        self._name, self._subject, self.prediction, self._visited = name, subject, None, {}
        self.maps = None
        self.sweeper.clear()

    def mask(self, *, patches: bool) -> Labels | None:
        if self._subject and self._subject.source:
            return self.sweeper.mask
        if self._visited or not self.prediction:
            return self._visited.get(patches)
        if patches:
            return self.prediction.patch_mask if self._has_patches else None
        return self.prediction.mask

    def want_patches(self, wanted: bool) -> None:
        """A large picture's mask by patches is made only on demand."""
        self._wants_patches = wanted
        if wanted and not self._has_patches:
            self.refresh()

    def features(self) -> Callable[[], Floats] | None:
        """For a worker to call: what the bank sees in the picture or slice on show."""
        document, bank = self._document, self._learner.bank
        if not (bank and self._learner.can_encode and document.sources.of(self._name) == "bank"):
            return None
        if self._subject and self._subject.source:  # the bank never sees an overview
            return None
        source = example(document.root, document.snapshot, self._name, self._index).source
        return partial(patch_features, bank, source, self._learner.weights)

    def refresh(self) -> None:
        document, bank, weights = self._document, self._learner.bank, self._learner.weights
        self._index = self._viewpoint.index
        if bank is None or self._subject is None or document.sources.of(self._name) != "bank":
            shown = self.prediction or self._visited or self.sweeper.labels
            self.open(self._name, self._subject)
            if shown:
                self.changed.emit()
        elif self._learner.can_encode and self._subject.source:
            accepted = document.snapshot.annotation(self._name).accepted
            if accepted and accepted.shape == self._subject.full_shape:  # minutes of work, never shown
                self.sweeper.clear()
            else:
                self.sweeper.start(
                    self._subject, bank, example(document.root, document.snapshot, self._name), weights
                )
            self.changed.emit()
        elif self._learner.can_encode:
            asked, rgb = example(document.root, document.snapshot, self._name, self._index), self._subject.rgb
            patches = self._wants_patches or rgb is None or not self._subject.is_large

            def work(task: Task) -> tuple[Prediction, Maps, Labels | None]:
                found = predict(bank, asked, rgb=rgb, weights=weights, progress=task.checkpoint)
                return found, Maps.of(found), found.patch_mask if patches else None

            document.jobs.start(Lane.OVERLAY, work, lambda made: self._show(*made), document.refused.emit)

    def _follow(self) -> None:
        if self._viewpoint.index != self._index:
            self.prediction = self.maps = None
            self.refresh()

    def _show(self, prediction: Prediction, maps: Maps, patch_mask: Labels | None) -> None:
        assert self._subject
        shape, axis = self._subject.shape, self._subject.planes[0].normal
        if prediction.mask.shape != tuple(size for each, size in enumerate(shape) if each != axis):
            self.outgrown.emit()
            return
        self.prediction, self.maps, self._has_patches = prediction, maps, patch_mask is not None
        if axis is not None:
            for patches, mask in ((False, prediction.mask), (True, prediction.patch_mask)):
                if patches not in self._visited:
                    self._visited[patches] = np.zeros(shape, np.uint16)
                np.moveaxis(self._visited[patches], axis, 0)[self._index] = mask
        self.changed.emit()
