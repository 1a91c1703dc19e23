"""Masks into a project, and out of it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from tagseg.arrays import UNLABELLED, Labels
from tagseg.classes import BACKGROUND, class_key
from tagseg.errors import Skip, TagSegError, ignore, stop
from tagseg.formats import MaskFolder, load_labels, read_label_images
from tagseg.images import read_image, relative_name
from tagseg.progress import Progress, silent
from tagseg.project import Edit, Snapshot, TiledLabels, edits
from tagseg.segmentation import TooFewLabels, predict_many
from tagseg.workflows.project_tumors import add_tumor_classes, current_tumor_model, tumor_mask
from tagseg.workflows.projects import current_bank, example, image_names, volume_mask, was_resized
from tagseg.workflows.sources import Sources, kinds_of
from tagseg.workflows.tumors import scan_of


class WouldReplace(TagSegError):
    """Nothing stands in an export's way but earlier output."""


@dataclass(frozen=True)
class Imported:
    edit: Callable[[Snapshot], Edit]
    count: int
    reading: str


def import_masks(
    root: Path,
    sources: Sources,
    folder: Path,
    names: Mapping[int, str],
    *,
    progress: Progress = silent,
    skip: Skip = stop,
) -> Imported:
    """Read the label images in `folder`, whose values `names` names. Those with gaps become strokes."""
    inside = folder.resolve()
    images = {name: root / name for name in sources.kinds if not (root / name).is_relative_to(inside)}
    found = read_label_images(folder, images, names, progress=progress, skip=skip)
    snapshot = sources.snapshot
    classes = edits.ensure_classes(snapshot, found.names.values())
    known = {
        class_key(each.name): each.id for each in (BACKGROUND, *classes.applied_to(snapshot).classes.values())
    }
    ids = {value: known[class_key(name)] for value, name in found.names.items()}
    whole: dict[str, TiledLabels] = {}
    sparse: dict[str, TiledLabels] = {}
    for done, (name, file) in enumerate(found.by_image.items()):
        progress("Importing masks", done, len(found.by_image))
        labels = load_labels(file, ids, root / name)
        if (labels != UNLABELLED).any():
            (sparse if labels.max() == UNLABELLED else whole)[name] = TiledLabels.from_array(labels)
    scans = [
        name
        for name in whole | sparse
        if sources.of(name) == "tumor"
        or (sources.kinds[name] != "photo" and not snapshot.annotation(name).source)
    ]

    def edit(now: Snapshot) -> Edit:
        if (now.classes, now.last_class_id) != (snapshot.classes, snapshot.last_class_id):
            raise TagSegError("The classes changed while the masks were being read. Import them again.")
        return edits.together(
            now,
            "import masks",
            lambda _: classes,
            partial(edits.import_masks, masks=whole, whole=True),
            partial(edits.import_masks, masks=sparse, whole=False),
            partial(edits.choose_source, names=scans, source="tumor"),
        )

    return Imported(edit, len(whole) + len(sparse), found.reading)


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
        self.accepted = {
            name: labels
            for name in names
            if (labels := snapshot.annotation(name).accepted) and not was_resized(root / name, labels)
        }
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

    def of(self, names: Sequence[str], skip: Skip = stop) -> Iterator[tuple[str, Labels]]:
        root, sources, weights, progress = self._root, self._sources, self._weights, self._progress
        for name in filter(self.accepted.__contains__, names):
            yield name, self.accepted[name].to_array()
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
                    yield name, mask
        others = [name for name in names if name not in self.accepted and sources.of(name) == "bank"]
        try:
            yield from _from_bank(root, sources, others, weights, progress, skip)
        except TooFewLabels:
            if not (self.accepted or self._scans):
                raise


def export_masks(
    root: Path,
    snapshot: Snapshot,
    names: Sequence[str],
    folder: Path,
    *,
    format: str = "auto",
    overwrite: bool = False,
    weights: Path | None = None,
    progress: Progress = silent,
    skip: Skip = stop,
) -> list[str]:
    """Returns the images that got a mask."""
    masks = ProjectMasks(root, snapshot, names, weights=weights, progress=progress)
    plan = partial(MaskFolder, folder, {name: root / name for name in names}, masks.classes, format=format)
    output = plan(overwrite=True, skip=skip)
    if not overwrite:
        try:
            plan(overwrite=False, skip=ignore)
        except TagSegError as error:
            raise WouldReplace(str(error)) from error
    written: list[str] = []
    for name, mask in masks.of(list(output.paths), skip):
        progress("Exporting masks", len(written), len(names))
        output.write(name, mask)
        written.append(name)
    return written


def _from_bank(
    root: Path, sources: Sources, names: Sequence[str], weights: Path | None, progress: Progress, skip: Skip
) -> Iterator[tuple[str, Labels]]:
    if not names:
        return
    snapshot = sources.snapshot
    bank, _ = current_bank(root, snapshot, weights=weights, progress=progress, skip=ignore)
    # An imported bank outlives a deleted class, which then counts as background, as it does on screen.
    known = np.zeros(UNLABELLED + 1, np.uint16)
    known[list(snapshot.classes)] = list(snapshot.classes)
    flat = [example(root, snapshot, name) for name in names if sources.kinds.get(name) != "volume"]
    for each, prediction in predict_many(bank, flat, weights=weights, skip=skip):
        yield relative_name(each.path, root), known[prediction.mask]
    for name in names:
        if sources.kinds.get(name) == "volume":
            try:
                yield name, known[volume_mask(bank, root, snapshot, name, weights=weights, progress=progress)]
            except TagSegError as error:
                skip(root / name, error)
