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
    small = (
        np.asarray(Image.fromarray(rgb).resize((_SIDE, _SIDE), Image.Resampling.BOX), np.float32) @ TO_YCBCR.T
    )
    waves = (
        dctn(small, axes=(0, 1), norm="ortho")[:_KEPT, :_KEPT]
        * np.hypot(*np.indices((_KEPT, _KEPT)))[..., None]
    )
    colour = waves[:_KEPT_OF_COLOUR, :_KEPT_OF_COLOUR, 1:]
    return unit(
        np.concatenate(
            [waves[..., 0].ravel(), colour.ravel(), _FLAT * embed(small.mean(axis=(0, 1)) / 8, 32)]
        )
    )
