"""From a folder, a tag file and label images to the examples that training takes."""

import logging
from collections.abc import Iterable, Mapping
from functools import partial
from pathlib import Path

from tagseg.classes import BACKGROUND, LabelClass, class_key, default_color
from tagseg.errors import Skip, TagSegError
from tagseg.formats import (
    CLASS_TABLE,
    LabelImages,
    Tags,
    load_labels,
    read_class_names,
    read_label_images,
    read_tags,
    subfolder_tags,
)
from tagseg.images import find_images, fingerprint, relative_name
from tagseg.progress import Progress
from tagseg.segmentation.examples import Example, PixelLabels

log = logging.getLogger(__name__)


def named_images(root: Path) -> dict[str, Path]:
    """The images at `root` by relative name; there is at least one."""
    if images := {relative_name(path, root): path for path in find_images(root)}:
        return images
    raise TagSegError(
        f"{root}: holds no images. TagSeg reads JPEG, PNG, BMP, GIF, WebP, AVIF and TIFF files."
    )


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
    names = read_class_names(classes) if classes else {}
    painted = LabelImages({}, names, "")
    if labels:
        images = _outside(labels, images)
        painted = read_label_images(
            labels, images, names or _names_beside(labels), progress=progress, skip=skip
        )
        log.info(painted.reading)
    tagged = _listed(tags, root, images, skip) if tags else _filed(images, painted)

    by_key = _numbered(
        [painted.names[value] for value in sorted(painted.names)]
        + sorted({tag for tags in tagged.by_image.values() for tag in tags}, key=class_key)
    )
    ids = {value: by_key[class_key(name)].id for value, name in painted.names.items()}

    def example(name: str) -> Example:
        tag_ids = frozenset(by_key[class_key(tag)].id for tag in tagged.by_image.get(name, ()))
        if file := painted.by_image.get(name):
            pixels = PixelLabels(
                f"{fingerprint(file)} {sorted(ids.items())}", partial(load_labels, file, ids)
            )
            return Example(images[name], tag_ids, pixels)
        return Example(images[name], tag_ids)

    return [example(name) for name in images], [label for label in by_key.values() if label != BACKGROUND]


def _outside(labels: Path, images: Mapping[str, Path]) -> dict[str, Path]:
    """Label images that lie inside the image folder are not images to learn from."""
    folder = labels.resolve()
    if kept := {
        name: path for name, path in images.items() if not path.parent.resolve().is_relative_to(folder)
    }:
        return kept
    raise TagSegError(f"{labels}: holds the images too. Keep the label images in a folder of their own.")


def _names_beside(labels: Path) -> dict[int, str]:
    if not (labels / CLASS_TABLE).is_file():
        raise TagSegError(
            "--labels needs --classes: a file that names the labels' values, one a line from 0."
        )
    return read_class_names(labels / CLASS_TABLE)


def _listed(table: Path, root: Path, images: Mapping[str, Path], skip: Skip) -> Tags:
    tags = read_tags(table, images)
    for line, name in tags.unmatched:
        problem = f"{name} is not among the images in {root}" if name else "names no image"
        skip(root / name, TagSegError(f"{table}, line {line}: {problem}. Correct the row, or remove it."))
    return tags


def _filed(images: Iterable[str], painted: LabelImages) -> Tags:
    """Beside label images, subfolders are tags only if they are classes: they may be patients or days."""
    tags = subfolder_tags(images)
    folders = {class_key(tag) for tags in tags.by_image.values() for tag in tags}
    if painted.by_image and not folders <= {BACKGROUND.name, *map(class_key, painted.names.values())}:
        log.info("The subfolders are not named after the classes, so they are not taken as tags.")
        return Tags({})
    return tags


def _numbered(names: Iterable[str]) -> dict[str, LabelClass]:
    by_key = {class_key(BACKGROUND.name): BACKGROUND}
    for name in names:
        by_key.setdefault(class_key(name), LabelClass(len(by_key), name, default_color(len(by_key))))
    return by_key
