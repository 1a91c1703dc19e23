"""Exhaustive search among binary codes, 64 bits to a word."""

from dataclasses import dataclass
from math import isqrt
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tagseg.arrays import Floats, Indices
from tagseg.errors import TagSegError
from tagseg.jit import compiled

Words = NDArray[np.uint64]

_BITS_OF_BYTES = np.unpackbits(np.arange(256, dtype=np.uint8)[None], axis=0).astype(np.float32)


@dataclass(frozen=True, eq=False)
class Nearest:
    indices: Indices
    """Nearest first; of equals, the earlier."""
    distances: NDArray[Any]


def pack(bits: ArrayLike) -> Words:
    """(..., bits) flags as (..., words), padded with zeros."""
    octets = np.packbits(np.asarray(bits, bool), axis=-1)
    padding = [(0, 0)] * (octets.ndim - 1) + [(0, -octets.shape[-1] % 8)]
    return np.ascontiguousarray(np.pad(octets, padding)).view(np.uint64)


def hamming_distances(query: Words, codes: Words, *, weights: Floats | None = None) -> NDArray[Any]:
    """From one packed code to each row of `codes`: how many bits differ, or the sum of their `weights`.

    >>> hamming_distances(pack([1, 0, 1]), pack([[1, 0, 1], [0, 0, 0]])).tolist()
    [0, 2]
    """
    if (
        query.dtype != np.uint64
        or codes.dtype != np.uint64
        or query.ndim != 1
        or query.shape != codes.shape[1:]
    ):
        raise TagSegError("Hamming search needs one packed code, and rows of packed codes as long as it.")
    if weights is None:
        counts = np.zeros(len(codes), np.min_scalar_type(64 * len(query)))
        for word, column in zip(query, codes.T, strict=True):
            counts += np.bitwise_count(column ^ word)
        return counts
    if (len(weights) + 63) // 64 != len(query):
        raise TagSegError(f"{len(weights)} weights don't fit codes of {len(query)} 64-bit words.")
    tables = (
        np.pad(np.asarray(weights, np.float32), (0, -len(weights) % 64)).reshape(-1, 8, 8) @ _BITS_OF_BYTES
    )
    return _weighted(query, codes, tables)


def nearest_codes(query: Words, codes: Words, count: int, *, weights: Floats | None = None) -> Nearest:
    """The `count` nearest rows of `codes`, or all if there are fewer."""
    if count < 1:
        raise TagSegError(f"A search must ask for at least one code, not {count}.")
    distances = hamming_distances(query, codes, weights=weights)
    candidates = np.arange(min(len(codes), max(count, isqrt(count * len(codes)))))
    if len(candidates) < len(codes):
        # A later code matters only if it beats the last place among the first few. Few do.
        bound = np.partition(distances[: len(candidates)], count - 1)[count - 1]
        later = np.flatnonzero(distances[len(candidates) :] < bound) + len(candidates)
        candidates = np.concatenate([candidates, later])
    best = candidates[np.argsort(distances[candidates], kind="stable")[:count]]
    return Nearest(best, distances[best])


@compiled
def _weighted(query: Words, codes: Words, tables: Floats) -> Floats:
    """`tables[word, byte]` holds the weight of each of the 256 ways in which that byte can differ."""
    distances = np.zeros(len(codes), np.float32)
    for word in range(len(query)):
        own, table = query[word], tables[word]
        for row in range(len(codes)):
            differing, total = codes[row, word] ^ own, np.float32(0)
            for byte in range(8):
                total += table[byte, (differing >> np.uint64(8 * byte)) & np.uint64(255)]
            distances[row] += total
    return distances
