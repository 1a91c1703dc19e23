"""A mask as separate objects, and an object as outlines or runs."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from tagseg.arrays import Flags, Indices
from tagseg.classes import LabelClass
from tagseg.formats.writers.format import Result


@dataclass(frozen=True, eq=False)
class Object:
    label: LabelClass
    top: int
    left: int
    pixels: Flags
    """Cropped to its bounding box."""

    def rings(self) -> list[Indices]:
        """Closed (x, y) paths along the pixels' edges: the outer one, then those of the holes."""
        from skimage.measure import find_contours

        rings = []
        for midpoints in find_contours(np.pad(self.pixels, 1), 0.5, fully_connected="high"):
            # The contour joins the middles of pixels' edges. Each slanted step cuts off one corner.
            before, after = midpoints[:-1], midpoints[1:]
            corners = np.where(before % 1 > 0, before, after)[(before != after).all(axis=1)]
            ring = (corners[:, ::-1] - 0.5).astype(np.intp) + np.array([self.left, self.top])
            rings.append(np.vstack([ring, ring[:1]]))
        return sorted(rings, key=lambda ring: ring[:, 1].min())


def objects_of(result: Result, *, corners_connect: bool = True) -> Iterator[Object]:
    from scipy import ndimage

    present = set(np.flatnonzero(np.bincount(result.mask.ravel())).tolist())
    for label in result.classes[1:]:
        if label.id in present:
            numbers, _ = ndimage.label(result.mask == label.id, np.ones((3, 3)) if corners_connect else None)
            for number, box in enumerate(ndimage.find_objects(numbers), 1):
                yield Object(label, box[0].start, box[1].start, numbers[box] == number)


def run_lengths(places: Indices, size: int) -> list[int]:
    """Of `size` values that are 1 at the sorted `places`: alternate runs, starting with one of zeros."""
    breaks = np.flatnonzero(np.diff(places) > 1)
    starts, stops = places[np.r_[0, breaks + 1]], places[np.r_[breaks, -1]] + 1
    runs: list[int] = np.diff(np.r_[0, np.column_stack([starts, stops]).ravel(), size]).tolist()
    return runs if runs[-1] else runs[:-1]
