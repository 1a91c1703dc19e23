"""Lower bounds for facility location, from its Lagrangian dual.

Let sample j offer `prices[j]` to be served. A row whose savings exceed 1 would open at a profit, and

    sum(prices) - sum of those profits

is below every subset's cost. Its maximum over prices is the optimum of the linear program.
"""

import numpy as np

from tagseg.arrays import Flags, Floats, Indices
from tagseg.jit import compiled
from tagseg.solvers.facility_search import saving, two_nearest

_STEPS = 40
_BLEND = 0.07
"""The newest step's share in the running averages."""


@compiled
def starting_prices(cost: Floats, chosen: Flags) -> Floats:
    """Each sample's cost, plus a share of its row's price in proportion to how much it needs that row."""
    nearest, first, second = two_nearest(cost, chosen)
    need = second - first + np.float32(1e-9)
    needed = np.zeros(len(cost), np.float32)
    for j in range(len(need)):
        needed[nearest[j]] += need[j]
    return np.asarray(first + need / needed[nearest])


@compiled
def dual_value(cost: Floats, prices: Floats) -> tuple[float, Floats]:
    """The bound that `prices` prove, and every row's savings."""
    savings = np.array([saving(row, prices) for row in cost])
    profits = np.maximum(savings.astype(np.float64) - 1, 0)
    return prices.astype(np.float64).sum() - profits.sum(), savings


@compiled
def ascend(
    cost: Floats,
    rows: Indices,
    prices: Floats,
    direction: Floats,
    usage: Floats,
    scale: Floats,
    target: float,
    pace: float,
) -> float:
    """Steps of Barahona and Anbil's volume algorithm, on `rows` alone. Returns the pace to go on with.

    Updates in place the best `prices`, the averaged subgradient `direction`, and `usage`: how often
    each row opened, which tends to a solution of the linear program. `scale` preconditions the step.
    """
    trial = prices.copy()
    gradient = np.empty_like(prices)
    best = -np.inf
    keep, take = np.float32(1 - _BLEND), np.float32(_BLEND)
    for _ in range(_STEPS):
        gradient[:] = 1
        value = 0.0
        for j in range(len(trial)):
            value += trial[j]
        for i in rows:
            row = cost[i]
            profit = float(saving(row, trial)) - 1
            usage[i] *= keep
            if profit > 0:
                value -= profit
                usage[i] += take
                for j in range(len(row)):
                    gradient[j] -= np.float32(row[j] < trial[j])
        agreement = length = np.float32(0)
        for j in range(len(trial)):
            direction[j] = keep * direction[j] + take * gradient[j]
            agreement += scale[j] * direction[j] * gradient[j]
            length += scale[j] * direction[j] * direction[j]
        if value > best:
            if best > -np.inf and agreement > 0:
                pace = min(pace * 1.1, 2.0)
            best = value
            for j in range(len(trial)):
                prices[j] = trial[j]
        else:
            pace *= 0.95
        step = np.float32(pace * (target - best) / (length + 1e-12))
        for j in range(len(trial)):
            trial[j] = prices[j] + step * scale[j] * direction[j]
    return pace
