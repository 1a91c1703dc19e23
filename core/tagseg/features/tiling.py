"""How many patches a picture gets, and how a large one is seen in overlapping views."""

import itertools
import math
from collections.abc import Callable, Iterable
from typing import Literal

import numpy as np

from tagseg.arrays import Floats, Rgb
from tagseg.errors import stop
from tagseg.parallel import each
from tagseg.progress import Progress, silent

Zoom = Literal["coarse", "fine", "finest"]

# The fewest patches, and the widest that one may be in the picture's own pixels.
_ZOOMS = {"coarse": (600, math.inf), "fine": (600, 28), "finest": (1200, 14)}
FINE_PATCH = {"coarse": 28, "fine": 28, "finest": 14}
"""In pixels, on a large picture, for a bank that doesn't record its own."""
VIEW_SIDE = 24
"""The patches along a square picture at coarse detail."""
_MOST_PATCHES = 160_000
_ONE_VIEW = 1300
_VIEW, OVERLAP = 28, 4


def grid_shape(shape: Iterable[int], zoom: Zoom) -> tuple[int, int]:
    height, width = shape
    fewest, widest = _ZOOMS[zoom]
    return shape_of((height, width), min(max(fewest, round(height * width / widest**2)), _MOST_PATCHES))


def shape_of(shape: Iterable[int], count: int) -> tuple[int, int]:
    """Rows and columns of about `count` patches, as near square as can be."""
    height, width = shape
    scale = math.sqrt(count / height / width)
    rows, columns = (min(max(1, round(side * scale)), count) for side in (height, width))
    return rows, columns


def patch_side(grids: Iterable[tuple[Iterable[int], int]]) -> float:
    """The median side of a patch, in pixels, from each picture's shape and its number of patches."""
    return float(np.median([math.sqrt(math.prod(map(int, shape)) / count) for shape, count in grids]))


def in_views(
    describe: Callable[[Rgb], tuple[Floats, ...]], rgb: Rgb, patch: int, progress: Progress = silent
) -> tuple[Floats, ...]:
    """`describe`'s grids for the whole picture. Views fade into each other, which leaves no seam."""
    rows, columns = rgb.shape[0] // patch, rgb.shape[1] // patch
    if rows * columns <= _ONE_VIEW:
        return describe(rgb)
    sums: list[Floats] = []
    cover = np.zeros((rows, columns, 1), np.float32)

    def look(spans: tuple[slice, slice]) -> tuple[Floats, ...]:
        return describe(rgb[tuple(slice(span.start * patch, span.stop * patch) for span in spans)])

    views = list(itertools.product(_spans(rows), _spans(columns)))
    for (down, across), parts in each(
        look, views, stage="Computing features", progress=progress, failed=stop
    ):
        sums = sums or [np.zeros((rows, columns, part.shape[2]), np.float32) for part in parts]
        weights = np.outer(fade(down), fade(across))[..., None]
        cover[down, across] += weights
        for total, part in zip(sums, parts, strict=True):
            total[down, across] += weights * part
    return tuple(np.divide(total, cover, out=total) for total in sums)


def _spans(length: int) -> list[slice]:
    count = max(1, math.ceil((length - OVERLAP) / (_VIEW - OVERLAP)))
    starts = np.linspace(0, length - OVERLAP, count + 1).round().astype(int)
    return [slice(start, following + OVERLAP) for start, following in itertools.pairwise(starts)]


def fade(span: slice) -> Floats:
    steps = np.arange(1, span.stop - span.start + 1, dtype=np.float32)
    return np.minimum(np.minimum(steps, steps[::-1]), OVERLAP + 1)
