"""How much of each class there is, per image, class and object."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from tagseg.arrays import Flags, Floats, Labels
from tagseg.classes import BACKGROUND, LabelClass
from tagseg.errors import TagSegError
from tagseg.files import replacing
from tagseg.formats.tables import as_csv
from tagseg.formats.writers.format import Result, Rows, table
from tagseg.images import read_image
from tagseg.images.scale import millimetres_per_pixel
from tagseg.tiles import TiledLabels, as_array

_HEADER = (
    "image,mask,level,class,object,count,pixels,share,size,unit,centre_0,centre_1,centre_2,mean_intensity"
)


@dataclass(frozen=True)
class Measurement:
    image: str
    accepted: bool
    class_name: str | None
    """None for all of the image's classes together."""
    number: int | None
    """Of an object within its class, from 1; None for the whole class."""
    count: int
    pixels: int
    share: float
    size: float | None
    """In `unit`, if the file gives a scale."""
    unit: str
    centre: tuple[float, ...]
    """In pixels along each axis. Empty if there is nothing."""
    intensity: float | None
    """The mean of the file's own values, over all channels but opacity."""

    @property
    def level(self) -> str:
        return "image" if self.class_name is None else "class" if self.number is None else "object"


def measure(
    path: Path, name: str, labels: Labels | TiledLabels, classes: Iterable[LabelClass], *, accepted: bool
) -> list[Measurement]:
    """The image's row, then each class that is there followed by its objects. Corners connect."""
    picture, mask = read_image(path), as_array(labels)
    if picture.shape != mask.shape:
        raise TagSegError(f"{path}: has changed size since its mask was made.")
    spacing, values = millimetres_per_pixel(path, picture), picture.pixels
    if values.ndim > mask.ndim:
        values = values[..., : values.shape[-1] - picture.has_alpha]
    unit, per_pixel = ("mm2", 1.0) if mask.ndim == 2 else ("ml", 0.001)

    def row(class_name: str | None, number: int | None, sums: Floats) -> Measurement:
        pixels, finite, light, *moments = sums.sum(axis=0).tolist()
        size = pixels * math.prod(spacing) * per_pixel if spacing else None
        centre = tuple(moment / pixels for moment in moments) if pixels else ()
        intensity = light / finite if finite else None
        counts = len(sums), int(pixels), pixels / mask.size
        return Measurement(
            name, accepted, class_name, number, *counts, size, unit if spacing else "", centre, intensity
        )

    rows, everything = [], np.zeros((0, 3 + mask.ndim))
    for label in classes:
        if label.id != BACKGROUND.id and (where := mask == label.id).any():
            sums = _sums(where, values)
            rows.append(row(label.name, None, sums))
            rows += [row(label.name, number, each[None]) for number, each in enumerate(sums, 1)]
            everything = np.vstack([everything, sums])
    return [row(None, None, everything), *rows]


def write_measurements(path: Path, measurements: Iterable[Measurement]) -> None:
    content = as_csv([_HEADER.split(","), *map(_cells, measurements)])
    with replacing(path) as file:
        file.write(content)


def _rows(result: Result) -> Rows:
    accepted = result.origin == "accepted"
    return map(_cells, measure(result.source, result.name, result.mask, result.classes, accepted=accepted))


def _cells(each: Measurement) -> list[object]:
    figures = (each.share, each.size, each.unit, *(*each.centre, None, None, None)[:3], each.intensity)
    rounded = [float(f"{figure:.7g}") if isinstance(figure, float) else figure for figure in figures]
    kind = "accepted" if each.accepted else "predicted"
    return [each.image, kind, each.level, each.class_name, each.number, each.count, each.pixels, *rounded]


def _sums(where: Flags, values: Floats) -> Floats:
    """Per object: its pixels, those with a finite value, the sum of the values, and of each coordinate."""
    from scipy import ndimage

    objects = ndimage.label(where, np.ones((3,) * where.ndim))[0][where] - 1
    light = values[where].reshape(len(objects), -1).mean(axis=1, dtype=np.float64)
    finite = np.isfinite(light)
    weights = (None, finite, np.where(finite, light, 0), *np.nonzero(where))
    return np.column_stack([np.bincount(objects, each) for each in weights])


MEASUREMENTS = table(
    "Measurements (CSV)",
    "measurements.csv",
    _HEADER.split(","),
    _rows,
    "it holds sizes and centres, but no shapes",
)
