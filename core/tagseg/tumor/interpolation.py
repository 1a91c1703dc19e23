"""Fills the slices between corrected ones, by blending signed distances (Raya and Udupa, 1990)."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from tagseg.arrays import UNLABELLED, Flags, Floats, Labels
from tagseg.classes import BACKGROUND

_RIM = 3
"""Voxels of background round each filled slice. Strokes of tumor alone would push the outline outwards."""


def labelled_slices(labels: Labels, axis: int) -> list[int]:
    others = tuple(each for each in range(labels.ndim) if each != axis)
    return [int(index) for index in np.flatnonzero((labels != UNLABELLED).any(others))]


def interpolate(mask: Labels, keys: Sequence[int], axis: int, spacing: Sequence[float]) -> Labels:
    """The strokes that make `mask` pass smoothly from each slice in `keys` to the next.

    All else is `UNLABELLED`, as is any separate object that lies wholly between two of those slices.
    """
    from scipy import ndimage

    strokes = np.full(mask.shape, UNLABELLED, np.uint16)
    old, new = np.moveaxis(mask, axis, 0), np.moveaxis(strokes, axis, 0)
    in_plane = [step for each, step in enumerate(spacing) if each != axis]
    for first, last in pairwise(sorted(keys)):
        if last - first > 1:
            blended = _blend(old[first], old[last], last - first, in_plane)
            wanted = blended != BACKGROUND.id
            objects, _ = ndimage.label(wanted | (old[first : last + 1] != BACKGROUND.id))
            touched = np.isin(objects, np.unique(objects[wanted]))
            near = ndimage.binary_dilation(touched, np.ones((1, 3, 3), bool), _RIM)
            touched |= near & (objects == 0)
            np.copyto(new[first + 1 : last], blended[1:-1], where=touched[1:-1])
    return strokes


def _blend(first: Labels, last: Labels, steps: int, spacing: Sequence[float]) -> Labels:
    """Both ends and the slices between. The outline is blended whole, so that no gap opens between parts."""
    blended = np.zeros((steps + 1, *first.shape), np.uint16)
    ids = np.setdiff1d(np.union1d(first, last), [BACKGROUND.id])
    if not ids.size:
        return blended
    regions = [(first != BACKGROUND.id, last != BACKGROUND.id), *((first == i, last == i) for i in ids)]
    start, end = np.stack([_depths(*pair, spacing) for pair in regions], axis=1)
    for step in range(steps + 1):
        depths = start + (end - start) * (step / steps)
        blended[step] = np.where(depths[0] > 0, ids[depths[1:].argmax(axis=0)], BACKGROUND.id)
    return blended


def _depths(first: Flags, last: Flags, spacing: Sequence[float]) -> Floats:
    """How far inside each region every pixel is. A region with no counterpart tapers to nothing."""
    from scipy.ndimage import distance_transform_edt as distance

    def depth(region: Flags, other: Flags) -> Floats:
        if not region.any():
            inside = depth(other, region)
            return np.asarray(inside - inside.max())
        framed = np.pad(region, 1)
        return np.asarray(distance(framed, spacing) - distance(~framed, spacing))[1:-1, 1:-1]

    return np.stack([depth(first, last), depth(last, first)])
