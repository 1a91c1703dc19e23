"""What the descriptors share. A stack of planes is (channels, rows, columns), in single precision."""

from collections.abc import Sequence

import numpy as np
from PIL import Image

from tagseg.arrays import Floats, Rgb, unit

_EDGE_DISCOUNT = 0.35


def resized(rgb: Rgb, side: int) -> Rgb:
    """Scaled up or down to a longer side of `side`. A strip is stretched to a third of that."""
    height, width = (max(round(side * n / max(rgb.shape[:2])), side // 3) for n in rgb.shape[:2])
    return np.asarray(Image.fromarray(rgb).resize((width, height), Image.Resampling.BICUBIC))


def grey(rgb: Rgb, side: int) -> Floats:
    """The brightness of `resized`, from 0 to 1."""
    return np.asarray(Image.fromarray(resized(rgb, side)).convert("L"), np.float32) / 255


def hats(positions: Floats, count: int) -> Floats:
    """(count, ...): each position in 0..1, shared linearly between the nearest two of `count` bins."""
    at = np.clip(positions * count - 0.5, 0, count - 1).astype(np.float32)
    return np.asarray(np.maximum(1 - np.abs(np.subtract.outer(np.arange(count, dtype=at.dtype), at)), 0))


def midpoints(count: int) -> Floats:
    """Of `count` equal parts of 0..1."""
    return (np.arange(count, dtype=np.float32) + 0.5) / count


def blurred_at(planes: Floats, rows: Floats, columns: Floats, sigma: float) -> Floats:
    """A Gaussian blur, read on the grid `rows` x `columns`, with zeros beyond the border.

    As two matrix products, a wide blur costs no more than a narrow one.
    """

    def weights(centres: Floats, length: int) -> Floats:
        away = np.subtract.outer(centres, np.arange(length)).astype(np.float32) / np.float32(sigma)
        # Cut off, since the tails would be denormal numbers, which are slow.
        bell = np.exp(-0.5 * np.minimum(away**2, 25)) * (np.abs(away) < 4)
        return np.asarray(bell / np.float32(sigma * np.sqrt(2 * np.pi)))

    return weights(rows, planes.shape[-2]) @ planes @ weights(columns, planes.shape[-1]).T


def blurred(planes: Floats, sigma: float) -> Floats:
    rows, columns = (np.arange(n, dtype=np.float32) for n in planes.shape[-2:])
    return blurred_at(planes, rows, columns, sigma)


def gradients(brightness: Floats, directions: int) -> Floats:
    """The gradient's length, shared between the nearest two of `directions` planes round the circle."""
    down, across = np.gradient(brightness)
    turn = np.arctan2(down, across) * np.float32(directions / (2 * np.pi))
    away = np.abs(np.subtract.outer(np.arange(directions, dtype=np.float32), turn))
    nearness = np.maximum(1 - np.minimum(away, np.abs(directions - away)), 0)
    return np.asarray(nearness * np.sqrt(down**2 + across**2))


def pyramid(planes: Floats, grids: Sequence[int]) -> Floats:
    """Square roots of the planes' sums over the cells of each n x n grid, as one unit vector.

    Euclidean distance between two of these is the Hellinger distance between the histograms.
    """
    return unit(np.sqrt(np.concatenate([_cells(planes, n).ravel() for n in grids])))


def layout(planes: Floats, grids: Sequence[int], *, power: float = 0.5) -> Floats:
    """Like `pyramid`, but each cell tells only which planes stand out in it, and the middle counts more.

    Otherwise the amount of clutter, most of it round the subject, would swamp the distance.
    """
    levels = []
    for n in grids:
        roots = _cells(planes, n) ** power
        window = 1 - _EDGE_DISCOUNT * (2 * midpoints(n) - 1) ** 2
        levels.append(unit(roots - roots.mean(axis=2, keepdims=True)) * np.outer(window, window)[..., None])
    return unit(np.concatenate(levels, axis=None))


def _cells(planes: Floats, count: int) -> Floats:
    """(count, count, channels). A pixel is shared between cells, so a small shift changes little."""
    rows, columns = (hats(midpoints(n), count) for n in planes.shape[1:])
    return np.asarray(rows @ planes @ columns.T).transpose(1, 2, 0)
