"""What is in these untagged images? Groups of patches as files, or as a project's strokes."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image

from tagseg.arrays import UNLABELLED, Flags, Labels
from tagseg.errors import Skip, TagSegError, skipping, stop
from tagseg.features import FeatureKind
from tagseg.formats import MaskFolder, check_output
from tagseg.formats.names import folded
from tagseg.images import large_picture, overlay, read_geometry, read_rgb, relative_name
from tagseg.progress import Progress, silent
from tagseg.project import Edit, Snapshot, TiledLabels, edits
from tagseg.segmentation import Bank, Example, Settings, predict_many, predict_masks
from tagseg.segmentation.discovery import Discovery, Group, find_groups
from tagseg.segmentation.settings import Detail, Step
from tagseg.workflows.contact_sheets import check_illustration, group_sheet, save_illustration
from tagseg.workflows.inputs import named_images

_SHEET = "contact-sheet.png"
_OVERLAY_SIDE = 2048
_MOST_PAINTED = 8
_SURE = 0.7


def discover(
    images: str | Path,
    output: str | Path | None = None,
    *,
    features: FeatureKind = "deep",
    detail: Detail = "auto",
    more_groups: Step = 0,
    weights: str | Path | None = None,
    overwrite: bool = False,
    progress: Progress = silent,
    skip: Skip = stop,
) -> Discovery:
    """Find groups of like patches in an image or a folder.

    The folder `output`, if one is given, gets their masks, overlays and a contact sheet.
    """
    sources, weights = named_images(Path(images)), Path(weights) if weights else None
    settings = Settings(features=features, detail=detail, more_filters=more_groups)
    overlays = _plan(Path(output), sources, overwrite) if output else {}
    names = {path: name for name, path in sources.items()}
    examples = [Example(path) for path in names]
    found = find_groups(examples, settings, weights=weights, progress=progress, skip=skip)
    if output:
        folder = MaskFolder(Path(output), sources, found.bank.classes, overwrite=overwrite)
        save_illustration(group_sheet(found, progress), Path(output) / _SHEET)
        for each, mask in predict_masks(found.bank, examples, weights=weights, progress=progress, skip=skip):
            with skipping(each.path, skip):
                folder.write(names[each.path], mask)
                save_illustration(_overlay(each.path, mask, found.bank), overlays[names[each.path]])
    return found


def name_group(
    root: Path,
    snapshot: Snapshot,
    found: Discovery,
    group: Group,
    name: str,
    *,
    weights: Path | None = None,
    progress: Progress = silent,
) -> Edit:
    """Paint the sure parts of `group` as the class `name`, new or not, in the pictures that show it best.

    The user's own strokes, accepted masks and tumor outlines stay as they are.
    """
    add_class = partial(edits.ensure_classes, names=[name])
    class_id = add_class(snapshot).applied_to(snapshot).class_named(name).id
    pictures = [
        each
        for each in group.pictures
        for said in [snapshot.annotation(relative_name(each.path, root))]
        if not said.accepted and said.source != "tumor"
    ]
    steps: list[Callable[[Snapshot], Edit]] = [add_class]
    for each, seen in predict_many(found.bank, pictures[:_MOST_PAINTED], weights=weights, progress=progress):
        where = (seen.mask == group.label.id) & (seen.confidence > _SURE)
        steps.append(partial(_paint, root=root, example=each, where=where, class_id=class_id))
    edit = edits.together(snapshot, "name group", *steps)
    if not edit.images:
        raise TagSegError("All that is sure of this group is labelled already, so nothing was painted.")
    return edit


def _paint(snapshot: Snapshot, root: Path, example: Example, where: Flags, class_id: int) -> Edit:
    name = relative_name(example.path, root)
    if example.slice is not None and (geometry := read_geometry(example.path)):
        plane, where = where, np.zeros(geometry.shape, bool)
        geometry.slices(where)[example.slice] = plane
    crop = example.crop
    shape, origin = (crop.whole, (crop.top, crop.left)) if crop else (where.shape, (0,) * where.ndim)
    if strokes := snapshot.annotation(name).strokes:
        if strokes.shape != shape:  # made before the file was resized, and painting would drop them
            return Edit("paint")
        where = where & ((strokes.crop(crop.box) if crop else strokes.to_array()) == UNLABELLED)
    return edits.paint(snapshot, name, shape, origin, where, class_id)


def _plan(output: Path, sources: dict[str, Path], overwrite: bool) -> dict[str, Path]:
    """Where the overlays go. Whatever would stop the writing is found before the work."""
    check_output(output / _SHEET, overwrite=overwrite)
    masks = MaskFolder(output, sources, (), overwrite=overwrite).paths
    overlays = {
        name: (output / "overlays" / mask.relative_to(output)).with_name(
            mask.name.removesuffix(".png") + ".png"
        )
        for name, mask in masks.items()
    }
    taken = {folded(str(mask)): name for name, mask in masks.items()}
    for path in (output / _SHEET, *overlays.values()):
        if name := taken.get(folded(str(path))):
            raise TagSegError(f"{sources[name]}: its mask would collide with {path}. Rename it.")
        check_illustration(path)
        check_output(path, overwrite=overwrite)
    return overlays


def _overlay(path: Path, mask: Labels | TiledLabels, bank: Bank) -> Image.Image:
    """Of a picture, a large one's overview, or a volume's middle slice."""
    if isinstance(mask, TiledLabels):
        if not (large := large_picture(path)):
            raise TagSegError(f"{path}: has changed since its mask was made. Try again.")
        rgb, mask = large.overview(), mask.to_array(large.step)
    elif geometry := read_geometry(path):
        middle = geometry.slice_count // 2
        rgb, mask = read_rgb(Example(path, slice=middle).source), geometry.slices(mask)[middle]
    else:
        rgb = read_rgb(Example(path).source)
    picture = Image.fromarray(overlay(rgb, mask, bank.classes))
    picture.thumbnail((_OVERLAY_SIDE, _OVERLAY_SIDE))
    return picture
