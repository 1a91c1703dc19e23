"""Filling in: each patch is coded from its known pixels, and the code supplies the rest.

The middle of a hole wider than a patch comes from the same job on the picture at half its size.
"""

from functools import partial

import numpy as np
from scipy.ndimage import map_coordinates, maximum_filter

from tagseg.arrays import Flags, Floats
from tagseg.images.picture import Pixels
from tagseg.progress import Progress
from tagseg.restoration import patches
from tagseg.restoration.dictionaries import Dictionary
from tagseg.restoration.recipe import SIDE, SIZE
from tagseg.solvers.sensing import centred

_REACH = 2
"""How far from a known pixel the atoms are trusted."""
_MARGIN = SIDE + _REACH


def fill(pixels: Pixels, missing: Flags, dictionary: Dictionary, out: Pixels, progress: Progress) -> None:
    """Set the `missing` pixels of `out`. At least one pixel must be known."""
    coarse = None
    for box in patches.tiles(pixels.shape, "Filling in", progress):
        if not missing[box].any():
            continue
        index = patches.around(box, pixels.shape, _MARGIN)
        planes, known = patches.to_planes(pixels[index]), ~missing[index]
        deep = ~maximum_filter(known, 2 * _REACH + 1)
        if deep.any():
            if coarse is None:
                coarse, holes = _halved(pixels, missing, progress)
                fill(coarse, holes, dictionary, coarse, progress)
            planes[:, deep] = _enlarged(coarse, [np.broadcast_to(axis, deep.shape)[deep] for axis in index])
            known |= deep
        for plane in planes:
            estimate = patches.voted(plane, known, partial(_vote, dictionary))
            # An atom that is barely seen can overshoot.
            plane[~known] = estimate[~known].clip(plane[known].min(), plane[known].max())
        restored = patches.from_planes(patches.inside(planes, box, _MARGIN), pixels.dtype)
        np.copyto(out[box], restored, where=missing[box][..., None])


def completed(planes: Floats, known: Flags) -> Floats:
    """Patches to learn from: each missing pixel is a mean of the known ones near it."""
    places = np.indices((SIDE, SIDE)).reshape(2, -1)
    nearness = (1 + ((places[:, None] - places[..., None]) ** 2).sum(axis=0, dtype=np.float32)) ** -3
    usable = known.mean(axis=1) >= 1 / 4
    planes, known = planes[:, usable], known[usable]
    return np.where(known, planes, (planes * known) @ nearness / (known @ nearness))


def _vote(dictionary: Dictionary, damaged: Floats, known: Flags) -> tuple[Floats, Floats]:
    counts = known.sum(axis=1, dtype=np.float32)
    rows = np.flatnonzero((counts > 0) & (counts < SIZE))
    estimates, weights = np.zeros_like(damaged), np.zeros_like(counts)
    seen = known[rows]
    shapes = dictionary.recover(centred(damaged[rows], seen), known=seen)
    means = ((damaged[rows] - shapes) * seen).sum(axis=1) / counts[rows]
    estimates[rows], weights[rows] = shapes + means[:, None], counts[rows] ** 2
    return estimates, weights


def _halved(pixels: Pixels, missing: Flags, progress: Progress) -> tuple[Floats, Flags]:
    """The mean of the known pixels in each 2 x 2 block, and the blocks that have none."""
    height, width = ((length + 1) // 2 for length in missing.shape)
    half, holes = np.empty((height, width, pixels.shape[2]), np.float32), np.empty((height, width), bool)
    for box in patches.tiles(holes.shape, "Filling in", progress):
        rows, columns = (np.arange(2 * span.start, 2 * span.stop) for span in box)
        index = np.ix_(rows.clip(max=len(missing) - 1), columns.clip(max=missing.shape[1] - 1))
        known, blocks = ~missing[index][..., None], (len(rows) // 2, 2, len(columns) // 2, 2, -1)
        sums = np.where(known, pixels[index], 0).reshape(blocks).sum(axis=(1, 3), dtype=np.float32)
        counts = known.reshape(blocks).sum(axis=(1, 3))
        half[box], holes[box] = sums / np.maximum(counts, 1), counts[..., 0] == 0
    return half, holes


def _enlarged(coarse: Floats, places: list[Pixels]) -> Floats:
    """(planes, places): the half-size picture at some rows and columns of the whole one."""
    halves = (np.array(places) - 0.5) / 2
    channels = [map_coordinates(each, halves, order=1, mode="nearest") for each in np.moveaxis(coarse, 2, 0)]
    return patches.to_planes(np.stack(channels, axis=-1))
