"""A project's masks: those that were accepted, and predictions for the rest."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

import numpy as np

from tagseg.arrays import UNLABELLED, Floats, Labels
from tagseg.errors import Skip, TagSegError, ignore, stop
from tagseg.formats.writers.format import Chances
from tagseg.images import large_picture, read_image, relative_name
from tagseg.progress import Progress, silent
from tagseg.project import Snapshot, TiledLabels
from tagseg.segmentation import Bank, Example, TooFewLabels, predict, predict_many
from tagseg.segmentation.prediction import class_chances
from tagseg.workflows.project_tumors import add_tumor_classes, current_tumor_model, tumor_mask
from tagseg.workflows.projects import current_bank, example, image_names, volume_mask, was_resized
from tagseg.workflows.sources import Sources, kinds_of
from tagseg.workflows.tumors import scan_of


def accepted_masks(root: Path, snapshot: Snapshot, names: Sequence[str]) -> dict[str, TiledLabels]:
    """Those that still fit their images."""
    return {
        name: labels
        for name in names
        if (labels := snapshot.annotation(name).accepted) and not was_resized(root / name, labels)
    }


class ProjectMasks:
    """Accepted masks as they are, and predictions for the rest.

    An image that nothing can predict yet gets none, rather than an empty one that would claim too much.
    """

    def __init__(
        self,
        root: Path,
        snapshot: Snapshot,
        names: Sequence[str],
        *,
        weights: Path | None = None,
        progress: Progress = silent,
    ) -> None:
        self._root, self._weights, self._progress = root, weights, progress
        self._sources = sources = Sources(snapshot, kinds_of(root, image_names(root)))
        self.accepted = accepted_masks(root, snapshot, names)
        scans = [name for name in names if name not in self.accepted and sources.of(name) == "tumor"]
        learnt = scans and current_tumor_model(root, sources, weights=weights, progress=progress, skip=ignore)
        self._model = learnt[0] if learnt else None
        self._scans = {
            name
            for name in scans
            if self._model or snapshot.annotation(name).boxes or snapshot.annotation(name).strokes
        }
        known = add_tumor_classes(snapshot, self._model).applied_to(snapshot) if self._scans else snapshot
        self.classes = list(known.classes.values())

    def of(
        self, names: Sequence[str], skip: Skip = stop
    ) -> Iterator[tuple[str, Labels | TiledLabels, Chances]]:
        root, sources, weights, progress = self._root, self._sources, self._weights, self._progress
        for name in filter(self.accepted.__contains__, names):
            labels = self.accepted[name]
            yield name, labels if large_picture(root / name) else labels.to_array(), None
        for name in filter(self._scans.__contains__, names):
            try:
                scan = scan_of(read_image(root / name))
                mask = tumor_mask(
                    scan, sources.snapshot, name, self._model, weights=weights, progress=progress
                )
            except TagSegError as error:
                skip(root / name, error)
            else:
                if mask is not None:
                    yield name, mask, None
        others = [name for name in names if name not in self.accepted and sources.of(name) == "bank"]
        try:
            yield from _from_bank(root, sources, others, weights, progress, skip)
        except TooFewLabels:
            if not (self.accepted or self._scans):
                raise


def _from_bank(
    root: Path, sources: Sources, names: Sequence[str], weights: Path | None, progress: Progress, skip: Skip
) -> Iterator[tuple[str, Labels | TiledLabels, Chances]]:
    from tagseg.segmentation.blocks import Blocks

    if not names:
        return
    snapshot = sources.snapshot
    bank, _ = current_bank(root, snapshot, weights=weights, progress=progress, skip=ignore)
    # An imported bank outlives a deleted class, which then counts as background, as it does on screen.
    known = np.zeros(UNLABELLED + 1, np.uint16)
    known[list(snapshot.classes)] = list(snapshot.classes)
    large = [name for name in names if large_picture(root / name)]
    for name in large:
        try:
            asked = example(root, snapshot, name)
            tiled = Blocks(bank, asked, weights=weights, progress=progress).whole(progress)
            yield name, tiled.keeping(snapshot.classes), partial(_large_chances, bank, asked, weights)
        except TagSegError as error:
            skip(root / name, error)
    flat = [
        example(root, snapshot, name)
        for name in names
        if sources.kinds.get(name) != "volume" and name not in large
    ]
    for each, prediction in predict_many(bank, flat, weights=weights, skip=skip):
        yield (
            relative_name(each.path, root),
            known[prediction.mask],
            partial(class_chances, bank, each, prediction),
        )
    for name in names:
        if sources.kinds.get(name) == "volume":
            try:
                mask = volume_mask(bank, root, snapshot, name, weights=weights, progress=progress)
                yield name, known[mask], None
            except TagSegError as error:
                skip(root / name, error)


def _large_chances(bank: Bank, asked: Example, weights: Path | None) -> dict[int, Floats]:
    return class_chances(bank, asked, predict(bank, asked, weights=weights))
