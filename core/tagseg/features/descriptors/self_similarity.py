"""Local self-similarity (Shechtman and Irani, 2007): where a small patch finds its like nearby."""

import numpy as np

from tagseg.arrays import Floats, Rgb, unit
from tagseg.features.descriptors.planes import blurred_at, grey
from tagseg.features.descriptors.vocabulary import Vocabulary

_SIDE, _STEP = 128, 2
_RADII, _ANGLES = (2, 4, 8), 12
_NOISE = 2e-4
"""The mean squared difference that two views of the same surface show."""


def dense(rgb: Rgb) -> Floats:
    """(rows, columns, radii x angles), of unit length."""
    brightness = grey(rgb, _SIDE)
    height, width = brightness.shape
    reach = max(_RADII)
    padded = np.pad(brightness, reach, mode="edge")
    offsets = np.outer(_RADII, np.exp(2j * np.pi * np.arange(_ANGLES) / _ANGLES)).round() + reach * (1 + 1j)
    shifted = np.stack([padded[int(o.imag) :, int(o.real) :][:height, :width] for o in offsets.ravel()])
    rows, columns = (np.arange(0.5, n, _STEP, dtype=np.float32) for n in (height, width))
    differences = blurred_at((shifted - brightness) ** 2, rows, columns, 1.2).transpose(1, 2, 0)
    return unit(np.exp(-2 * differences / (differences.mean(axis=2, keepdims=True) + _NOISE)))


words = Vocabulary("self-similarity", dense).histogram
