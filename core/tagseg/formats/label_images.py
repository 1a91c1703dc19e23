"""Folders of label images: whole masks and sparse strokes alike."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from tagseg.arrays import UNLABELLED, Labels
from tagseg.classes import BACKGROUND
from tagseg.errors import Skip, TagSegError, stop
from tagseg.formats.names import ImageNames, without_extension
from tagseg.formats.volumes import on_grid
from tagseg.images import NIFTI_SUFFIXES, Picture, find_images, read_geometry, read_image, relative_name
from tagseg.progress import Progress, silent

_WHITE = 255
_VOID = 0xE0E0C0
"""The colour that Pascal VOC gives to unlabelled pixels."""


@dataclass(frozen=True)
class LabelImages:
    by_image: dict[str, Path]
    """The label file of each image that has a sound one."""
    names: dict[int, str]
    """The class that each value stands for. Any other value is unlabelled."""
    reading: str
    """A sentence for the user on how 255 was understood."""
    colors: Mapping[int, int] = field(default_factory=dict)
    """The value that each 0xRRGGBB stands for."""

    def load(self, name: str, ids: Mapping[int, int], image: Path) -> Labels:
        return load_labels(self.by_image[name], ids, image, self.colors)


def mask_folder_in(folder: Path) -> Path:
    """A Pascal VOC or CVAT export keeps its class masks in a subfolder."""
    return inner if (inner := folder / "SegmentationClass").is_dir() else folder


def read_label_images(
    folder: Path,
    images: Mapping[str, Path],
    names: Mapping[int, str],
    *,
    colors: Mapping[int, int] = {},
    progress: Progress = silent,
    skip: Skip = stop,
) -> LabelImages:
    """Match the label images in `folder` to `images` by relative path less extension, and check each."""
    known = ImageNames(images)

    def owners(name: str) -> list[str]:
        found = known.matching(without_extension(name))
        return [name] if name in found and name.lower().endswith(NIFTI_SUFFIXES) else found

    matches = {path: owners(relative_name(path, folder)) for path in find_images(folder, masks=True)}
    if not any(matches.values()):
        raise TagSegError(
            f"{folder}: holds no label image that is named after one of the images. "
            "The labels of a/x.jpg belong in a/x.png, and those of a/x.nii.gz in a/x.nii.gz."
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
            values |= _checked_values(path, images[found[0]], names, colors)
            by_image[found[0]] = path
        except TagSegError as error:
            skip(path, error)
    progress("Checking labels", len(matches), len(matches))

    if _WHITE in names:
        return LabelImages(by_image, dict(names), f"In the labels, 255 is {names[_WHITE]}.", colors)
    if values != {0, _WHITE}:
        return LabelImages(by_image, dict(names), "In the labels, 255 is unlabelled.", colors)
    if len(names) > 2 or list(names.values()) == [BACKGROUND.name]:
        raise TagSegError(
            f"{folder}: the labels hold only 0 and 255, which is one class on background, but not which "
            "class. Give a classes file that names that class alone."
        )
    off, on = [BACKGROUND.name, *(names[value] for value in sorted(names))][-2:]
    reading = f"The labels hold only 0 and 255, so 255 is {on} and 0 is {off}."
    return LabelImages(by_image, {0: off, _WHITE: on}, reading, colors)


def load_labels(
    path: Path, ids: Mapping[int, int], image: Path | None = None, colors: Mapping[int, int] = {}
) -> Labels:
    """A label image with its values turned into class ids. A volume is turned to lie as `image` does."""
    table = np.full(UNLABELLED + 1, UNLABELLED, np.uint16)
    table[list(ids)] = list(ids.values())
    return table[_values(path, image, colors)]


def _checked_values(path: Path, image: Path, names: Mapping[int, str], colors: Mapping[int, int]) -> set[int]:
    labels = _values(path, image, colors)
    shape = (read_geometry(image) or read_image(image)).shape
    if labels.shape != shape:
        unit, upright = "pixels" if labels.ndim == 2 else "voxels", " when upright" * (len(shape) == 2)
        raise TagSegError(
            f"{path}: is {_size(labels.shape)} {unit}, but {image.name} is {_size(shape)}{upright}. "
            "Save the labels at the image's size."
        )
    values = {int(value) for value in np.flatnonzero(np.bincount(labels.ravel()))}
    if unnamed := sorted(values - {*names, _WHITE, UNLABELLED}):
        listed = ", ".join(map(str, unnamed[:5])) + (" and more" if len(unnamed) > 5 else "")
        raise TagSegError(
            f"{path}: holds {listed}, which the classes file doesn't name. "
            "Add the names, or save the labels without smoothing or JPEG compression."
        )
    return values


def _size(shape: tuple[int, ...]) -> str:
    return " x ".join(map(str, shape[::-1] if len(shape) == 2 else shape))


def _values(path: Path, image: Path | None, colors: Mapping[int, int]) -> Labels:
    picture = read_image(path, indices=True)
    if colors and not picture.geometry and (named := _by_color(path, picture, colors)) is not None:
        return named
    values = _whole_numbers(path, picture)
    if not (picture.geometry and image and (grid := read_geometry(image))):
        return values
    if (turned := on_grid(values, picture.geometry, grid)) is not None:
        return np.ascontiguousarray(turned)
    if sorted(values.shape) != sorted(grid.shape):
        return values  # its size is the plainer fault
    raise TagSegError(
        f"{path}: does not lie on the grid of {image.name}: its origin, spacing or directions differ. "
        "Save the labels with the image's header, or resample them to it."
    )


def _by_color(path: Path, stored: Picture, colors: Mapping[int, int]) -> Labels | None:
    """None if the stored numbers are the values. Colours come first: optimisers renumber a palette."""
    is_indexed = stored.pixels.ndim == 2
    shown = read_image(path) if is_indexed else stored
    if (
        shown.pixels.dtype != np.uint8
        or shown.pixels.ndim != 3
        or shown.pixels.shape[2] - shown.has_alpha != 3
    ):
        return None
    red, green, blue = (shown.pixels[..., channel].astype(np.int32) for channel in range(3))
    codes = red << 16 | green << 8 | blue
    if shown.has_alpha and not is_indexed:
        codes[shown.pixels[..., 3] == 0] = -1
    known = {-1: UNLABELLED, _VOID: UNLABELLED, **colors}
    present = np.unique(codes)
    unnamed = [code for code in present.tolist() if code not in known]
    if is_indexed:
        indices = np.unique(stored.pixels)
        if unnamed or len(indices) != len(present) or _WHITE in indices:
            return None
    elif unnamed:
        if ((red == green) & (green == blue)).all():
            return None
        raise TagSegError(
            f"{path}: holds the colour #{unnamed[0]:06x}, which the classes file gives to no one class. "
            "Add it, or save the labels without smoothing or JPEG compression."
        )
    return np.array([known[code] for code in present.tolist()], np.uint16)[np.searchsorted(present, codes)]


def _whole_numbers(path: Path, picture: Picture) -> Labels:
    pixels = picture.pixels.reshape(*picture.shape, -1)
    colors = pixels[..., :-1] if picture.has_alpha else pixels
    with np.errstate(invalid="ignore"):
        values = colors[..., 0].astype(np.uint16)
    if (colors != values[..., None]).any():
        raise TagSegError(
            f"{path}: holds colours or fractions, not class numbers. "
            "Name the colours in a labelmap or an id,name,color table, or save it as whole numbers."
        )
    if picture.has_alpha:
        values[pixels[..., -1] == 0] = UNLABELLED  # strokes painted on a clear layer
    return values
