"""Prototype selection by linear programming.

Ni, Phelps, Bouman and Bliss, "Training image classifiers with similarity metrics, linear programming,
and minimal supervision", 2012. With B[i, j] the share of sample j that candidate i represents:

    minimise  -sum(similarity * B) + penalty * sum_i max_j B[i, j]
    such that B >= 0 and every column of B sums to 1

This is the relaxation of uncapacitated facility location.
"""

from dataclasses import dataclass
from typing import get_args

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tagseg.arrays import Flags, Floats, Indices
from tagseg.errors import TagSegError
from tagseg.progress import Progress, silent
from tagseg.solvers import Solver
from tagseg.solvers.facility_bound import ascend, dual_value, starting_prices
from tagseg.solvers.facility_search import greedy, improve, opening_units

_Doubles = NDArray[np.float64]

_MAX_ROUNDS = 200
_PATIENCE = 4


@dataclass(frozen=True)
class Selection:
    indices: Indices
    """The chosen rows, ascending."""
    assignment: Indices
    """For each sample, the chosen row that is most similar to it: one of `indices`."""
    objective: float
    """The weighted similarity given up by not choosing every row, plus `penalty * len(indices)`."""
    lower_bound: float
    """No subset has a lower objective."""


def select_prototypes(
    similarity: ArrayLike,
    penalty: float,
    *,
    weights: ArrayLike | None = None,
    solver: Solver = "fast",
    tolerance: float = 1e-3,
    rng: np.random.Generator | None = None,
    progress: Progress = silent,
) -> Selection:
    """Choose the few rows that best represent every column.

    `similarity` is (candidates, samples): a kernel matrix, or any other finite scores. `penalty` is the
    price of one prototype, in units of similarity. `weights` says how many samples each column stands for.

    The fast solver stops when its bound is within `tolerance` of its objective, relatively, or has
    stopped rising; it gives the same answer each time unless given an `rng`. "cvxpy" hands the program to
    HiGHS and rounds its answer, which takes seconds at a few hundred samples.

    >>> points = np.array([[1.0, 0.0], [0.8, 0.6], [0.6, 0.8], [0.0, 1.0], [-1.0, 0.0]])
    >>> len(select_prototypes(points @ points.T, penalty=1.0).indices)
    2
    """
    if solver not in get_args(Solver):
        raise TagSegError(f"There is no solver called {solver!r}. Use 'fast' or 'cvxpy'.")
    scores, counts = _checked(similarity, penalty, weights)
    best = scores.max(axis=0)
    if penalty == 0:
        indices, bound = np.unique(scores.argmax(axis=0)), 0.0
    elif solver == "fast":
        cost = _cost(scores, best, counts, penalty)
        chosen, bound = _solve(cost, tolerance, rng or np.random.default_rng(0), progress)
        indices = np.flatnonzero(chosen)
    else:
        from tagseg.solvers.prototypes_cvxpy import solve_program

        shares, bound = solve_program(_cost(scores, best, counts, penalty), 1.0)
        indices = np.unique(shares.argmax(axis=0))
    assignment = indices[scores[indices].argmax(axis=0)]
    indices = np.unique(assignment)
    given_up = best.astype(float) - scores[assignment, np.arange(len(best))]
    objective = float(given_up @ counts + penalty * len(indices))
    return Selection(indices, assignment, objective, min(bound * penalty, objective))


def _checked(similarity: ArrayLike, penalty: float, weights: ArrayLike | None) -> tuple[Floats, _Doubles]:
    try:
        scores = np.asarray(similarity)
        precision = np.float32 if scores.dtype == np.float32 else np.float64
        scores = scores.astype(precision, order="C", casting="same_kind", copy=False)
    except (TypeError, ValueError) as error:
        raise TagSegError("similarity must be an array of real numbers, in rows of one length.") from error
    if scores.ndim != 2 or not scores.size:
        raise TagSegError(f"similarity must be a matrix with at least one entry, not shape {scores.shape}.")
    if not np.isfinite(scores).all():
        raise TagSegError("similarity holds NaN or infinity.")
    if not 0 <= penalty < np.inf:
        raise TagSegError(f"penalty must be finite and not negative, not {penalty}.")
    counts = np.ones(scores.shape[1]) if weights is None else np.asarray(weights, float)
    if counts.shape != scores.shape[1:] or not (np.isfinite(counts) & (counts >= 0)).all():
        raise TagSegError(f"weights must be {scores.shape[1]} finite numbers, none negative.")
    return scores, counts


def _cost(scores: Floats, best: Floats, counts: _Doubles, penalty: float) -> Floats:
    """The problem in units of the penalty, so that no tolerance depends on the similarity's scale."""
    with np.errstate(over="ignore"):
        rate = np.minimum(counts / penalty, np.finfo(scores.dtype).max)
    return opening_units(scores, best, rate.astype(scores.dtype))


def _solve(
    cost: Floats, tolerance: float, rng: np.random.Generator, progress: Progress
) -> tuple[Flags, float]:
    """Raise the bound on the rows that nearly pay, price all rows, round to a subset; repeat."""
    chosen = greedy(cost)
    _, savings = dual_value(cost, starting_prices(cost, chosen))
    objective = improve(cost, chosen, _promising(savings, chosen))
    prices = starting_prices(cost, chosen)
    bound, savings = dual_value(cost, prices)
    direction, usage = np.zeros_like(prices), chosen.astype(np.float32)
    scale = np.maximum(prices / prices.mean(), 0.05)  # a tied sample starts at no price, and must still move
    pace, bounds = 0.1, [-np.inf] * _PATIENCE
    for turn in range(_MAX_ROUNDS):
        progress("Selecting prototypes", turn, _MAX_ROUNDS)
        rows = _promising(savings, chosen | (usage > 0.01))
        pace = ascend(cost, rows, prices, direction, usage, scale, objective, max(pace, 0.01))
        value, savings = dual_value(cost, prices)
        bound = max(bound, value)
        if objective - bound <= tolerance * bound:
            break
        # Once the bound stalls, what is left of the gap is the relaxation's, or a better subset's to close.
        stalled = turn > 2 * _PATIENCE and bound - bounds[-_PATIENCE] <= 0.1 * tolerance * objective
        bounds.append(bound)
        for attempt in range(16 if stalled else 1):
            trial = usage > (rng.random(len(usage)) if attempt or turn % 2 else 0.5)
            trial[usage.argmax()] = True
            candidates = np.flatnonzero(trial | (usage > 0.02))
            total = improve(cost, trial, candidates[np.argsort(-usage[candidates])])
            if total < objective:
                chosen, objective = trial, improve(cost, trial, rows)
        if stalled or objective - bound <= tolerance * bound:
            break
    return chosen, bound


def _promising(savings: Floats, in_use: Flags) -> Indices:
    """The rows in use, those that would pay, and a margin of runners-up."""
    margin = min(len(savings), 2 * int(np.count_nonzero(in_use)) + 20)
    return np.flatnonzero(in_use | (savings >= min(1.0, float(np.partition(savings, -margin)[-margin]))))
