"""The wand: a region that grows from a point, through whatever resembles it."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from tagseg.arrays import Flags, Floats, Rgb, unit
from tagseg.correction.selection import Point, Selection
from tagseg.features.colour import TO_YCBCR
from tagseg.images import resized

DEFAULT_REACH = 0.4

_WORKING_PIXELS = 640 * 480
_COLOUR_RANGE = 100.0
_COLOUR_SHARE = 0.15
_ROUNDS = 6


@dataclass(frozen=True, eq=False)
class Growth:
    """All that the wand can take from one point, so that changing its reach is one comparison."""

    needed: Floats
    """The reach, from 0 to 1, that takes each pixel in. At a scale that may be smaller than the picture's."""
    small: Rgb
    rgb: Rgb

    def preview(self, reach: float) -> Flags:
        return self.needed <= reach

    def select(self, reach: float = DEFAULT_REACH) -> Selection:
        from tagseg.segmentation.enlarge import enlarge

        taken = self.preview(reach)
        if self.small is not self.rgb:
            leads = np.ones(taken.shape, np.float32)
            taken = enlarge(taken.astype(np.uint16), leads, self.small, self.rgb) > 0
        return Selection.of(taken)


def grow(picture: NDArray[np.uint8], point: Point, features: Floats | None = None) -> Growth:
    """`features` are (rows, columns, width), of patches that tile the picture. Without them, colour decides.

    A pixel's unlikeness to the point is averaged among neighbours of its colour, which moves the steps in it
    onto edges. The reach that it needs is the greatest unlikeness on the easiest way there.
    """
    from skimage.morphology import reconstruction

    from tagseg.segmentation.affinity import diffuse

    small = rgb = np.ascontiguousarray(_as_rgb(picture))
    if (factor := math.sqrt(rgb.shape[0] * rgb.shape[1] / _WORKING_PIXELS)) > 1:
        size = (math.ceil(rgb.shape[1] / factor), math.ceil(rgb.shape[0] / factor))
        small = np.array(Image.fromarray(rgb).resize(size, Image.Resampling.BOX, reducing_gap=1))
    place = np.divide(point, rgb.shape[:2])
    row, column = seed = _cell(place, small.shape)
    colours = colour_planes(small)
    colour = np.median(colours[:, max(row - 1, 0) : row + 2, max(column - 1, 0) : column + 2], axis=(1, 2))
    unlike = np.tanh(np.linalg.norm(colours - colour[:, None, None], axis=0) / _COLOUR_RANGE)
    if features is not None:
        apart = resized(_unlike_patches(features, place), small.shape)
        unlike = _COLOUR_SHARE * unlike + (1 - _COLOUR_SHARE) * apart
    unlike = diffuse(unlike[None].astype(np.float32), colours, rounds=1 if features is None else _ROUNDS)[0]
    unlike = np.clip(unlike - unlike[seed], 0, 1)
    start = np.ones_like(unlike)
    start[seed] = 0
    return Growth(reconstruction(start, unlike, "erosion"), small, rgb)


def colour_planes(picture: NDArray[np.uint8]) -> Floats:
    """(3, H, W), in a space where distance is about how different two colours look."""
    return np.tensordot(TO_YCBCR, _as_rgb(picture).astype(np.float32), (1, 2))


def _unlike_patches(features: Floats, place: Floats) -> Floats:
    """From 0 for the patch at `place` to 1 for the least like it, as encoders differ in their range."""
    likeness = features @ unit(features[_cell(place, features.shape)])
    return np.asarray((1 - likeness) / max(1 - likeness.min(), 0.5), np.float32)


def _cell(place: Floats, shape: tuple[int, ...]) -> tuple[int, int]:
    row, column = np.clip(place * shape[:2], 0, np.subtract(shape[:2], 1)).astype(int).tolist()
    return row, column


def _as_rgb(picture: NDArray[np.uint8]) -> Rgb:
    return np.broadcast_to(np.atleast_3d(picture), (*picture.shape[:2], 3))
