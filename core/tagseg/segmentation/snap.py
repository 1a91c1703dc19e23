"""From scores per patch to labels per pixel, with boundaries on the picture's edges."""

import itertools
from collections.abc import Iterator

import numpy as np
from PIL import Image

from tagseg.arrays import Floats, Indices, Labels, Rgb
from tagseg.features.colour import TO_YCBCR
from tagseg.images import resized
from tagseg.progress import Progress, silent
from tagseg.segmentation.affinity import diffuse
from tagseg.segmentation.enlarge import enlarge
from tagseg.solvers.softmax import softmax

_PATCH_PIXELS = 14
"""A picture with larger patches is snapped at this scale, then enlarged."""
_CONTENDER = 0.15
_BLOCK, _MARGIN = 448, 64
_CELL = 8


def snap(logits: Floats, ids: Labels, rgb: Rgb, progress: Progress = silent) -> tuple[Labels, Floats]:
    """Each pixel's class, one of `ids`, and its probability, from `logits` (rows, columns, classes).

    The probabilities are at the working scale, which may be smaller than the picture's.
    """
    small = _at_working_scale(logits, rgb)
    winners = np.empty(small.shape[:2], np.uint16)
    chances, leads = np.empty((2, *small.shape[:2]), np.float32)
    for place, contenders, maps in _snapped(logits, small, progress):
        best = maps.max(axis=0)
        runner_up = np.where(maps < best, maps, 0).max(axis=0)
        winners[place] = ids[contenders][maps.argmax(axis=0)]
        chances[place], leads[place] = best, best - runner_up
    return winners if small is rgb else enlarge(winners, leads, small, rgb), chances


def snapped_chances(logits: Floats, rgb: Rgb) -> Floats:
    """(classes, height, width): the maps that `snap` picks its winners from, at the working scale."""
    small = _at_working_scale(logits, rgb)
    chances = np.array([resized(plane, small.shape) for plane in softmax(logits).transpose(2, 0, 1)])
    for place, contenders, maps in _snapped(logits, small, silent):
        chances[contenders, *place] = maps
    return chances


def _at_working_scale(logits: Floats, rgb: Rgb) -> Rgb:
    size = (logits.shape[1] * _PATCH_PIXELS, logits.shape[0] * _PATCH_PIXELS)
    if size[0] * size[1] >= rgb.shape[0] * rgb.shape[1]:
        return rgb
    step = max(1, len(rgb) // size[1] // 3)  # three rows to a pixel are plenty
    return np.asarray(
        Image.fromarray(rgb[step // 2 :: step]).resize(size, Image.Resampling.BOX, reducing_gap=1)
    )


def _snapped(
    logits: Floats, rgb: Rgb, progress: Progress
) -> Iterator[tuple[tuple[slice, slice], Indices, Floats]]:
    """Block by block: where it lies, the classes that could win there, and their maps."""
    height, width = rgb.shape[:2]
    planes = np.ascontiguousarray(np.log(softmax(logits) + 1e-9).transpose(2, 0, 1))
    for (rows, kept_rows), (columns, kept_columns) in itertools.product(_blocks(height), _blocks(width)):
        progress("Segmenting", rows.start, height)
        across, down = logits.shape[1] / width, logits.shape[0] / height
        box = (columns.start * across, rows.start * down, columns.stop * across, rows.stop * down)
        contenders, maps = _snap_block(planes, box, rgb[rows, columns])
        maps = maps[:, kept_rows, kept_columns]
        top, left = rows.start + (kept_rows.start or 0), columns.start + (kept_columns.start or 0)
        yield (slice(top, top + maps.shape[1]), slice(left, left + maps.shape[2])), contenders, maps


def _blocks(length: int) -> list[tuple[slice, slice]]:
    """Overlapping stretches, each with the part of it to keep. The margins are wider than any influence."""
    if length <= _BLOCK + 2 * _MARGIN:
        return [(slice(0, length), slice(None))]
    starts = [(start, min(start, _MARGIN)) for start in range(0, length, _BLOCK)]
    return [
        (slice(start - before, min(start + _BLOCK + _MARGIN, length)), slice(before, before + _BLOCK))
        for start, before in starts
    ]


def _snap_block(planes: Floats, box: tuple[float, float, float, float], rgb: Rgb) -> tuple[Indices, Floats]:
    """The classes that could win within `box` of the log probabilities, and their maps over `rgb`."""
    from scipy.ndimage import gaussian_filter

    left, top, right, bottom = box = (*box[:2], min(box[2], planes.shape[2]), min(box[3], planes.shape[1]))
    within = planes[:, int(top) : int(bottom) + 1, int(left) : int(right) + 1]
    contenders = np.flatnonzero(
        ((within > np.log(_CONTENDER)) | (within == within.max(axis=0))).any(axis=(1, 2))
    )
    size = (rgb.shape[1], rgb.shape[0])
    prior = np.array(
        [Image.fromarray(planes[k]).resize(size, Image.Resampling.BICUBIC, box) for k in contenders]
    )
    if len(contenders) == 1:
        return contenders, np.minimum(np.exp(prior), 1)
    colours = np.tensordot(TO_YCBCR, rgb.astype(np.float32), (1, 2))
    smooth = gaussian_filter(colours, (0, 0.8, 0.8), truncate=2.5)
    maps = softmax(prior, axis=0)
    for _ in range(2):
        maps = softmax(prior - 0.7 * _misfits(maps, smooth), axis=0)
    maps = gaussian_filter(diffuse(maps, colours, rounds=6), (0, 1.5, 1.5), truncate=2.5)
    # The classes left out keep their share, so that the confidence doesn't claim it.
    return contenders, maps * np.minimum(np.exp(prior).sum(axis=0), 1) ** 0.5


def _misfits(maps: Floats, colours: Floats) -> Floats:
    """How far each pixel's colour is from each class's mean colour nearby, in units of the local spread.

    This is what thins a scratch to its true width: it is brighter than the steel beside it.
    """
    from scipy.ndimage import gaussian_filter

    def nearby(planes: Floats) -> Floats:
        cells = np.array([Image.fromarray(plane).reduce(_CELL) for plane in planes])
        return np.asarray(gaussian_filter(cells, (0, 1.1, 1.1), mode="nearest"))

    shape = maps.shape[1:]
    masses, overall = nearby(maps)[:, None], nearby(colours)
    means = (np.array([nearby(share * colours) for share in maps]) + 0.003 * overall) / (masses + 0.003)
    spread = nearby((colours**2).sum(axis=0)[None])[0] - (masses * means**2).sum(axis=(0, 1))
    distances = np.zeros_like(maps)
    for distance, mean in zip(distances, means, strict=True):
        for channel, level in zip(colours, mean, strict=True):
            distance += (channel - resized(level, shape)) ** 2
    distances -= distances.min(axis=0)
    return np.asarray(np.minimum(distances / resized(np.maximum(spread, 0) + 36, shape), 3))
