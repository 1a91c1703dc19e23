"""From a folder, a tag file and label images to the examples that training takes."""

import logging
from collections.abc import Iterable, Mapping
from functools import partial
from pathlib import Path

from tagseg.classes import BACKGROUND, LabelClass, class_key, default_color
from tagseg.errors import Skip, TagSegError
from tagseg.formats import (
    LabelImages,
    Tags,
    check_output,
    read_class_names,
    read_label_images,
    read_tags,
    subfolder_tags,
)
from tagseg.formats.class_lists import class_file_for, read_class_colors
from tagseg.formats.label_images import load_labels, mask_folder_in
from tagseg.images import FORMATS, find_images, fingerprint, is_image_name, relative_name
from tagseg.progress import Progress
from tagseg.project import DEFAULT_NAME, SUFFIX
from tagseg.segmentation.examples import Example, PixelLabels

log = logging.getLogger(__name__)


def named_images(root: Path) -> dict[str, Path]:
    """The images at `root` by relative name; there is at least one."""
    if images := {relative_name(path, root): path for path in find_images(root)}:
        return images
    raise TagSegError(f"{root}: holds no images. TagSeg reads {FORMATS} files.")


def project_instead(folder: Path, *, tagged: bool) -> Path | None:
    """A folder whose subfolders give no tags stands for its project, if it has one."""
    project = folder / DEFAULT_NAME
    if not project.is_file():
        return None
    if tagged:
        log.info("The subfolders are the tags. To use your work in the window instead, name %s.", project)
        return None
    log.info("Using the project %s.", project)
    return project


def check_archive_output(output: Path, kind: str, *, overwrite: bool) -> None:
    if is_image_name(output.name) or output.suffix.lower() in (SUFFIX, ".csv", ".txt"):
        raise TagSegError(f"{output}: a {kind} by this name could replace your data. End it with .npz.")
    check_output(output, overwrite=overwrite)


def read_examples(
    root: Path,
    *,
    tags: Path | None,
    labels: Path | None,
    classes: Path | None,
    progress: Progress,
    skip: Skip,
) -> tuple[list[Example], list[LabelClass]]:
    """An example for every image, and the classes other than background."""
    images = named_images(root)
    if labels:
        images, painted = read_labels(images, labels, classes, progress=progress, skip=skip)
    else:
        painted = LabelImages({}, read_class_names(classes) if classes else {}, "")
    if tags:
        tagged = read_tags(tags, images)
        report_unmatched(tags, tagged.unmatched, root, skip)
    else:
        tagged = _filed(images, painted)
    by_key, ids = number_classes(painted.names, {tag for tags in tagged.by_image.values() for tag in tags})

    def example(name: str) -> Example:
        tag_ids = frozenset(by_key[class_key(tag)].id for tag in tagged.by_image.get(name, ()))
        if file := painted.by_image.get(name):
            pixels = PixelLabels(
                f"{fingerprint(file)} {sorted(ids.items())} {painted.colors}",
                partial(load_labels, file, ids, images[name], painted.colors),
            )
            return Example(images[name], tag_ids, pixels)
        return Example(images[name], tag_ids)

    return [example(name) for name in images], [label for label in by_key.values() if label != BACKGROUND]


def find_labels(
    images: Mapping[str, Path],
    labels: Path,
    classes: Path | Mapping[int, str] | None,
    *,
    progress: Progress,
    skip: Skip,
) -> tuple[dict[str, Path], LabelImages]:
    """The images less any label files among them, and their labels."""
    labels = mask_folder_in(labels)
    kept, classes = _outside(labels, images), classes or class_file_for(labels)
    if not classes:
        raise TagSegError(
            "--labels needs --classes: a file that names the labels' values, one a line from 0."
        )
    names, colors = (
        (read_class_names(classes), read_class_colors(classes))
        if isinstance(classes, Path)
        else (classes, {})
    )
    return kept, read_label_images(labels, kept, names, colors=colors, progress=progress, skip=skip)


def read_labels(
    images: Mapping[str, Path], labels: Path, classes: Path | None, *, progress: Progress, skip: Skip
) -> tuple[dict[str, Path], LabelImages]:
    """As `find_labels`, for a command that has no plan in which to say how 255 was read."""
    kept, painted = find_labels(images, labels, classes, progress=progress, skip=skip)
    log.info(painted.reading)
    return kept, painted


def number_classes(
    values: Mapping[int, str], tags: Iterable[str] = ()
) -> tuple[dict[str, LabelClass], dict[int, int]]:
    """The classes by key, background first, and the id that each of the labels' values stands for."""
    by_key = {class_key(BACKGROUND.name): BACKGROUND}
    for name in [values[value] for value in sorted(values)] + sorted(tags, key=class_key):
        by_key.setdefault(class_key(name), LabelClass(len(by_key), name, default_color(len(by_key))))
    return by_key, {value: by_key[class_key(name)].id for value, name in values.items()}


def report_unmatched(table: Path, rows: Iterable[tuple[int, str]], root: Path, skip: Skip) -> None:
    for line, name in rows:
        problem = f"{name} is not among the images in {root}" if name else "names no image"
        skip(root / name, TagSegError(f"{table}, line {line}: {problem}. Correct the row, or remove it."))


def _outside(labels: Path, images: Mapping[str, Path]) -> dict[str, Path]:
    """Label images that lie inside the image folder are not images to learn from."""
    folder = labels.resolve()
    if kept := {
        name: path
        for name, path in images.items()
        if not (path.parent.resolve() / path.name).is_relative_to(folder)
    }:
        return kept
    raise TagSegError(f"{labels}: holds the images too. Keep the label images in a folder of their own.")


def _filed(images: Iterable[str], painted: LabelImages) -> Tags:
    """Beside label images, subfolders are tags only if they are classes: they may be patients or days."""
    tags = subfolder_tags(images)
    folders = {class_key(tag) for tags in tags.by_image.values() for tag in tags}
    if painted.by_image and not folders <= {BACKGROUND.name, *map(class_key, painted.names.values())}:
        log.info("The subfolders are not named after the classes, so they are not taken as tags.")
        return Tags({})
    return tags
