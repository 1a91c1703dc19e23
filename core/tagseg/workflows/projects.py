"""From a project to examples, a filter bank and masks."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path

import numpy as np

from tagseg.arrays import UNLABELLED, Labels
from tagseg.classes import BACKGROUND
from tagseg.errors import Skip, TagSegError, stop
from tagseg.formats import MaskFolder
from tagseg.images import find_images, fingerprint, read_image, relative_name
from tagseg.progress import Progress, silent
from tagseg.project import Project, Snapshot, StoredBank, TiledLabels, edits, read_project
from tagseg.segmentation import Bank, Settings, predict_many, train_bank
from tagseg.segmentation.examples import Example, PixelLabels


def create_project(folder: Path, tags: Mapping[str, Iterable[str]], settings: Settings | None = None) -> Path:
    """Give `folder` a project, if it has none, and add `tags`: class names by relative path."""
    with Project(folder) as project:
        project.apply(edits.import_tags(project.snapshot, tags))
        project.configure(settings or project.snapshot.settings)
        project.flush()
        return project.path


def image_names(root: Path) -> list[str]:
    return [relative_name(path, root) for path in find_images(root)]


def example(root: Path, snapshot: Snapshot, name: str) -> Example:
    """An accepted mask says exactly which classes are there, so it stands in for the tags."""
    path, annotation = root / name, snapshot.annotation(name)
    tags, labels = annotation.tags, annotation.pixel_labels
    if annotation.accepted:
        tags = annotation.accepted.classes - {BACKGROUND.id} or annotation.accepted.classes
    pixels = PixelLabels(labels.digest, partial(_load_labels, path, labels)) if labels else None
    return Example(path, tags, pixels)


def train_snapshot(
    root: Path,
    snapshot: Snapshot,
    *,
    weights: Path | None = None,
    progress: Progress = silent,
    skip: Skip = stop,
) -> Bank:
    """Train on the images that are still there."""
    examples = [example(root, snapshot, name) for name in image_names(root)]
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
    weights: Path | None = None,
    progress: Progress = silent,
    skip: Skip = stop,
) -> tuple[Bank, StoredBank]:
    """The stored bank if nothing has changed since it was trained, else a new one, ready to store."""
    lesson = _lesson(root, snapshot)
    if snapshot.bank and snapshot.bank.lesson == lesson:
        with suppress(TagSegError):  # it can be made again
            return Bank.load(snapshot.bank.data), snapshot.bank
    bank = train_snapshot(root, snapshot, weights=weights, progress=progress, skip=skip)
    return bank, StoredBank(bank.to_bytes(), lesson)


class WouldReplace(TagSegError):
    """Nothing stands in an export's way but earlier output."""


def export_masks(
    root: Path,
    snapshot: Snapshot,
    names: Sequence[str],
    folder: Path,
    *,
    overwrite: bool = False,
    weights: Path | None = None,
    progress: Progress = silent,
    skip: Skip = stop,
) -> list[str]:
    """Write accepted masks as they are, and predict the rest. Returns the images that got a mask."""
    plan = partial(MaskFolder, folder, {name: root / name for name in names}, list(snapshot.classes.values()))
    masks = plan(overwrite=True)
    if not overwrite:
        try:
            plan(overwrite=False)
        except TagSegError as error:
            raise WouldReplace(str(error)) from error

    written: list[str] = []

    def write(name: str, mask: Labels) -> None:
        progress("Exporting masks", len(written), len(names))
        masks.write(name, mask)
        written.append(name)

    pending = []
    for name in names:
        accepted = snapshot.annotation(name).accepted
        if accepted and not _was_resized(root / name, accepted):
            write(name, accepted.to_array())
        else:
            pending.append(example(root, snapshot, name))
    if pending:
        bank, _ = current_bank(root, snapshot, weights=weights, progress=progress, skip=lambda *_: None)
        for each, prediction in predict_many(bank, pending, weights=weights, skip=skip):
            write(relative_name(each.path, root), prediction.mask)
    return written


def _lesson(root: Path, snapshot: Snapshot) -> str:
    """A digest of all that training depends on."""
    said = []
    for name, each in sorted(snapshot.images.items()):
        with suppress(TagSegError):
            said.append(
                (fingerprint(root / name), sorted(each.tags), each.pixel_labels and each.pixel_labels.digest)
            )
    return hashlib.sha256(ascii((snapshot.settings, snapshot.classes, said)).encode()).hexdigest()


def _was_resized(path: Path, labels: TiledLabels) -> bool:
    try:
        return _shape(path, fingerprint(path)) != labels.shape
    except TagSegError:  # the labels outlive an image that has gone
        return False


def _load_labels(path: Path, labels: TiledLabels) -> Labels:
    if _was_resized(path, labels):
        return np.full(_shape(path, fingerprint(path)), UNLABELLED, np.uint16)
    return labels.to_array()


@lru_cache(maxsize=1 << 16)
def _shape(path: Path, content: str) -> tuple[int, ...]:
    return read_image(path).pixels.shape[:2]
