"""Gaussian kernels on several channels, made as needed from each channel's squared distances.

Distances are (channels, pairs). Among the samples of one set, the pairs are those above the diagonal, in
SciPy's condensed order. Kernel (c, w) is exp(-widths[w] * distances[c]), and is never held whole.
"""

from collections.abc import Iterator

import numpy as np
from scipy.spatial.distance import squareform

from tagseg.arrays import Floats

ONE_WIDTH = np.ones(1)
_PAIRS_AT_ONCE = 1 << 16
_FARTHEST = 60.0
"""Beyond this exponent a kernel is 0 for all purposes, and subnormal numbers would slow its users."""


def squared_distances(rows: Floats, others: Floats) -> Floats:
    """(rows, others)."""
    distances = rows @ others.T
    distances *= -2
    distances += np.einsum("ij,ij->i", rows, rows)[:, None]
    distances += np.einsum("ij,ij->i", others, others)
    return np.asarray(np.maximum(distances, 0, out=distances))


def gaussian(distances: Floats, width: float = 1.0) -> Floats:
    exponents = distances * -float(width)
    np.maximum(exponents, -_FARTHEST, out=exponents)
    return np.asarray(np.exp(exponents, out=exponents))


def condensed(matrix: Floats) -> Floats:
    return np.asarray(squareform(matrix, "tovector", checks=False))


def square(pairs: Floats, diagonal: float) -> Floats:
    matrix: Floats = squareform(pairs, "tomatrix")
    np.fill_diagonal(matrix, diagonal)
    return matrix


def weighted_sum(distances: Floats, weights: Floats, widths: Floats = ONE_WIDTH) -> Floats:
    """The sum of the kernels for each pair, with a weight for each channel and, within it, each width."""
    total = np.zeros(distances.shape[1], distances.dtype)
    weights = weights.reshape(len(distances), len(widths)).astype(distances.dtype)
    for column, width in zip(weights.T, widths, strict=True):
        used = np.flatnonzero(column)
        for block in _blocks(distances.shape[1], len(used)):
            total[block] += column[used] @ gaussian(distances[used, block], width)
    return total


def weighted_product(distances: Floats, weights: Floats, widths: Floats = ONE_WIDTH) -> Floats:
    """The product of the same kernels, each raised to its weight."""
    powers = weights.reshape(len(distances), len(widths)) @ widths
    return gaussian(powers.astype(distances.dtype) @ distances)


def pair_weights(coefficients: Floats) -> Floats:
    """w such that the sum of v'Kv over rows v is w'(K - K's constant diagonal), if each row sums to 0."""
    rows = coefficients.astype(np.float32)
    return 2 * condensed(rows.T @ rows)


def energies(distances: Floats, coefficients: Floats, widths: Floats = ONE_WIDTH) -> Floats:
    """For each kernel, in the order of `weighted_sum`, v'Kv summed over rows v, each of which sums to 0."""
    weights = pair_weights(coefficients)
    totals = np.zeros((len(distances), len(widths)))
    for block in _blocks(distances.shape[1], len(distances)):
        for column, width in zip(totals.T, widths, strict=True):
            column += (gaussian(distances[:, block], width) - 1) @ weights[block]
    return np.maximum(totals, 0).ravel()


def alignment(distances: Floats) -> Floats:
    """The cosines between the channels' centred kernel matrices. A constant kernel is like no other.

    Cortes, Mohri and Rostamizadeh, "Algorithms for learning kernels based on centered alignment", 2012.
    """
    pairs, diagonals = np.empty_like(distances), []
    for channel, centred in zip(distances, pairs, strict=True):
        gram = square(gaussian(channel), 1)
        gram -= gram.mean(axis=0)
        gram -= gram.mean(axis=1, keepdims=True)
        centred[:] = condensed(gram)
        diagonals.append(gram.diagonal().astype(float))
    products = 2 * (pairs @ pairs.T) + np.inner(diagonals, diagonals)
    norms = np.maximum(np.sqrt(products.diagonal()), 1e-12)
    cosines = np.clip(products / np.outer(norms, norms), 0, 1)
    np.fill_diagonal(cosines, 1)
    return np.asarray(cosines)


def _blocks(pairs: int, channels: int) -> Iterator[slice]:
    """Runs of pairs that stay in the processor's cache, and none if there is no channel."""
    if channels:
        size = max(_PAIRS_AT_ONCE // channels, 256)
        yield from (slice(first, first + size) for first in range(0, pairs, size))
