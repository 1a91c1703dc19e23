"""Weights for one image's own distance function, learned from triplets by a row-action method.

Frome, Singer and Malik, "Image retrieval and classification using local distance functions", 2006.
Row x_i holds, per patch, the distance to an image of another class less that to one of the same class:

    minimise  |w|^2 / 2 + C sum_i max(0, 1 - w'x_i)   over w >= 0

The dual has one multiplier 0 <= a_i <= C per triplet, with w = max(0, sum_i a_i x_i).
"""

from dataclasses import dataclass

import numpy as np

from tagseg.arrays import Flags, Floats, Indices
from tagseg.errors import TagSegError
from tagseg.jit import compiled
from tagseg.progress import Progress, silent

_ZERO = np.float32(0)
_VISITS = 4096
"""Rows visited between two measurements of the gap, unless one sweep takes more."""


@dataclass(frozen=True, eq=False)
class Weights:
    weights: Floats
    objective: float
    lower_bound: float
    """The dual's value: no weights do better."""


def learn_weights(
    differences: Floats,
    *,
    C: float = 0.1,
    rng: np.random.Generator,
    tolerance: float = 1e-4,
    max_rounds: int = 1000,
    progress: Progress = silent,
) -> Weights:
    """Solve for the (triplets, patches) rows x_i, until the relative duality gap is under `tolerance`.

    >>> learn_weights(np.array([[2.0, -1.0]]), C=1, rng=np.random.default_rng(0)).weights.round(2)
    array([0.5, 0. ], dtype=float32)
    """
    rows = np.ascontiguousarray(differences, np.float32)
    if rows.ndim != 2 or not np.isfinite(rows).all():
        raise TagSegError("Learning weights needs a matrix of finite numbers, with a row per triplet.")
    if not 0 < C < np.inf:
        raise TagSegError(f"C must be above 0, not {C}.")
    cap = np.float32(C)
    energies = np.einsum("ij,ij->i", rows, rows)
    # A row with no positive entry misses its margin whatever the weights are.
    multipliers = np.where((rows > 0).any(axis=1), _ZERO, cap)
    for done in range(max_rounds + 1):
        progress("Learning a distance", done, max_rounds)
        unclipped = multipliers @ rows
        weights = np.maximum(unclipped, 0)
        shortfalls = 1 - rows @ weights
        energy = float(weights @ weights) / 2
        objective = energy + C * np.maximum(shortfalls, 0).sum(dtype=float)
        bound = multipliers.sum(dtype=float) - energy
        # Most multipliers rest at a bound, and are left out until they would leave it.
        moving = np.flatnonzero(np.where(shortfalls > 0, multipliers < cap, multipliers > 0))
        if objective - bound <= tolerance * objective or not len(moving) or done == max_rounds:
            break
        sweeps = np.tile(moving, (np.clip(_VISITS // len(moving), 1, 32), 1))
        _act(rows, energies, rng.permuted(sweeps, axis=1).ravel(), cap, multipliers, unclipped)
    return Weights(weights, float(objective), float(bound))


@compiled
def _act(
    rows: Floats, energies: Floats, order: Indices, cap: np.float32, multipliers: Floats, unclipped: Floats
) -> None:
    """The sum keeps its negative entries: clipping it in place would miss the optimum."""
    for i in order:
        margin = _ZERO
        for j in range(len(unclipped)):
            margin += (unclipped[j] if unclipped[j] > _ZERO else _ZERO) * rows[i, j]
        new = min(max(multipliers[i] + (np.float32(1) - margin) / energies[i], _ZERO), cap)
        step, multipliers[i] = new - multipliers[i], new
        if step:
            for j in range(len(unclipped)):
                unclipped[j] += step * rows[i, j]


def choose_triplets(distances: Floats, same: Flags, *, neighbours: int = 5) -> tuple[Indices, Indices]:
    """Pairs of a same-class and an other-class image that some patch finds close: two arrays of rows.

    `distances` is (images, patches), without the focal image. Each patch pairs off the two kinds among
    its `neighbours` nearest images, which the nearest image of a missing kind joins.
    """
    if same.all() or not same.any():
        return np.empty(0, np.intp), np.empty(0, np.intp)
    count = min(neighbours, len(same))
    by_patch = np.ascontiguousarray(distances.T)
    nearest = np.argpartition(by_patch, count - 1, axis=1)[:, :count]
    kinds = []
    for kind in (same, ~same):
        # If its kind is not missing, this image is among the nearest already.
        best = np.flatnonzero(kind)[distances[kind].argmin(axis=0)]
        kinds.append(np.where(kind[nearest], nearest, best[:, None]))
    pairs = np.unique(kinds[0][:, :, None] * len(same) + kinds[1][:, None, :])
    return pairs // len(same), pairs % len(same)
