"""Dense SIFT (Lowe, 2004) as words in a spatial pyramid (Lazebnik, Schmid and Ponce, 2006)."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from tagseg.arrays import Floats, Rgb
from tagseg.features.descriptors.planes import blurred_at, gradients, grey
from tagseg.features.descriptors.vocabulary import Vocabulary

_SIDE, _CELL = 240, 5
_FAINT = 0.05
"""Patches with less gradient than this are not scaled up to full length, or noise would make words."""


def dense(rgb: Rgb) -> Floats:
    """(rows, columns, 128): 4 x 4 cells of 8 directions, a cell apart, square-rooted."""
    planes = gradients(grey(rgb, _SIDE), 8)
    rows, columns = (np.arange(-_CELL / 2, n + _CELL, _CELL, dtype=np.float32) for n in planes.shape[1:])
    cells = blurred_at(planes, rows, columns, _CELL / 2.5)
    windows = sliding_window_view(cells.transpose(1, 2, 0), (4, 4), axis=(0, 1))
    patches = windows.reshape(*windows.shape[:2], -1)
    return np.asarray(np.sqrt(patches / (patches.sum(axis=2, keepdims=True) + _FAINT)))


words = Vocabulary("sift", dense).histogram
