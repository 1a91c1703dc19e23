"""Masks into a project, and out of it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from tagseg.arrays import UNLABELLED, Labels
from tagseg.classes import BACKGROUND, class_key
from tagseg.errors import Skip, TagSegError, stop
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
    """Write accepted masks as they are, and predict the rest. Returns the images that got a mask.

    An image that nothing can predict yet gets none, rather than an empty one that would claim too much.
    """
    sources = Sources(snapshot, kinds_of(root, image_names(root)))
    accepted = {
        name: labels
        for name in names
        if (labels := snapshot.annotation(name).accepted) and not was_resized(root / name, labels)
    }
    scans = [name for name in names if name not in accepted and sources.of(name) == "tumor"]
    others = [name for name in names if name not in accepted and sources.of(name) == "bank"]
    learnt = (
        current_tumor_model(root, sources, weights=weights, progress=progress, skip=_ignore)
        if scans
        else None
    )
    model = learnt[0] if learnt else None
    if not model:
        scans = [
            name for name in scans if snapshot.annotation(name).boxes or snapshot.annotation(name).strokes
        ]
    classes = (add_tumor_classes(snapshot, model).applied_to(snapshot) if scans else snapshot).classes

    paths = {name: root / name for name in names}
    plan = partial(MaskFolder, folder, paths, list(classes.values()), format=format)
    masks = plan(overwrite=True, skip=skip)
    if not overwrite:
        try:
            plan(overwrite=False, skip=_ignore)
        except TagSegError as error:
            raise WouldReplace(str(error)) from error

    written: list[str] = []

    def write(name: str, mask: Labels | None) -> None:
        progress("Exporting masks", len(written), len(names))
        if mask is not None:
            masks.write(name, mask)
            written.append(name)

    for name in filter(masks.paths.__contains__, accepted):
        write(name, accepted[name].to_array())
    others = [name for name in others if name in masks.paths]
    for name in filter(masks.paths.__contains__, scans):
        try:
            mask = tumor_mask(
                scan_of(read_image(root / name)), snapshot, name, model, weights=weights, progress=progress
            )
        except TagSegError as error:
            skip(root / name, error)
        else:
            write(name, mask)
    try:
        for name, mask in _from_bank(root, sources, others, weights, progress, skip):
            write(name, mask)
    except TooFewLabels:
        if not written:
            raise
    return written


def _from_bank(
    root: Path, sources: Sources, names: Sequence[str], weights: Path | None, progress: Progress, skip: Skip
) -> Iterator[tuple[str, Labels]]:
    if not names:
        return
    snapshot = sources.snapshot
    bank, _ = current_bank(root, snapshot, weights=weights, progress=progress, skip=_ignore)
    flat = [example(root, snapshot, name) for name in names if sources.kinds.get(name) != "volume"]
    for each, prediction in predict_many(bank, flat, weights=weights, skip=skip):
        yield relative_name(each.path, root), prediction.mask
    for name in names:
        if sources.kinds.get(name) == "volume":
            try:
                yield name, volume_mask(bank, root, snapshot, name, weights=weights, progress=progress)
            except TagSegError as error:
                skip(root / name, error)


def _ignore(path: Path, error: TagSegError) -> None:
    """For a file that is reported elsewhere."""
