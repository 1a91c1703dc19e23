"""Geometric blur (Berg and Malik, 2001): edges round a point, blurred more the farther out they lie."""

import functools

import numpy as np
from scipy import fft

from tagseg.arrays import Floats, Indices, Rgb
from tagseg.features.descriptors.planes import blurred, blurred_at, grey
from tagseg.features.descriptors.vocabulary import Vocabulary

SIDE = 300
"""Lengths here are in pixels of the picture scaled to this longer side."""
PATCHES = {"small-blur": (200, 42), "large-blur": (200, 70), "colour-patches": (50, 8)}
"""How many patches each set has, and their radius."""

_RINGS = ((0, 1), (0.08, 8), (0.16, 8), (0.32, 10), (0.64, 12), (1, 12))
"""A share of the patch's radius, and the number of points on that ring."""
_ACROSS = ((1, 0), (1, 1), (0, 1), (1, -1))
"""The step across each channel's edges, as (row, column)."""
_REACH, _BORDER, _APART = 15, 3, 5
_WORD_RADIUS, _WORD_STEP = 32, 6


def small_patches(rgb: Rgb) -> Floats:
    return _patches(rgb, *PATCHES["small-blur"])


def large_patches(rgb: Rgb) -> Floats:
    return _patches(rgb, *PATCHES["large-blur"])


def patch_places(rgb: Rgb, name: str) -> Floats:
    """(patches, 3) for the set `name`: row and column as shares of the sides, radius of the longer one.

    Give it the picture that was described, `read_thumbnail(path, table.SIDE)`: another size has other edges.
    """
    count, radius = PATCHES[name]
    channels = edge_channels(rgb)
    shares = (centres(channels, count) + 0.5) / channels.shape[1:]
    return np.column_stack([shares, np.full(count, radius / SIDE)]).astype(np.float32)


def edge_channels(rgb: Rgb) -> Floats:
    """(4, rows, columns): thin edges at 0, 45, 90 and 135 degrees."""
    brightness = grey(rgb, SIDE)
    height, width = brightness.shape
    padded = np.pad(brightness - brightness[0, 0], _REACH, mode="edge")
    shape = tuple(-(-n // 48) * 48 for n in padded.shape)  # few shapes, and quick to transform
    responses = fft.irfft2(fft.rfft2(padded, shape) * _filters(shape), shape)
    channels = blurred(np.abs(responses[:, 2 * _REACH :, 2 * _REACH :][:, :height, :width]), 2)
    thin = np.zeros_like(channels)
    inner = np.s_[_BORDER:-_BORDER, _BORDER:-_BORDER]
    for channel, ridge, step in zip(channels, thin, _ACROSS, strict=True):
        beside = np.maximum(np.roll(channel, step, (0, 1)), np.roll(channel, np.negative(step), (0, 1)))
        ridge[inner] = (channel * (channel >= beside))[inner]
    return thin


@functools.lru_cache(8)
def _filters(shape: tuple[int, ...]) -> Floats:
    """The spectra of odd Gaussian derivatives, three times as long as they are wide."""
    rows, columns = np.mgrid[-_REACH : _REACH + 1, -_REACH : _REACH + 1]
    filters = []
    for down, right in _ACROSS / np.linalg.norm(_ACROSS, axis=1, keepdims=True):
        across, along = rows * down + columns * right, rows * right - columns * down
        odd = across * np.exp(-0.5 * ((across / (4 / 3)) ** 2 + (along / 4) ** 2))
        filters.append(odd / np.abs(odd).sum())
    return np.asarray(fft.rfft2(np.array(filters, np.float32), shape))


def centres(channels: Floats, count: int) -> Indices:
    """(count, 2) rows and columns, drawn at random and kept apart. A smaller count gives the first of them.

    Strong edges come first, then faint ones, and any pixel once those run out.
    """
    strength = channels.max(axis=0)
    rng = np.random.RandomState(0)
    near = np.hypot(*np.ogrid[-_APART : _APART + 1, -_APART : _APART + 1]) < _APART
    taken = np.pad(np.zeros(strength.shape, bool), _APART)
    chosen: list[tuple[int, int]] = []
    for share in (0.1, 0.01, -1):
        for pixel in rng.permutation(np.flatnonzero(strength > share * (strength.max() + 1e-4))):
            row, column = divmod(int(pixel), strength.shape[1])
            if not taken[row + _APART, column + _APART]:
                taken[row : row + len(near), column : column + len(near)] |= near
                chosen.append((row, column))
                if len(chosen) == count:
                    return np.array(chosen)
    raise ValueError(f"There is no room for {count} patches.")


def sample(channels: Floats, points: Indices, radius: float) -> Floats:
    """(points, 204): every channel at 51 places round each point, scaled to unit length."""
    shape = np.array(channels.shape[1:])
    rings = []
    for share, count in _RINGS:
        distance = share * radius
        sigma = 0.5 * distance + 1
        step = max(1, int(sigma / 3))  # a wide blur need not be read at every pixel
        rows, columns = (np.arange(0, n + step, step, dtype=np.float32) for n in shape)
        smooth = blurred_at(channels, rows, columns, sigma)
        angles = 2 * np.pi * np.arange(count) / count
        places = points[:, None] + distance * np.column_stack([np.sin(angles), np.cos(angles)])
        inside = ((places > -0.5) & (places < shape - 0.5)).all(axis=2)
        row, column = (np.rint(places / step).astype(int) * inside[..., None]).transpose(2, 0, 1)
        rings.append(smooth[:, row, column] * inside * (distance**0.5 or 1))
    values = np.concatenate(rings, axis=2).transpose(1, 0, 2).reshape(len(points), -1)
    lengths = np.linalg.norm(values, axis=1, keepdims=True)
    return np.asarray(values / np.where(lengths < 0.001, 1, lengths))


def _patches(rgb: Rgb, count: int, radius: float) -> Floats:
    channels = edge_channels(rgb)
    return sample(channels, centres(channels, count), radius)


def dense(rgb: Rgb) -> Floats:
    """(rows, columns, 204): patches on a grid."""
    channels = edge_channels(rgb)
    grid = np.mgrid[tuple(slice(_WORD_STEP // 2, n, _WORD_STEP) for n in channels.shape[1:])]
    return sample(channels, grid.reshape(2, -1).T, _WORD_RADIUS).reshape(*grid.shape[1:], -1)


words = Vocabulary("blur", dense).histogram
