"""Connected regions of a mask: the one under the mouse, specks and holes."""

import math

import numpy as np

from tagseg.arrays import UNLABELLED, Flags, Indices, Labels
from tagseg.classes import BACKGROUND
from tagseg.correction.selection import NOTHING, Point, Selection


def region_at(labels: Labels, point: Point) -> Selection:
    """The stretch of one value that holds `point`. A diagonal line is enough to bound it."""
    from skimage.segmentation import flood

    row, column = map(math.floor, point)
    if not (0 <= row < labels.shape[0] and 0 <= column < labels.shape[1]):
        return NOTHING
    return Selection.of(flood(labels, (row, column), connectivity=1))


def specks(mask: Labels, largest: float) -> Labels:
    """Strokes that give each class's islands of up to `largest` pixels to the class most around them."""
    regions, classes = _regions(mask, connectivity=2)
    small = (np.bincount(regions.ravel()) <= largest) & (classes != BACKGROUND.id)
    (region, neighbour), lengths = _borders(regions, classes, small)
    heirs = np.full(len(classes), UNLABELLED, np.uint16)
    longest_first = np.argsort(-lengths, kind="stable")
    found, first = np.unique(region[longest_first], return_index=True)
    heirs[found] = neighbour[longest_first][first]
    return heirs[regions]


def holes(mask: Labels) -> Labels:
    """Strokes that fill the background wherever one class alone encloses it."""
    regions, classes = _regions(mask, connectivity=1)
    enclosed = classes == BACKGROUND.id
    enclosed[regions[[0, -1]]] = enclosed[regions[:, [0, -1]]] = False
    (region, neighbour), _ = _borders(regions, classes, enclosed)
    heirs = np.full(len(classes), UNLABELLED, np.uint16)
    heirs[region] = np.where(np.bincount(region)[region] == 1, neighbour, UNLABELLED)
    return heirs[regions]


def _regions(mask: Labels, *, connectivity: int) -> tuple[Indices, Labels]:
    """Each pixel's region, and each region's class."""
    from skimage.measure import label

    regions, count = label(mask, background=-1, return_num=True, connectivity=connectivity)
    classes = np.zeros(count + 1, np.uint16)
    classes[regions] = mask
    return regions, classes


def _borders(regions: Indices, classes: Labels, chosen: Flags) -> tuple[Indices, Indices]:
    """Rows (region, class beside it) for the `chosen` regions against the rest, and each border's length."""
    pairs = []
    for one, other in ((regions[1:], regions[:-1]), (regions[:, 1:], regions[:, :-1])):
        apart = one != other
        sides = np.array([one[apart], other[apart]])
        pairs += [sides, sides[::-1]]
    inner, outer = np.concatenate(pairs, axis=1)
    wanted = chosen[inner] & ~chosen[outer]
    return np.unique([inner[wanted], classes[outer[wanted]]], axis=1, return_counts=True)
