"""Folders of label images: whole masks and sparse strokes alike."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from tagseg.arrays import UNLABELLED, Labels
from tagseg.classes import BACKGROUND
from tagseg.errors import Skip, TagSegError, stop
from tagseg.formats.names import ImageNames, without_extension
from tagseg.images import find_images, read_image, relative_name
from tagseg.progress import Progress, silent

_WHITE = 255


@dataclass(frozen=True)
class LabelImages:
    by_image: dict[str, Path]
    """The label file of each image that has a sound one."""
    names: dict[int, str]
    """The class that each value stands for. Any other value is unlabelled."""
    reading: str
    """A sentence for the user on how 255 was understood."""


def read_label_images(
    folder: Path,
    images: Mapping[str, Path],
    names: Mapping[int, str],
    *,
    progress: Progress = silent,
    skip: Skip = stop,
) -> LabelImages:
    """Match the label images in `folder` to `images` by relative path less extension, and check each."""
    known = ImageNames(images)
    matches = {
        path: known.matching(without_extension(relative_name(path, folder)))
        for path in find_images(folder, masks=True)
    }
    if not any(matches.values()):
        raise TagSegError(
            f"{folder}: holds no label image that is named after one of the images. "
            "The labels of a/x.jpg belong in a/x.png."
        )
    by_image: dict[str, Path] = {}
    values: set[int] = set()
    for done, (path, found) in enumerate(matches.items()):
        progress("Checking labels", done, len(matches))
        try:
            if len(found) != 1:
                raise TagSegError(
                    f"{path}: matches {' and '.join(found) or 'no image'}. Name it after one image, "
                    "as x.png or x.jpg.png."
                )
            if found[0] in by_image:
                raise TagSegError(f"{path}: {by_image[found[0]].name} labels the same image. Remove one.")
            values |= _checked_values(path, images[found[0]], names)
            by_image[found[0]] = path
        except TagSegError as error:
            skip(path, error)
    progress("Checking labels", len(matches), len(matches))

    if _WHITE in names:
        return LabelImages(by_image, dict(names), f"In the labels, 255 is {names[_WHITE]}.")
    if values != {0, _WHITE}:
        return LabelImages(by_image, dict(names), "In the labels, 255 is unlabelled.")
    if len(names) > 2 or list(names.values()) == [BACKGROUND.name]:
        raise TagSegError(
            f"{folder}: the labels hold only 0 and 255, which is one class on background, but not which "
            "class. Give a classes file that names that class alone."
        )
    off, on = [BACKGROUND.name, *(names[value] for value in sorted(names))][-2:]
    reading = f"The labels hold only 0 and 255, so 255 is {on} and 0 is {off}."
    return LabelImages(by_image, {0: off, _WHITE: on}, reading)


def load_labels(path: Path, ids: Mapping[int, int]) -> Labels:
    """A label image with its values turned into class ids."""
    table = np.full(UNLABELLED + 1, UNLABELLED, np.uint16)
    table[list(ids)] = list(ids.values())
    return table[_values(path)]


def _checked_values(path: Path, image: Path, names: Mapping[int, str]) -> set[int]:
    labels, (height, width) = _values(path), read_image(image).pixels.shape[:2]
    if labels.shape != (height, width):
        raise TagSegError(
            f"{path}: is {labels.shape[1]} x {labels.shape[0]} pixels, but {image.name} is "
            f"{width} x {height} when upright. Save the labels at the image's size."
        )
    values = {int(value) for value in np.flatnonzero(np.bincount(labels.ravel()))}
    if unnamed := sorted(values - {*names, _WHITE, UNLABELLED}):
        listed = ", ".join(map(str, unnamed[:5])) + (" and more" if len(unnamed) > 5 else "")
        raise TagSegError(
            f"{path}: holds {listed}, which the classes file doesn't name. "
            "Add the names, or save the labels without smoothing or JPEG compression."
        )
    return values


def _values(path: Path) -> Labels:
    picture = read_image(path, indices=True)
    pixels = np.atleast_3d(picture.pixels)
    colors = pixels[..., :-1] if picture.has_alpha else pixels
    with np.errstate(invalid="ignore"):
        values = colors[..., 0].astype(np.uint16)
    if (colors != values[..., None]).any():
        raise TagSegError(
            f"{path}: holds colours or fractions, not class numbers. Save it as a grey or indexed PNG."
        )
    if picture.has_alpha:
        values[pixels[..., -1] == 0] = UNLABELLED  # strokes painted on a clear layer
    return values
