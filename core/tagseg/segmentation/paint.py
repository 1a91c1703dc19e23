"""The user's pixel labels, carried over to patches and regions."""

from dataclasses import dataclass

import numpy as np

from tagseg.arrays import UNLABELLED, Arrays, Floats, Indices, Labels
from tagseg.cache import cached
from tagseg.features import Encoder
from tagseg.images import Source, content_key
from tagseg.jit import compiled
from tagseg.segmentation.examples import PixelLabels

_RECIPE = 1
_MOST_PATCHES = 150
_FULL_COVER = 0.25
"""A patch painted this much counts in full: a stroke through it says nearly as much as a mask."""


@dataclass(frozen=True, eq=False)
class Paint:
    ids: Indices
    """The classes painted."""
    cover: Floats
    """(patches, ids): the share of each patch that each class covers."""
    sample: Indices
    """Some painted patches, rare classes favoured."""
    vectors: Floats
    """The sample's features, in half precision."""
    weights: Floats
    """What each of the sample stands for, which undoes the favour."""


def paint_of(source: Source, labels: PixelLabels, encoder: Encoder) -> Paint:
    def compute() -> Arrays:
        grid = encoder.grid(source)
        ids, cover = patch_cover(labels.load(), *grid.features.shape[:2])
        sample, weights = sample_patches(cover, _MOST_PATCHES)
        vectors = grid.patches[sample].astype(np.float16)
        return {"ids": ids, "cover": cover, "sample": sample, "vectors": vectors, "weights": weights}

    return Paint(**cached(("paint", _RECIPE, *encoder.key, content_key(source), labels.key), compute))


def patch_cover(labels: Labels, rows: int, columns: int) -> tuple[Indices, Floats]:
    """The ids in `labels`, and the share of each patch that each covers."""
    present = _present(labels)
    ids = np.flatnonzero(present[:UNLABELLED])
    counts = _count(labels, np.cumsum(present) - 1, len(ids), rows, columns)
    return ids, counts / np.float32(max(1, labels.size / rows / columns))


def sample_patches(cover: Floats, most: int) -> tuple[Indices, Floats]:
    """About `most` painted patches at most, with weights that sum to no more than that."""
    painted = np.flatnonzero(cover.any(axis=1))
    weights = np.minimum(cover[painted].sum(axis=1) / _FULL_COVER, 1)
    if len(painted) <= most:
        return painted, weights
    leader = cover[painted].argmax(axis=1)
    favour = np.bincount(leader)[leader] ** -0.5
    chance = np.minimum(most * favour / favour.sum(), 1)
    kept = np.random.default_rng(0).random(len(painted)) < chance
    return painted[kept], (weights / chance * most / len(painted))[kept].astype(np.float32)


@compiled
def _present(labels: Labels) -> Indices:
    present = np.zeros(UNLABELLED + 1, np.intp)
    for row in labels:
        for label in row:
            present[label] = 1
    return present


@compiled
def _count(labels: Labels, position: Indices, count: int, rows: int, columns: int) -> Floats:
    height, width = labels.shape
    counts = np.zeros((rows * columns, count), np.float32)
    across = np.arange(width) * columns // width
    for y in range(height):
        first = y * rows // height * columns
        for x in range(width):
            if labels[y, x] != UNLABELLED:
                counts[first + across[x], position[labels[y, x]]] += 1
    return counts
