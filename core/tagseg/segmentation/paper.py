"""Training as published: Ni, Phelps, Bouman and Bliss, 2012.

Every patch of an image counts for each of its tags, and only pruning tells the classes apart.
The penalties are our choice.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from tagseg.arrays import Floats, Indices
from tagseg.features import Encoder
from tagseg.progress import Progress
from tagseg.segmentation.examples import Example
from tagseg.segmentation.origins import patch_at, places_of
from tagseg.segmentation.paint import paint_of
from tagseg.segmentation.rulings import DELETED, follow, rulings_in
from tagseg.segmentation.settings import Settings
from tagseg.solvers.hierarchy import gaussian, linear, prune_between_classes, select_in_stages

_KERNELS = {"linear": linear, "rbf": gaussian}
_PENALTY = 0.002  # per patch


class Survivors(NamedTuple):
    """A row for each prototype."""

    vectors: Floats
    counts: Floats
    """The patches that it stands for. Zero marks the subject of a ruling."""
    places: Floats
    classes: Indices
    """Positions among the bank's classes, or `DELETED`."""

    def take(self, rows: Any) -> "Survivors":
        return Survivors(*(column[rows] for column in self))


def survivors_of(example: Example, encoder: Encoder, settings: Settings, ids: Sequence[int]) -> Survivors:
    """A class that is painted in the image takes its painted patches instead of all of them."""
    grid, chosen = encoder.grid(example.source), dict[int, tuple[Indices, Any]]()
    shape, patches = grid.features.shape[:2], grid.patches
    if example.tags:
        found = select_in_stages(patches, _PENALTY * len(patches), kernel=_KERNELS[settings.kernel])
        chosen = dict.fromkeys(example.tags, np.unique(found, return_counts=True))
    if example.labels and len((paint := paint_of(example.source, example.labels, encoder)).sample):
        leaders = paint.ids[paint.cover[paint.sample].argmax(axis=1)]
        for class_id in np.unique(leaders):
            own = leaders == class_id
            chosen[int(class_id)] = paint.sample[own], paint.weights[own]
    rows = [
        (patch, count, position)
        for position, class_id in enumerate(ids)
        for patch, count in zip(*chosen.get(class_id, ()), strict=True)
    ]
    for place, position in rulings_in(example, ids):
        rows.append((np.ravel_multi_index(patch_at(*place, shape), shape), 0, position))
    table = np.array(rows, float).reshape(-1, 3)
    indices, classes = table[:, ::2].astype(np.intp).T
    return Survivors(patches[indices], table[:, 1].astype(np.float32), places_of(indices, shape), classes)


def paper_filters(
    images: Sequence[Survivors], settings: Settings, progress: Progress
) -> tuple[Survivors, Indices]:
    """The prototypes across images that survive pruning, and the image that each came from."""
    kernel, pool = _KERNELS[settings.kernel], Survivors(*map(np.concatenate, zip(*images, strict=True)))
    sources = np.repeat(np.arange(len(images)), [len(image.counts) for image in images])
    ruled = pool.counts == 0
    if ruled.any():
        barred, destinations = follow(pool.vectors, pool.vectors[ruled], pool.classes[ruled])
        pool.classes[barred] = DELETED
        np.copyto(pool.classes, destinations, where=destinations != DELETED)
    pinned = ruled & (pool.classes != DELETED)
    stood_for, selected = pinned.astype(np.float32), np.flatnonzero(pinned).tolist()
    positions = np.setdiff1d(pool.classes[~ruled], DELETED)
    for done, position in enumerate(positions):
        progress("Selecting filters", done, len(positions))
        members = np.flatnonzero((pool.classes == position) & ~ruled)
        counts = pool.counts[members]
        penalty = _PENALTY * settings.penalty_factor * counts.sum()
        found = select_in_stages(
            pool.vectors[members], penalty, weights=counts, kernel=kernel, solver=settings.solver
        )
        stood_for[members] = np.bincount(found, counts, len(members))
        selected += members[np.unique(found)].tolist()
    rows = np.array(selected, np.intp)
    if selected:
        filters = pool.vectors[rows]
        rows = rows[prune_between_classes(kernel(filters @ filters.T), pool.classes[rows]) | pinned[rows]]
    return pool._replace(counts=stood_for).take(rows), sources[rows]
