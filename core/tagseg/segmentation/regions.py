"""An image summed up as a few dozen regions, so that retraining never reads a patch."""

from dataclasses import dataclass

import numpy as np

from tagseg.arrays import Flags, Floats, Indices, unit
from tagseg.cache import cached
from tagseg.features import Encoder, Grid
from tagseg.images import Source, content_key
from tagseg.jit import compiled
from tagseg.segmentation.salience import salience
from tagseg.solvers.hierarchy import select_in_stages
from tagseg.solvers.prototypes import select_prototypes

_RECIPE = 2
_PENALTY = 0.0008  # per patch
_BLOCK = 36
_MERGE_PENALTY = 0.3
_LANDMARK_PENALTY = 0.35
_REACH = 4.0  # in patches


@dataclass(frozen=True, eq=False)
class Regions:
    members: Indices
    """(rows, columns): each patch's region."""
    vectors: Floats
    """(regions, width): the mean of its patches' features, in half precision."""
    areas: Floats
    """Shares of the picture."""
    salience: Floats
    kinship: Floats
    """(regions, regions): how a region's nearby patches of like colour divide among the regions."""
    landmarks: Flags
    """The few regions that stand for this image when others are compared with it."""
    shape: Indices
    """The picture's height and width."""
    typical: Indices
    """Each region's patch that is most like its mean."""


def regions_of(source: Source, encoder: Encoder) -> Regions:
    key = ("regions", _RECIPE, *encoder.key, content_key(source))
    return Regions(**cached(key, lambda: vars(find_regions(encoder.grid(source)))))


def find_regions(grid: Grid) -> Regions:
    members = _group(grid.features)
    sizes = np.bincount(members.ravel())
    vectors = group_means(grid.patches, members.ravel())
    spread = np.sqrt(grid.colours[..., :3].var(axis=(0, 1)).sum())
    scale = np.array([*[max(spread / 2, 4)] * 3, 0.8], np.float32)
    landmarks = np.zeros(len(sizes), bool)
    landmarks[
        select_prototypes(unit(vectors) @ unit(vectors).T, _LANDMARK_PENALTY, tolerance=0.05).indices
    ] = True
    return Regions(
        members,
        vectors.astype(np.float16),
        (sizes / members.size).astype(np.float32),
        group_means(salience(grid)[:, None], members.ravel())[:, 0],
        _kinship(grid.colours / scale, members),
        landmarks,
        grid.shape,
        _most_typical(grid.patches, vectors, members.ravel()),
    )


def _most_typical(patches: Floats, means: Floats, members: Indices) -> Indices:
    order = np.lexsort((-np.einsum("ij,ij->i", patches, means[members]), members))
    return order[np.searchsorted(members[order], np.arange(len(means)))]


def group_means(values: Floats, groups: Indices, weights: Floats | None = None) -> Floats:
    """Row g is the weighted mean of `values[groups == g]`."""
    from scipy.sparse import csr_array

    weights = np.ones(len(groups), np.float32) if weights is None else weights
    shares = (weights / np.bincount(groups, weights)[groups]).astype(np.float32)
    return np.asarray(csr_array((shares, (groups, np.arange(len(groups))))) @ values)


def _group(features: Floats) -> Indices:
    """Prototypes block by block; then, if there are several blocks, those that are alike are merged."""
    rows, columns, width = features.shape
    index = np.arange(rows * columns).reshape(rows, columns)
    blocks = (
        [index]
        if index.size <= _BLOCK**2
        else [
            index[top : top + 25, left : left + 25]
            for top in range(0, rows, 25)
            for left in range(0, columns, 25)
        ]
    )
    patches, prototype = features.reshape(-1, width), np.empty(index.size, np.intp)
    for block in map(np.ravel, blocks):
        members = patches[block]
        found = select_prototypes(members @ members.T, _PENALTY * max(len(block), 600), tolerance=0.02)
        prototype[block] = block[found.assignment]
    groups = np.unique(prototype, return_inverse=True)[1]
    if len(blocks) > 1:
        # Unweighted, so that a rare small thing counts as much as a field of grass.
        merged = select_in_stages(unit(group_means(patches, groups)), _MERGE_PENALTY)
        groups = np.unique(merged, return_inverse=True)[1][groups]
    return groups.reshape(rows, columns)


def _kinship(colours: Floats, members: Indices) -> Floats:
    kinship = np.zeros((members.max() + 1,) * 2, np.float32)
    _add_kinship(colours, members, np.zeros(len(kinship), np.float32), kinship)
    return np.asarray(kinship / kinship.sum(axis=1, keepdims=True))


@compiled
def _add_kinship(colours: Floats, members: Indices, shares: Floats, kinship: Floats) -> None:
    """`shares` is scratch space, which comes and goes as zeros."""
    (rows, columns), reach = members.shape, int(2 * _REACH)
    for y in range(rows):
        for x in range(columns):
            for v in range(max(0, y - reach), min(rows, y + reach + 1)):
                for u in range(max(0, x - reach), min(columns, x + reach + 1)):
                    distance = ((y - v) ** 2 + (x - u) ** 2) / _REACH**2
                    for channel in range(colours.shape[2]):
                        distance += 2 * (colours[y, x, channel] - colours[v, u, channel]) ** 2
                    if distance < 16:
                        shares[members[v, u]] += np.exp(-distance / 2)
            total = shares.sum()
            for region in range(len(shares)):
                kinship[members[y, x], region] += shares[region] / total
                shares[region] = 0
