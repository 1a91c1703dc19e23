"""From a project to examples, a filter bank and its masks."""

import hashlib
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path

import numpy as np

from tagseg.arrays import UNLABELLED, Labels, spaced
from tagseg.errors import Skip, TagSegError, skipping, stop
from tagseg.images import (
    find_images,
    fingerprint,
    is_volume,
    large_picture,
    read_geometry,
    relative_name,
)
from tagseg.images.shapes import read_shape
from tagseg.progress import Progress, silent
from tagseg.project import Project, Snapshot, StoredModel, TiledLabels, edits, read_project
from tagseg.segmentation import Bank, Settings, train_bank
from tagseg.segmentation.examples import Example, PixelLabels
from tagseg.segmentation.prediction import whole_masks
from tagseg.tumor.interpolation import labelled_slices

_SLICES_TAUGHT = 16
"""Of each volume's pixel labels. Neighbouring slices say much the same."""


def create_project(folder: Path, tags: Mapping[str, Iterable[str]], settings: Settings | None = None) -> Path:
    """Give `folder` a project, if it has none, and add `tags`: class names by relative path."""
    with Project(folder) as project:
        project.apply(edits.import_tags(project.snapshot, tags))
        project.configure(settings or project.snapshot.settings)
        project.flush()
        return project.path


def image_names(root: Path) -> list[str]:
    return [relative_name(path, root) for path in find_images(root)]


def example(root: Path, snapshot: Snapshot, name: str, index: int | None = None) -> Example:
    """Of a picture, or of slice `index` of a volume. The tumor model's labels are not the bank's.

    An accepted mask says exactly which classes are there, so it stands in for the tags.
    """
    path, annotation = root / name, snapshot.annotation(name)
    tags, labels = annotation.tags_at(index), annotation.pixel_labels
    if not labels or annotation.source == "tumor":
        return Example(path, tags, slice=index, rulings=annotation.rulings)
    if annotation.accepted and index is not None:
        tags = frozenset()
    elif annotation.accepted:
        tags = annotation.classes
    pixels = PixelLabels(
        f"{labels.digest} {index}",
        partial(_load_labels, path, labels, index),
        labels if index is None else None,
    )
    return Example(path, tags, pixels, slice=index, rulings=annotation.rulings)


def volume_mask(
    bank: Bank,
    root: Path,
    snapshot: Snapshot,
    name: str,
    *,
    weights: Path | None = None,
    progress: Progress = silent,
) -> Labels:
    shape, axis = _grid(root / name)
    slices = [example(root, snapshot, name, index) for index in range(shape[axis or 0])]
    [(_, mask)] = whole_masks(bank, slices, weights=weights, progress=progress)
    return mask


def train_snapshot(
    root: Path,
    snapshot: Snapshot,
    *,
    listed: Iterable[str] | None = None,
    weights: Path | None = None,
    progress: Progress = silent,
    skip: Skip = stop,
) -> Bank:
    """Train on the images that are still there: those `listed`, if the caller has just looked."""
    examples = []
    for name in image_names(root) if listed is None else listed:
        with skipping(root / name, skip):
            examples += _examples(root, snapshot, name)
    classes = list(snapshot.classes.values())
    return train_bank(examples, classes, snapshot.settings, weights=weights, progress=progress, skip=skip)


def train_project(
    path: Path,
    settings: Settings | None = None,
    *,
    weights: Path | None = None,
    progress: Progress = silent,
    skip: Skip = stop,
) -> Bank:
    """Train on a project, with its own settings unless given others. The project is only read."""
    contents = read_project(path)
    snapshot = replace(contents.snapshot, settings=settings or contents.snapshot.settings)
    for file in (contents.root / name for name in snapshot.images):
        if not file.exists():
            skip(file, TagSegError(f"{file}: is labelled in the project, but is not there."))
    return train_snapshot(contents.root, snapshot, weights=weights, progress=progress, skip=skip)


def current_bank(
    root: Path,
    snapshot: Snapshot,
    *,
    listed: Iterable[str] | None = None,
    weights: Path | None = None,
    progress: Progress = silent,
    skip: Skip = stop,
) -> tuple[Bank, StoredModel]:
    """The stored bank if it came from a file or nothing has changed since, else a new one, ready to store."""
    if snapshot.bank and snapshot.bank.is_imported:
        return Bank.load(snapshot.bank.data), snapshot.bank
    lesson = _lesson(root, snapshot)
    if snapshot.bank and snapshot.bank.lesson == lesson:
        with suppress(TagSegError):  # it can be made again
            return Bank.load(snapshot.bank.data), snapshot.bank
    bank = train_snapshot(root, snapshot, listed=listed, weights=weights, progress=progress, skip=skip)
    return bank, StoredModel(bank.to_bytes(), lesson)


def was_resized(path: Path, labels: TiledLabels) -> bool:
    try:
        return _grid(path)[0] != labels.shape
    except TagSegError:  # the labels outlive an image that has gone
        return False


def _examples(root: Path, snapshot: Snapshot, name: str) -> list[Example]:
    path, annotation = root / name, snapshot.annotation(name)
    labels = None if annotation.source == "tumor" else annotation.pixel_labels
    if not is_volume(path):
        return [example(root, snapshot, name)]
    whole = [Example(path, annotation.tags)] if annotation.tags else []
    if not (labels or annotation.slice_tags or annotation.rulings):
        return whole
    shape, axis = _grid(path)
    ruled = (each.slice for each in annotation.rulings if each.slice is not None)
    indices = {index for index in (*annotation.slice_tags, *ruled) if index < shape[axis or 0]}
    if labels and labels.shape == shape:
        painted = labelled_slices(_unpacked(labels), axis or 0)
        indices.update(painted[spaced(len(painted), _SLICES_TAUGHT)])
    return whole + [example(root, snapshot, name, index) for index in sorted(indices)]


def _lesson(root: Path, snapshot: Snapshot) -> str:
    """A digest of all that training depends on."""
    said: list[object] = []
    for name, each in sorted(snapshot.images.items()):
        labels = None if each.source == "tumor" else each.pixel_labels
        if labels or each.all_tags or each.rulings:
            slices = sorted((index, sorted(tags)) for index, tags in each.slice_tags.items())
            rulings = sorted(map(repr, each.rulings))
            with suppress(TagSegError):
                said.append(
                    (fingerprint(root / name), sorted(each.tags), slices, labels and labels.digest, rulings)
                )
                if large_picture(root / name):  # a bank that saw it whole learned another scale
                    said.append("in squares")
    return hashlib.sha256(ascii((snapshot.settings, snapshot.classes, said)).encode()).hexdigest()


def _load_labels(path: Path, labels: TiledLabels, index: int | None) -> Labels:
    if index is None and not was_resized(path, labels):
        return labels.to_array()
    shape, axis = _grid(path)
    whole = _unpacked(labels) if labels.shape == shape else np.full(shape, UNLABELLED, np.uint16)
    return whole if index is None else np.asarray(whole.take(index, axis))


@lru_cache(maxsize=2)
def _unpacked(labels: TiledLabels) -> Labels:
    """A volume's slices are asked for one after another."""
    return labels.to_array()


def _grid(path: Path) -> tuple[tuple[int, ...], int | None]:
    """The shape of an image's labels and, for a volume, the axis that its slices run along."""
    return _read_grid(path, fingerprint(path))


@lru_cache(maxsize=1 << 16)
def _read_grid(path: Path, content: str) -> tuple[tuple[int, ...], int | None]:
    if geometry := read_geometry(path):
        return geometry.shape, geometry.slice_axis
    return read_shape(path), None
