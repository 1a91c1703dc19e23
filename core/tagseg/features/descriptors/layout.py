"""Where a picture is light and dark: much the same in a copy that was resized, recompressed or brightened."""

import numpy as np
from PIL import Image
from scipy.fft import dctn

from tagseg.arrays import Floats, Rgb, unit
from tagseg.features.colour import TO_YCBCR, embed

_SIDE, _KEPT, _KEPT_OF_COLOUR = 32, 12, 4
_FLAT = 8.0
"""The length of the mean colour's part. It decides only where there is next to no detail."""


def frequencies(rgb: Rgb) -> Floats:
    """A unit vector of low DCT coefficients, each scaled by its frequency so that all count alike."""
    small = Image.fromarray(rgb).resize((_SIDE, _SIDE), Image.Resampling.BOX)
    planes = np.asarray(small, np.float32) @ TO_YCBCR.T
    frequency = np.hypot(*np.indices((_KEPT, _KEPT)))
    waves = dctn(planes, axes=(0, 1), norm="ortho")[:_KEPT, :_KEPT] * frequency[..., None]
    light, colour = waves[..., 0], waves[:_KEPT_OF_COLOUR, :_KEPT_OF_COLOUR, 1:]
    mean = _FLAT * embed(planes.mean(axis=(0, 1)) / 8, 32)
    return unit(np.concatenate([light, colour, mean], axis=None))
