"""Pictures as 8 x 8 patches, a tile at a time, so that working memory does not grow with the picture.

Channels are first turned into uncorrelated planes (brightness and colour differences), each treated as grey.
"""

from collections.abc import Callable, Iterator
from functools import cache
from itertools import product

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.fft import dct

from tagseg.arrays import Flags, Floats
from tagseg.images.picture import Picture, Pixels
from tagseg.progress import Progress, ticks
from tagseg.restoration.recipe import SIDE, SIZE

Box = tuple[slice, slice]
Vote = Callable[[Floats, Flags], tuple[Floats, Floats]]
"""From patches and their known pixels to estimates, and a weight for each."""

_TILE = 192
_STEP = 2


def light(picture: Picture) -> Pixels:
    """(H, W, C): a view of all but the alpha."""
    return picture.pixels[..., :-1] if picture.has_alpha else np.atleast_3d(picture.pixels)


def absent(picture: Picture, *, transparent: bool = True) -> Flags:
    """Where a value is NaN or infinite or, unless told otherwise, the picture is wholly transparent."""
    found = np.zeros(picture.shape, bool)
    if picture.pixels.dtype.kind == "f":
        for channel in np.moveaxis(light(picture), 2, 0):
            found |= ~np.isfinite(channel)
    if transparent and picture.has_alpha:
        found |= picture.pixels[..., -1] == 0
    return found


@cache
def cosines(count: int) -> Floats:
    """The orthonormal DCT, a wave to a row."""
    return np.asarray(dct(np.eye(count), norm="ortho", axis=0), np.float32)


def to_planes(pixels: Pixels) -> Floats:
    """From channels last to planes first. White noise keeps its level."""
    finite = np.nan_to_num(pixels.astype(np.float32), posinf=0, neginf=0)
    return np.tensordot(cosines(pixels.shape[-1]), finite, (1, -1))


def from_planes(planes: Floats, dtype: np.dtype[np.generic]) -> Pixels:
    values = np.tensordot(planes, cosines(len(planes)), (0, 0))
    if dtype.kind == "f":
        return values.astype(dtype)
    limits = np.iinfo(dtype.name)
    return np.asarray(np.rint(values, dtype=float).clip(limits.min, limits.max).astype(dtype))


def boxes(shape: tuple[int, ...]) -> list[Box]:
    spans = ([slice(at, min(at + _TILE, end)) for at in range(0, end, _TILE)] for end in shape[:2])
    return [(rows, columns) for rows, columns in product(*spans)]


def tiles(shape: tuple[int, ...], stage: str, progress: Progress) -> Iterator[Box]:
    """`boxes`, one after another."""
    every = boxes(shape)
    return (every[done] for done, _ in ticks(progress, stage, len(every)))


def around(box: Box, shape: tuple[int, ...], margin: int = SIDE) -> tuple[Pixels, ...]:
    """An index for `box`, rounded up to whole patches, and a margin. Past an edge the picture is mirrored."""
    axes = []
    for span, length in zip(box, shape, strict=False):
        turns = np.arange(span.start - margin, span.stop + -span.stop % SIDE + margin) % (2 * length)
        axes.append(np.minimum(turns, 2 * length - 1 - turns))
    return np.ix_(*axes)


def inside(planes: Floats, box: Box, margin: int = SIDE) -> Floats:
    """Undoes `around`."""
    height, width = (span.stop - span.start for span in box)
    return planes[:, margin : margin + height, margin : margin + width]


def patches_of(plane: Pixels, step: int) -> Pixels:
    return sliding_window_view(plane, (SIDE, SIDE))[::step, ::step].reshape(-1, SIZE)


def voted(plane: Floats, known: Flags, vote: Vote) -> Floats:
    """The weighted mean of the estimates of overlapping patches. A pixel with no vote stays as it is."""
    estimates, weights = vote(patches_of(plane, _STEP), patches_of(known, _STEP))
    rows, columns = ((length - SIDE) // _STEP + 1 for length in plane.shape)
    weights = weights.reshape(rows, columns)
    estimates = estimates.reshape(rows, columns, SIDE, SIDE)
    sums, totals = np.zeros_like(plane), np.zeros_like(plane)
    for down, across in product(range(SIDE), repeat=2):
        under = np.s_[down : down + rows * _STEP : _STEP, across : across + columns * _STEP : _STEP]
        sums[under] += weights * estimates[..., down, across]
        totals[under] += weights
    return np.asarray(np.divide(sums, totals, out=plane.copy(), where=totals > 0))


def sample(pixels: Pixels, missing: Flags, count: int) -> tuple[Floats, Flags]:
    """Up to `count` patches, the most complete of a random draw: (planes, patches, 64) and (patches, 64)."""
    rows, columns = (max(length - SIDE + 1, 0) for length in missing.shape)
    if not rows * columns:
        return np.zeros((pixels.shape[2], 0, SIZE), np.float32), np.zeros((0, SIZE), bool)
    drawn = np.random.default_rng(0).choice(rows * columns, min(4 * count, rows * columns), replace=False)
    holes = sliding_window_view(missing, (SIDE, SIDE))[np.divmod(drawn, columns)].reshape(-1, SIZE)
    best = np.argsort(holes.sum(axis=1), kind="stable")[:count]
    windows = sliding_window_view(pixels, (SIDE, SIDE), axis=(0, 1))[np.divmod(drawn[best], columns)]
    return to_planes(np.moveaxis(windows, 1, -1)).reshape(pixels.shape[2], -1, SIZE), ~holes[best]


def less_mean(patches: Floats) -> Floats:
    return np.asarray(patches - patches.mean(axis=-1, keepdims=True))
