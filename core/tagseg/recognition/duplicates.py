"""Images that are copies of one another, but for size, compression or brightness."""

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from tagseg.arrays import Floats, Indices
from tagseg.progress import Progress, chunks, silent

DESCRIPTOR = "layout"
ALIKE = 0.9
_NEARER = 5
_PAIRS_AT_ONCE = 1 << 24


def duplicate_groups(layouts: Floats, *, alike: float = ALIKE, progress: Progress = silent) -> list[Indices]:
    """Groups of two rows or more, each linked by a cosine of `alike` to an earlier one. In order of rows.

    Pictures of one make, such as scans of heads, come that close by chance. So a copy must also be several
    times nearer than the nearest picture that falls short of `alike`.
    """
    vectors, count = layouts.astype(np.float32), len(layouts)
    earlier, size = np.arange(count), max(1, _PAIRS_AT_ONCE // max(count, 1))
    for rows in chunks(progress, "Comparing images", count, size):
        cosines = vectors[rows] @ vectors.T
        stranger = cosines.max(axis=1, where=cosines < alike, initial=-1)
        bar = np.maximum(alike, 1 - (1 - stranger) / _NEARER)
        cosines = cosines[:, : rows.stop]
        cosines[:, rows][np.triu_indices(len(cosines))] = -1
        earlier[rows] = np.where(cosines.max(axis=1) >= bar, cosines.argmax(axis=1), earlier[rows])
    links = coo_array((np.ones(count), (np.arange(count), earlier)), (count, count))
    groups = connected_components(links, directed=False)[1]
    order = np.argsort(groups, kind="stable")
    return [rows for rows in np.split(order, np.flatnonzero(np.diff(groups[order])) + 1) if len(rows) > 1]
