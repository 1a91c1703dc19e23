"""Good subsets for facility location, by greedy choice and local search.

`cost[i, j]` is what sample j pays to be served by row i, in units of the price of opening a row.
A subset is a boolean vector over the rows.
"""

import numpy as np
from numpy.typing import NDArray

from tagseg.arrays import Flags, Floats, Indices
from tagseg.jit import compiled

UNSERVED = np.float32(2)
"""A cap on costs. It changes no optimum, since any sample can open its own best row for 1."""

_ZERO = np.float32(0)


@compiled
def opening_units(similarity: Floats, best: Floats, rate: Floats) -> Floats:
    """The cost matrix: each sample's similarity given up, at its own `rate`."""
    cost = np.empty(similarity.shape, np.float32)
    for i in range(len(cost)):
        for j in range(len(best)):
            full = np.float32((best[j] - similarity[i, j]) * rate[j])
            cost[i, j] = full if full < UNSERVED else UNSERVED
    return cost


@compiled
def saving(row: Floats, prices: Floats) -> np.float32:
    """What samples that now pay `prices` would save by moving to `row`."""
    total = _ZERO
    for j in range(len(row)):
        difference = prices[j] - row[j]
        total += difference if difference > _ZERO else _ZERO
    return total


@compiled
def two_nearest(cost: Floats, chosen: Flags) -> tuple[Indices, Floats, Floats]:
    """Each sample's cheapest chosen row, its cost, and the cost of the runner-up."""
    samples = cost.shape[1]
    nearest = np.full(samples, np.argmax(chosen))
    first = np.full(samples, UNSERVED)
    second = np.full(samples, UNSERVED)
    for i in range(len(cost)):
        if chosen[i]:
            for j in range(samples):
                offer, best = cost[i, j], first[j]
                nearest[j] = i if offer < best else nearest[j]
                loser = best if offer < best else offer
                second[j] = loser if loser < second[j] else second[j]
                first[j] = offer if offer < best else best
    return nearest, first, second


@compiled
def greedy(cost: Floats) -> Flags:
    """Open the row that saves most until none pays for itself.

    Savings only shrink, so a stale one is an upper bound and is refreshed only if it could lead.
    """
    start = np.argmin(np.array([row.sum() for row in cost]))
    chosen = np.zeros(len(cost), np.bool_)
    chosen[start] = True
    prices = cost[start].copy()
    savings = np.array([saving(row, prices) for row in cost])
    while True:
        leader, lead = -1, np.float32(1)
        favourite = int(np.argmax(savings))
        for turn in range(len(cost)):
            i = (favourite + turn) % len(cost)
            if savings[i] > lead:
                savings[i] = saving(cost[i], prices)
                if savings[i] > lead:
                    leader, lead = i, savings[i]
        if leader < 0:
            return chosen
        chosen[leader] = True
        np.minimum(prices, cost[leader], prices)


@compiled
def _drop_losses(nearest: Indices, first: Floats, second: Floats, rows: int) -> NDArray[np.float64]:
    """In double precision: a swap's price is the small difference between a loss and its relief."""
    losses = np.zeros(rows, np.float64)
    for j in range(len(nearest)):
        losses[nearest[j]] += np.float64(second[j]) - first[j]
    return losses


@compiled
def improve(cost: Floats, chosen: Flags, candidates: Indices) -> float:
    """Add, swap in or drop one of `candidates` at a time while that pays. Returns the total cost.

    `chosen` is changed in place. The swap is evaluated as in Schubert and Rousseeuw's FasterPAM.
    """
    nearest, first, second = two_nearest(cost, chosen)
    losses = _drop_losses(nearest, first, second, len(cost))
    members = np.flatnonzero(chosen)
    relief = np.zeros_like(losses)
    total = lowest = first.astype(np.float64).sum() + len(members)
    noise = 1e-6 * total
    turn = idle = 0
    while idle < len(candidates):
        i = candidates[turn % len(candidates)]
        turn += 1
        idle += 1
        if chosen[i]:
            if len(members) == 1 or losses[i] > 1 - noise:
                continue
            chosen[i] = False
        else:
            row = cost[i]
            relief[members] = 0
            for j in range(len(row)):
                if row[j] < second[j]:
                    relief[nearest[j]] += np.float64(second[j]) - max(row[j], first[j])
            leaver, price = -1, 1.0
            for member in members:
                if losses[member] - relief[member] < price:
                    leaver, price = int(member), losses[member] - relief[member]
            if saving(row, first) - price < noise:
                continue
            chosen[i] = True
            if leaver >= 0:
                chosen[leaver] = False
        nearest, first, second = two_nearest(cost, chosen)
        losses = _drop_losses(nearest, first, second, len(cost))
        members = np.flatnonzero(chosen)
        total = first.astype(np.float64).sum() + len(members)
        if total < lowest:  # so that moves which only seem to pay, by rounding, can't go on for ever
            lowest, idle = total, 0
    return float(total)
