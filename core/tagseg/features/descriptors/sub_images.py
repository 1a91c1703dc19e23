"""Large overlapping regions, each described by mixed features, for local sparse coding."""

import numpy as np

from tagseg.arrays import Floats, Rgb, unit
from tagseg.features.descriptors.colours import colour_histogram
from tagseg.features.descriptors.edges import edge_histogram
from tagseg.features.descriptors.textures import texture_histogram

_GRID = 3


def mixed(rgb: Rgb) -> Floats:
    """(9, 242): unit rows of colour, texture and edge histograms, for half-size regions in reading order."""
    regions = [rgb[rows, columns] for rows in _halves(rgb.shape[0]) for columns in _halves(rgb.shape[1])]
    histograms = (colour_histogram, texture_histogram, edge_histogram)
    return unit(np.hstack([[histogram(region) for region in regions] for histogram in histograms]))


def _halves(length: int) -> list[slice]:
    half = (length + 1) // 2
    return [slice(start, start + half) for start in np.linspace(0, length - half, _GRID, dtype=int)]
