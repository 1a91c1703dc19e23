"""Histograms of the gradient's direction: PHOG (Bosch, Zisserman and Munoz, 2007)."""

import numpy as np

from tagseg.arrays import Floats, Rgb
from tagseg.features.descriptors import planes

_DIRECTIONS = 18
_FAINT = 0.01


def phog(rgb: Rgb) -> Floats:
    return planes.layout(_directions(rgb, 192), (2, 4, 8))


def edge_histogram(region: Rgb) -> Floats:
    """108 square-rooted bins for a region of any size, of unit length unless it is flat."""
    return planes.pyramid(_directions(region, 64), (2,))


def _directions(rgb: Rgb, side: int) -> Floats:
    """With and without the edge's polarity, relative to the contrast round about."""
    signed = planes.gradients(planes.grey(rgb, side), _DIRECTIONS)
    signed /= planes.blurred(signed.sum(axis=0), side / 32) + _FAINT
    return np.concatenate([signed, np.add(*np.split(signed, 2))])
