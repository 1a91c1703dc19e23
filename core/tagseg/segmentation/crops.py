"""A large picture's example as examples of a few squares of it, at its real pixels."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import product
from statistics import median_low

import numpy as np

from tagseg.arrays import UNLABELLED, spaced
from tagseg.classes import BACKGROUND
from tagseg.features.tiling import FINE_PATCH, VIEW_SIDE
from tagseg.images import Crop
from tagseg.images.shapes import likely_shape
from tagseg.segmentation.examples import Example, PixelLabels, Ruling
from tagseg.tiles import TILE, TiledLabels

_SIDE, _MOST_SIDE = VIEW_SIDE * FINE_PATCH["fine"], 4096  # pixels
_SPREAD = 4  # a side
_MOST_PAINTED = 32  # for each class


def matching_side(ordinary: Sequence[Example]) -> int:
    """Of squares that are seen at the same scale as these pictures."""
    sides = [math.isqrt(math.prod(likely_shape(example.source))) for example in ordinary]
    return min(median_low(sides), _MOST_SIDE) if sides else _SIDE


def square_about(example: Example, shape: tuple[int, int], row: float, column: float) -> Example:
    """Centred on a place that is given in shares of the picture, as far as its edges allow."""
    side = min(_SIDE, *shape)
    top, left = (
        min(max(round(at * end - side / 2), 0), end - side)
        for at, end in zip((row, column), shape, strict=True)
    )
    return Example(example.path, crop=Crop(example.path, top, left, side, shape))


def sample_crops(example: Example, shape: tuple[int, int], side: int) -> list[Example]:
    """Squares from all over, those with rulings, and some of those where each class is painted."""
    side = min(side, *shape)
    counts = [-(-length // side) for length in shape]

    def at(row: float, column: float) -> Crop:
        top, left = (
            min(int(to // side) * side, end - side) for to, end in zip((row, column), shape, strict=True)
        )
        return Crop(example.path, top, left, side, shape)

    labels = example.labels.tiles(shape) if example.labels else TiledLabels(shape)
    steps = [[(2 * step + 1) * count // (2 * _SPREAD) * side for step in range(_SPREAD)] for count in counts]
    chosen = {at(*corner) for corner in product(*steps)}
    for class_id in labels.classes:
        places = [place for place in sorted(labels.tiles) if class_id in labels.tiles[place].classes]
        for _, row, column in places[spaced(len(places), _MOST_PAINTED)]:
            rows, columns = (labels.tiles[0, row, column].unpack() == class_id).nonzero()
            chosen |= {at(row * TILE + rows[end], column * TILE + columns[end]) for end in (0, -1)}
    ruled: dict[Crop, set[Ruling]] = {}
    for ruling in example.rulings:
        crop = at(ruling.row * shape[0], ruling.column * shape[1])
        down, across = crop.from_picture(ruling.row, ruling.column)
        ruled.setdefault(crop, set()).add(replace(ruling, row=down, column=across))
    return [
        replace(_cropped(example, labels, crop), rulings=frozenset(ruled.get(crop, ())))
        for crop in sorted(chosen | ruled.keys())
    ]


def _cropped(example: Example, labels: TiledLabels, crop: Crop) -> Example:
    """A tag says that the class is somewhere. Once it is painted, it is claimed only where it is painted."""
    own = labels.within(crop.box)
    shown = frozenset(np.unique(own.crop(crop.box)).tolist() if own.tiles else ()) - {UNLABELLED}
    tags = example.tags
    if tags != {BACKGROUND.id}:
        tags = tags and (tags - labels.classes | shown) - {BACKGROUND.id}
    pixels = PixelLabels(own.digest, partial(own.crop, crop.box)) if shown else None
    return Example(example.path, tags, pixels, crop=crop)
