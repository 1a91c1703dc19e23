"""Training that respects the user's deleting and moving of prototypes.

A ruling names a place and not a filter, since every retraining selects its filters afresh.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from tagseg.arrays import Flags, Floats, Indices, unit
from tagseg.segmentation.collection import Collection, PaintedPatches, Summary
from tagseg.segmentation.examples import Example
from tagseg.segmentation.filters import Samples
from tagseg.segmentation.origins import patch_at

TWIN = 0.9
"""Prototypes more alike than this share a ruling."""
DELETED = -1

_STROKE = 30  # the patches that a move counts as


@dataclass(frozen=True, eq=False)
class Verdicts:
    rows: Indices
    """Each ruling's sample: a region or, past the last of those, a painted patch."""
    columns: Indices
    """The class that it went to, or `DELETED`."""


def rulings_in(example: Example, ids: Sequence[int]) -> list[tuple[tuple[float, float], int]]:
    """The place and the verdict of each ruling on this picture or slice."""
    return sorted(
        ((each.row, each.column), DELETED if each.class_id is None else ids.index(each.class_id))
        for each in example.rulings
        if each.slice == example.slice and each.class_id in (None, *ids)
    )


def find_verdicts(
    examples: Sequence[Example], summaries: Sequence[Summary], ids: Sequence[int], collection: Collection
) -> Verdicts:
    """The painted patch at each ruling's place if there is one, or else the region."""
    painted, found = collection.painted, []
    for image, (example, summary) in enumerate(zip(examples, summaries, strict=True)):
        for place, column in rulings_in(example, ids):
            members = summary.regions.members
            region = collection.spans[image].start + members[patch_at(*place, members.shape)]
            patches = np.flatnonzero((painted.regions == region) & (painted.places == place).all(axis=1))
            found += [(len(collection.areas) + patch, column) for patch in patches]
            if not len(patches) or (collection.places[region] == place).all():
                found.append((region, column))
    return Verdicts(*np.array(found, np.intp).reshape(-1, 2).T)


def paint_moves(collection: Collection, verdicts: Verdicts) -> tuple[Collection, Verdicts]:
    """A moved region becomes a stroke of its new class, so that the other images learn from it."""
    moved = (verdicts.columns != DELETED) & (verdicts.rows < len(collection.areas))
    if not moved.any():
        return collection, verdicts
    regions, old = verdicts.rows[moved], collection.painted
    cover, rows = collection.cover.copy(), verdicts.rows.copy()
    cover[regions] = np.eye(cover.shape[1])[verdicts.columns[moved]]
    rows[moved] = len(cover) + len(old.weights) + np.arange(len(regions))
    painted = PaintedPatches(
        np.vstack([old.vectors, collection.vectors[regions]]),
        np.vstack([old.codes, collection.codes[regions]]),
        np.vstack([old.targets, cover[regions]]),
        np.concatenate([old.weights, np.full(len(regions), _STROKE, np.float32)]),
        np.concatenate([old.regions, regions]),
        np.vstack([old.places, collection.places[regions]]),
    )
    return replace(collection, cover=cover, painted=painted), replace(verdicts, rows=rows)


def obey(samples: Samples, verdicts: Verdicts, regions: int) -> tuple[Samples, Flags, Indices]:
    """The samples with twins following their rulings; those that may not be filters; and those that must.

    The first `regions` samples have only our guesses for labels. A deleted one's twins among those teach
    nothing any more, but the user's strokes still do.
    """
    if not len(verdicts.rows):
        return samples, np.zeros(len(samples.weights), bool), verdicts.rows
    directions = unit(samples.codes)
    barred, destinations = follow(directions, directions[verdicts.rows], verdicts.columns)
    targets, weights = samples.targets.copy(), samples.weights.copy()
    moved = destinations != DELETED
    targets[moved] = np.eye(targets.shape[1])[destinations[moved]]
    weights[:regions][(barred & ~moved)[:regions]] = 0
    pinned = verdicts.rows[verdicts.columns != DELETED]
    # A place that is both a region and a painted patch still makes one filter.
    places = np.column_stack([samples.images[pinned], samples.places[pinned]])
    pinned = pinned[np.unique(places, axis=0, return_index=True)[1]]
    return replace(samples, targets=targets, weights=weights), barred, pinned


def follow(directions: Floats, ruled: Floats, columns: Indices) -> tuple[Flags, Indices]:
    """Which `directions` are twins of a deleted prototype, and the class that each moves to, or `DELETED`."""
    likeness = directions @ ruled.T
    barred = np.asarray((likeness[:, columns == DELETED] > TWIN).any(axis=1))
    return barred, np.where(likeness.max(axis=1) > TWIN, columns[likeness.argmax(axis=1)], DELETED)
