"""A project's masks: those that were accepted, and predictions for the rest."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

import numpy as np

from tagseg.arrays import UNLABELLED, Floats, Labels
from tagseg.errors import Skip, ignore, skipping, stop
from tagseg.formats.writers.format import Chances
from tagseg.images import large_picture, read_image, relative_name
from tagseg.progress import Progress, silent
from tagseg.project import Snapshot, TiledLabels
from tagseg.segmentation import Bank, Example, TooFewLabels, predict, predict_many
from tagseg.segmentation.prediction import class_chances
from tagseg.tumor import TumorModel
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
    `listed` is every image under `root`, if the caller has just looked.
    """

    def __init__(
        self,
        root: Path,
        snapshot: Snapshot,
        names: Sequence[str],
        *,
        listed: Sequence[str] | None = None,
        weights: Path | None = None,
        progress: Progress = silent,
    ) -> None:
        self._root, self._weights, self._progress = root, weights, progress
        self._sources = sources = Sources(snapshot, kinds_of(root, listed or image_names(root)))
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
        self, names: Sequence[str], skip: Skip = stop, waiting: Progress = silent
    ) -> Iterator[tuple[str, Labels | TiledLabels, Chances]]:
        """`waiting` is as for `predicted_masks`."""
        root, sources, weights = self._root, self._sources, self._weights
        predicted = partial(
            predicted_masks,
            root,
            sources,
            weights=weights,
            progress=self._progress,
            waiting=waiting,
            skip=skip,
        )
        for name in filter(self.accepted.__contains__, names):
            labels = self.accepted[name]
            yield name, labels if large_picture(root / name) else labels.to_array(), None
        yield from predicted([name for name in names if name in self._scans], model=self._model)
        if others := [name for name in names if name not in self.accepted and sources.of(name) == "bank"]:
            try:
                bank, _ = current_bank(
                    root,
                    sources.snapshot,
                    listed=sources.kinds,
                    weights=weights,
                    progress=self._progress,
                    skip=ignore,
                )
            except TooFewLabels:
                if not (self.accepted or self._scans):
                    raise
            else:
                yield from predicted(others, bank=bank)


def predicted_masks(
    root: Path,
    sources: Sources,
    names: Sequence[str],
    *,
    bank: Bank | None = None,
    model: TumorModel | None = None,
    patches: bool = False,
    weights: Path | None = None,
    progress: Progress = silent,
    waiting: Progress = silent,
    skip: Skip = stop,
) -> Iterator[tuple[str, Labels | TiledLabels, Chances]]:
    """Each from its own source, where that has a mask to give. `patches` leaves pictures' masks unsnapped.

    `progress` follows each scan and large picture. The caller counts the masks, and can cancel by `waiting`.
    """
    from tagseg.segmentation.blocks import Blocks

    snapshot, pictures = sources.snapshot, []
    # An imported bank outlives a deleted class, which then counts as background, as it does on screen.
    known = np.zeros(UNLABELLED + 1, np.uint16)
    known[list(snapshot.classes)] = list(snapshot.classes)
    for done, name in enumerate(names):
        waiting("Segmenting", done, len(names))
        with skipping(root / name, skip):
            if sources.of(name) == "tumor":
                scan = scan_of(read_image(root / name))
                mask = tumor_mask(scan, snapshot, name, model, weights=weights, progress=progress)
                if mask is not None:
                    yield name, mask, None
            elif bank and sources.kinds.get(name) == "volume":
                yield (
                    name,
                    known[volume_mask(bank, root, snapshot, name, weights=weights, progress=progress)],
                    None,
                )
            elif (asked := example(root, snapshot, name)).large and bank:
                tiled = Blocks(bank, asked, weights=weights, progress=progress).whole(progress)
                yield name, tiled.keeping(snapshot.classes), partial(_large_chances, bank, asked, weights)
            else:
                pictures.append(asked)
    if bank and pictures:
        for each, found in predict_many(bank, pictures, weights=weights, progress=waiting, skip=skip):
            mask = known[found.patch_mask if patches else found.mask]
            yield relative_name(each.path, root), mask, partial(class_chances, bank, each, found)


def _large_chances(bank: Bank, asked: Example, weights: Path | None) -> dict[int, Floats]:
    return class_chances(bank, asked, predict(bank, asked, weights=weights))
