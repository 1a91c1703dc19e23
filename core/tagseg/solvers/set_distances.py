"""From each patch of one image to the nearest patch of each other image: all the cost of local distances."""

import numpy as np

from tagseg.arrays import Floats
from tagseg.jit import compiled


def lifted(patches: Floats) -> Floats:
    """(-2p, |p|^2), whose product with (q, 1) is the squared distance from p to q, less |q|^2."""
    return np.concatenate([-2 * patches, (patches**2).sum(axis=-1, keepdims=True)], axis=-1, dtype=np.float32)


def nearest_distances(patches: Floats, sets: Floats) -> Floats:
    """(sets, patches), from (patches, width) and the `lifted` (sets, members, width + 1).

    >>> nearest_distances(np.array([[0.0], [5.0]]), lifted(np.array([[[1.0], [3.0]]])))
    array([[1., 2.]], dtype=float32)
    """
    columns = np.ones((patches.shape[1] + 1, len(patches)), np.float32)
    columns[:-1] = patches.T
    squared = _least_products(np.ascontiguousarray(sets), columns)
    squared += (columns[:-1] ** 2).sum(axis=0)
    return np.asarray(np.sqrt(np.maximum(squared, 0, out=squared), out=squared))


@compiled
def _least_products(sets: Floats, columns: Floats) -> Floats:
    """One set at a time, so that its products never leave the processor's cache."""
    least = np.full((len(sets), columns.shape[1]), np.inf, np.float32)
    products = np.empty((sets.shape[1], columns.shape[1]), np.float32)
    for i in range(len(sets)):
        np.dot(sets[i], columns, products)
        for member in range(len(products)):
            for j in range(products.shape[1]):
                least[i, j] = products[member, j] if products[member, j] < least[i, j] else least[i, j]
    return least
