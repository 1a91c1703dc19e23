"""A sample of tagged things in which rare tags are not lost."""

import numpy as np

from tagseg.arrays import Flags, Indices


def balanced_order(tags: Flags, rng: np.random.Generator) -> Indices:
    """The rows, ordered so that any first part holds each tag, and the untagged, as evenly as it can."""
    order = rng.permutation(len(tags))
    groups = np.column_stack([tags, ~tags.any(axis=1)])[order]
    turns = np.where(groups, groups.cumsum(axis=0, dtype=np.int32), len(tags)).min(axis=1)
    return order[np.argsort(turns, kind="stable")]


def balanced_rows(tags: Flags, count: int, rng: np.random.Generator) -> Indices:
    """At most `count` rows, in their own order."""
    return np.sort(balanced_order(tags, rng)[:count])
