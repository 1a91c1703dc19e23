"""What a patch looks like up close: its colour, its roughness, and how it stands out."""

import functools

import numpy as np
from PIL import Image

from tagseg.arrays import Floats, Rgb, unit

TO_YCBCR = np.array([[0.299, 0.587, 0.114], [-0.3375, -0.6625, 1.0], [1.0, -0.8374, -0.1626]], np.float32)
"""With the chroma doubled: hue tells things apart better than brightness does."""

_SAMPLES = 4


def patch_colours(rgb: Rgb, rows: int, columns: int) -> Floats:
    """(rows, columns, 4): mean Y, Cb and Cr, and the log of Y's spread."""
    small = Image.fromarray(rgb).resize((columns * _SAMPLES, rows * _SAMPLES), Image.Resampling.BOX)
    cells = (np.asarray(small, np.float32) @ TO_YCBCR.T).reshape(rows, _SAMPLES, columns, _SAMPLES, 3)
    return np.dstack([cells.mean(axis=(1, 3)), np.log(cells[..., 0].std(axis=(1, 3)) + 2)])


def contrasts(brightness: Floats) -> Floats:
    """(rows, columns, 3) in -1..1: lighter or darker than its neighbours, its district, the whole picture."""
    from scipy.ndimage import gaussian_filter

    near, far = (brightness - gaussian_filter(brightness, sigma, mode="nearest") for sigma in (1, 3))
    typical = np.abs(far).mean() + 2
    return np.asarray(np.tanh(np.dstack([near, far, brightness - np.median(brightness)]) / (3 * typical)))


def embed(points: Floats, width: int) -> Floats:
    """Unit vectors whose inner products approach exp(-distance^2 / 2): Rahimi and Recht's random features."""
    phases = points @ _frequencies(points.shape[-1], width // 2)
    return unit(np.concatenate([np.cos(phases), np.sin(phases)], axis=-1))


@functools.cache
def _frequencies(dimensions: int, count: int) -> Floats:
    # Banks depend on these numbers, and numpy freezes the stream of RandomState alone.
    return np.random.RandomState(0).normal(size=(dimensions, count)).astype(np.float32)
