"""Masks at thumbnail size, made in the background for the images on screen."""

import math
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QImage

from tagseg.arrays import UNLABELLED, Labels
from tagseg.classes import BACKGROUND, LabelClass
from tagseg.errors import TagSegError
from tagseg.images import large_picture, palette, read_geometry
from tagseg.progress import silent
from tagseg.project import TiledLabels
from tagseg.segmentation import Bank, Example
from tagseg.workflows.projects import example, was_resized
from tagseg_app import preferences
from tagseg_app.current.cache import ByteCache
from tagseg_app.folder.document import Document
from tagseg_app.jobs import Lane, Task
from tagseg_app.learning.learner import Learner

Maker = Callable[[], Labels | None]

_SIZE = 192
_BATCH = 4  # small, since they share a lane with the thumbnails themselves
_OPACITY = 140
_PREFERENCE = "grid/masks"


class Previews(QObject):
    """An outdated mask stays in `masks` until its successor is ready, so nothing flickers."""

    changed = Signal()

    def __init__(self, document: Document, learner: Learner, masks: ByteCache[QImage]) -> None:
        super().__init__(document)
        self._document, self._learner, self._masks = document, learner, masks
        self.enabled = preferences.get(_PREFERENCE, True)
        self._made_from: dict[str, object] = {}
        self._training = 0
        learner.trained.connect(self._on_trained)
        learner.ranked.connect(self.refresh)

    def toggle(self) -> None:
        self.enabled = not self.enabled
        preferences.put(_PREFERENCE, self.enabled)
        self.changed.emit()

    def refresh(self) -> None:
        document = self._document
        if not (self.enabled and document.scanned) or document.jobs.task(Lane.THUMBNAILS):
            return
        due: dict[str, object] = {}
        makers: dict[str, Maker] = {}
        for name in document.visible:
            maker, basis = self._recipe(name)
            if maker is None:
                if self._made_from.pop(name, None):
                    self._keep({}, {name: QImage()})
            elif len(due) < _BATCH and (self._made_from.get(name) != basis or name not in self._masks):
                due[name], makers[name] = basis, maker
        if due:
            work = partial(_draw_all, makers, document.classes)
            document.jobs.start(Lane.THUMBNAILS, work, partial(self._keep, due), document.refused.emit)

    def _recipe(self, name: str) -> tuple[Maker | None, object]:
        """How to get the image's mask, and all that it depends on."""
        document, learner = self._document, self._learner
        snapshot, said = document.snapshot, document.snapshot.annotation(name)
        basis = (document.content_key(name), snapshot.classes)
        if said.accepted:
            return partial(_accepted, document.root / name, said.accepted), (basis, said.accepted)
        # Once an image is ranked its features are on disk, and predicting its patches costs little.
        if learner.bank and name in learner.uncertainties and document.sources.of(name) == "bank":
            asked = example(document.root, snapshot, name)
            return partial(_predicted, learner.bank, asked, learner.weights), (basis, said, self._training)
        return None, None

    def _on_trained(self) -> None:
        self._training += 1
        self.refresh()

    def _keep(self, bases: dict[str, object], images: dict[str, QImage]) -> None:
        self._made_from |= bases
        for name, image in images.items():
            self._masks.put(name, image, image.sizeInBytes())
        self.changed.emit()


def _accepted(path: Path, labels: TiledLabels) -> Labels | None:
    if was_resized(path, labels):
        return None
    mask = labels.to_array(large.step if (large := large_picture(path)) else 1)
    if geometry := read_geometry(path):
        view = next(view for view in geometry.views if view.axis == geometry.slice_axis)
        mask = view.shown(geometry.slices(mask)[geometry.slice_count // 2])
    step = math.ceil(max(mask.shape) / _SIZE)
    return mask[::step, ::step] if mask.ndim == 2 else None


def _predicted(bank: Bank, asked: Example, weights: Path | None) -> Labels | None:
    from tagseg.segmentation.scores import score_patches

    if asked.large:  # its mask takes minutes
        return None
    grid = bank.settings.encoder(bank.zoom, weights, silent).grid(asked.source)
    scores = score_patches(bank, grid, asked.tags, asked.labels.load() if asked.labels else None)
    return np.asarray(scores.ids[scores.logits.argmax(axis=2)])


def _draw_all(makers: dict[str, Maker], classes: Iterable[LabelClass], task: Task) -> dict[str, QImage]:
    known = [each for each in classes if each.id != BACKGROUND.id]
    colors = np.column_stack([palette(known), np.zeros(UNLABELLED + 1, np.uint8)])
    colors[[each.id for each in known], 3] = _OPACITY
    images = dict.fromkeys(makers, QImage())
    for name, make in makers.items():
        task.checkpoint()
        with suppress(TagSegError):  # whoever reads its pixels reports it
            if (mask := make()) is not None:
                rgba = np.ascontiguousarray(colors[mask])
                borrowed = QImage(
                    rgba.data, mask.shape[1], mask.shape[0], rgba.strides[0], QImage.Format.Format_RGBA8888
                )
                images[name] = borrowed.convertToFormat(QImage.Format.Format_ARGB32_Premultiplied)
    return images
