"""Prototypes of sets too large for one program, and pruning between classes (Ni et al., 2012)."""

import math
from collections.abc import Callable

import numpy as np

from tagseg.arrays import Flags, Floats, Indices
from tagseg.progress import Progress, silent
from tagseg.solvers import Solver
from tagseg.solvers.prototypes import select_prototypes

Kernel = Callable[[Floats], Floats]
"""From inner products of unit vectors to similarities."""

_SUBSET_SIZES = {"fast": 650, "cvxpy": 100}


def linear(products: Floats) -> Floats:
    return products


def gaussian(products: Floats) -> Floats:
    """exp(-distance^2)."""
    return np.exp(2 * products - 2)


def select_in_stages(
    vectors: Floats,
    penalty: float,
    *,
    weights: Floats | None = None,
    kernel: Kernel = linear,
    solver: Solver = "fast",
    progress: Progress = silent,
) -> Indices:
    """For each of the unit `vectors`, the index of its prototype.

    Runs of consecutive vectors are solved apart, each paying part of the penalty, and then their survivors
    together, each weighted by what it stands for. Time is linear in the count.
    """
    weights = np.ones(len(vectors), np.float32) if weights is None else weights
    subsets = np.array_split(np.arange(len(vectors)), math.ceil(len(vectors) / _SUBSET_SIZES[solver]))
    assignment = np.empty(len(vectors), np.intp)
    for done, subset in enumerate(subsets):
        progress("Selecting prototypes", done, len(subsets))
        members = vectors[subset]
        price = penalty if len(subsets) == 1 else penalty / (2 * len(subsets))
        found = select_prototypes(
            kernel(members @ members.T), price, weights=weights[subset], solver=solver, tolerance=0.02
        )
        assignment[subset] = subset[found.assignment]
    survivors, group = np.unique(assignment, return_inverse=True)
    if len(subsets) == 1:
        return assignment
    # A penalty that removed little would never get down to one subset.
    price = penalty if len(survivors) < 0.9 * len(vectors) else 2 * penalty
    stood_for = np.bincount(group, weights).astype(np.float32)
    above = select_in_stages(
        vectors[survivors], price, weights=stood_for, kernel=kernel, solver=solver, progress=progress
    )
    return survivors[above][group]


def prune_between_classes(similarity: Floats, classes: Indices, *, keep_below: float = 0.95) -> Flags:
    """Which prototypes are unlike all those of other classes. A class always keeps its most distinct one."""
    rivalry = np.where(classes[:, None] == classes, -np.inf, similarity).max(axis=1)
    kept = rivalry < keep_below
    for label in np.unique(classes):
        members = np.flatnonzero(classes == label)
        kept[members[rivalry[members].argmin()]] = True
    return np.asarray(kept)
