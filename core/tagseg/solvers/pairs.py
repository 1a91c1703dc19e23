"""Pairs of samples that should, or should not, come out alike; and the coordinates that tell which."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import eigh
from scipy.sparse import coo_array
from scipy.sparse.csgraph import laplacian

from tagseg.arrays import Flags, Floats, Indices
from tagseg.errors import TagSegError

_DRAWS = 20


@dataclass(frozen=True, eq=False)
class Pairs:
    members: Indices
    """(pairs, 2) sample numbers."""
    match: Flags


def draw_pairs(tags: Flags, count: int, *, rng: np.random.Generator) -> Pairs:
    """`count` pairs from (samples, tags) flags: half share a tag, and half do not.

    A tag that every sample has says nothing, and is ignored. A tag's only sample is paired with itself.
    If all samples overlap, pairs whose tags differ at all stand in for those that share none.
    """
    tags = tags[:, ~tags.all(axis=0)]
    if not tags.any():
        raise TagSegError("Every image has the same tags: one class. Tag some images of another kind.")
    half = max(count // 2, 1)
    members = np.concatenate([_matching(tags, half, rng), _differing(tags, half, rng)])
    return Pairs(members, np.arange(2 * half) < half)


def _matching(tags: Flags, count: int, rng: np.random.Generator) -> Indices:
    tag, sample = np.nonzero(tags.T)
    first = rng.integers(len(tag), size=count)
    start, size = np.searchsorted(tag, tag[first]), tags.sum(axis=0)[tag[first]]
    second = start + (first - start + rng.integers(1, np.maximum(size, 2))) % size
    return np.stack([sample[first], sample[second]], axis=1)


def _differing(tags: Flags, count: int, rng: np.random.Generator) -> Indices:
    """A sample's partner is drawn from those with other tags, so even a rare kind is found at once."""
    sets, kind, sizes = np.unique(np.packbits(tags, axis=1), axis=0, return_inverse=True, return_counts=True)
    order, starts = np.argsort(kind, kind="stable"), np.cumsum(sizes) - sizes
    found = np.empty((0, 2), np.intp)
    for _ in range(_DRAWS):
        first = rng.integers(len(tags), size=count)
        own = kind[first]
        second = order[(starts[own] + rng.integers(sizes[own], len(tags))) % len(tags)]
        drawn = np.stack([first, second], axis=1)
        found = np.concatenate([found, drawn[~(sets[own] & sets[kind[second]]).any(axis=1)]])
        if len(found) >= count:
            break
    return np.resize(found, (count, 2)) if len(found) else drawn


def discriminant_axes(centred: Floats, pairs: Pairs, count: int, *, shrinkage: float) -> Floats:
    """The (width, at most `count`) directions along which matching pairs differ least for the spread.

    This is Fisher's discriminant, with the scatter within classes taken from the pairs, so that a sample
    may have several tags. `shrinkage` blends that scatter with a sphere; 1 gives principal components.
    """
    first, second = pairs.members[pairs.match].T
    links = coo_array((np.ones(len(first), centred.dtype), (first, second)), shape=(len(centred),) * 2)
    within = centred.T @ (laplacian(links + links.T).tocsr() @ centred) / (2 * len(first))
    total = centred.T @ centred / len(centred)
    sphere = np.eye(len(total)) * (np.trace(total) / len(total) or 1)
    wanted = max(len(total) - count, 0), len(total) - 1
    axes = eigh(total, (1 - shrinkage) * within + shrinkage * sphere, subset_by_index=wanted)[1]
    return np.asarray(axes[:, ::-1], np.float32)
