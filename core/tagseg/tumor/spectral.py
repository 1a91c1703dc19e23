"""Tell a tumor from other detected voxels by spectral clustering of their positions."""

import numpy as np
from scipy.linalg import eigh
from scipy.spatial.distance import cdist

from tagseg.arrays import Flags, Floats, Indices, unit
from tagseg.solvers.klines import klines

_CELLS_PER_SIDE = 40
_MAX_CELLS = 1000


def densest_cluster(places: Floats, side: float, cut: float) -> Flags:
    """Which rows of `places` form the most tightly packed cluster, in a region that is `side` across.

    There is a cluster for each eigenvalue of the normalised graph Laplacian below `cut`.
    """
    cell_of, size = _cells(places, side / _CELLS_PER_SIDE)
    mass = np.bincount(cell_of)
    centres = np.column_stack([np.bincount(cell_of, axis) / mass for axis in places.T])
    affinity = np.exp(-cdist(centres, centres, "sqeuclidean") / (2 * size**2)) * np.outer(mass, mass)
    degree = affinity.sum(axis=1)
    _, vectors = eigh(affinity / np.sqrt(np.outer(degree, degree)), subset_by_value=(1 - cut, np.inf))
    # In this embedding each cluster lies along a line of its own.
    cluster = klines(unit(vectors), vectors.shape[1], rng=np.random.default_rng(0)).assignment
    density = np.bincount(cluster, degree) / np.maximum(np.bincount(cluster, mass), 1)
    return np.asarray(cluster[cell_of] == density.argmax())


def _cells(places: Floats, size: float) -> tuple[Indices, float]:
    """Each place's cube and the cubes' size, which grows until the graph is small."""
    while True:
        corners = (places / size).astype(np.intp)
        keys = np.ravel_multi_index(tuple(corners.T), corners.max(axis=0) + 1)
        occupied = np.bincount(keys) > 0
        if occupied.sum() <= _MAX_CELLS:
            return (np.cumsum(occupied) - 1)[keys], size
        size *= 1.25
