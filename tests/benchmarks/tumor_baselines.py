"""Classic ways from a box to a mask, with no training. Each gives flags shaped like the scan."""

import numpy as np
from scipy import ndimage
from skimage import filters, segmentation, transform

WALKER_VOXELS = 40_000
"""A larger box is shrunk to about this many voxels for the random walker."""


def ellipse(scan, box):
    """The ellipse, or ellipsoid, that spans four fifths of the box, since boxes are drawn loosely."""
    return _placed(scan, box, _radius(scan.voxels[box].shape) <= 0.8)


def otsu(scan, box):
    """The largest piece above the box's Otsu threshold, with its holes filled."""
    crop = scan.voxels[box]
    tissue = crop[crop > scan.voxels.min()]  # else a stripped skull's blank surround sets the threshold
    pieces, _ = ndimage.label(crop > (filters.threshold_otsu(tissue) if len(tissue) else np.inf))
    largest = np.bincount(pieces.ravel(), pieces.ravel() > 0).argmax()
    return _placed(scan, box, ndimage.binary_fill_holes((pieces == largest) & (pieces > 0)))


def random_walker(scan, box):
    """Seeded with tumor at the box's centre and with background in its corners."""
    crop = scan.voxels[box]
    shrink = min(1, (WALKER_VOXELS / crop.size) ** (1 / crop.ndim))
    small = transform.resize(crop, np.ceil(np.multiply(crop.shape, shrink)).astype(int))
    radius = _radius(small.shape)
    seeds = np.select([radius < 0.3, radius > 1.1], [1, 2])
    small = (small - small.min()) / (np.ptp(small) or 1)
    walked = segmentation.random_walker(small, seeds, mode="cg_j", prob_tol=np.inf)
    return _placed(scan, box, transform.resize((walked == 1).astype(float), crop.shape) > 0.5)


def _radius(shape):
    """0 at the centre, and 1 in the middle of each side."""
    axes = np.indices(shape, sparse=True)
    return np.sqrt(sum(((2 * axis + 1) / size - 1) ** 2 for axis, size in zip(axes, shape, strict=True)))


def _placed(scan, box, inside):
    mask = np.zeros(scan.voxels.shape, bool)
    mask[box] = inside
    return mask


BASELINES = {"ellipse": ellipse, "otsu": otsu, "random_walker": random_walker}
