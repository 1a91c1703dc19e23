"""Evolutionary compact embedding: a binary code whose bits are evolved one by one, and boosted.

Liu, Shao and Li, "Evolutionary compact embedding for large-scale image classification", 2015. A bit is
the sign h of an expression tree. Pair n = (i, j) has s = 1 if it matches, or else -1, and a weight w:

    minimise  e = sum of w_n where h(x_i) h(x_j) != s_n,   by genetic programming
    alpha = 1 - 2e,   w_n *= exp(-alpha s_n h(x_i) h(x_j))   (Gentle AdaBoost)

Random batch parallel learning deals the pairs into batches, each of which boosts its share of the bits.
"""

import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from tagseg.arrays import Flags, Floats, Indices
from tagseg.errors import TagSegError, stop
from tagseg.jit import compiled
from tagseg.parallel import each
from tagseg.progress import Cancelled, Progress, silent
from tagseg.solvers.expression_trees import MAX_NODES, ZERO, Bytes, Nodes, breed, seed_population, signs
from tagseg.solvers.pairs import Pairs

_ATTEMPTS = 3


@dataclass(frozen=True)
class Breeding:
    population: int
    generations: int
    patience: int
    """A bit is done after this many generations without a gain."""


@dataclass(frozen=True, eq=False)
class Bit:
    tree: Nodes
    errors: list[float]
    """The least weighted error in each generation."""

    @property
    def alpha(self) -> float:
        return 1 - 2 * self.errors[-1]


_BLANK = Bit(np.array([ZERO], np.int32), [0.5])
"""Takes the place of a bit that no attempt found. It is always 0, so it adds to no distance."""


@dataclass(frozen=True, eq=False)
class Embedding:
    bits: list[Bit]

    @property
    def alphas(self) -> Floats:
        return np.array([bit.alpha for bit in self.bits])

    def encode(self, samples: Floats) -> Flags:
        """(samples, bits)."""
        trees = np.array([np.resize(bit.tree, MAX_NODES) for bit in self.bits])
        sizes = np.array([len(bit.tree) for bit in self.bits], np.int32)
        return signs(trees, sizes, np.ascontiguousarray(samples.T, np.float32)).view(bool)


def evolve_embedding(
    samples: Floats,
    pairs: Pairs,
    bits: int,
    *,
    rng: np.random.Generator,
    breeding: Breeding,
    batches: int = 1,
    rebalance: bool = True,
    progress: Progress = silent,
) -> Embedding:
    """Random batch parallel learning on standardised `samples`. The result is the same on any cores."""
    if min(bits, batches, breeding.generations, breeding.patience, breeding.population - 1) < 1:
        raise TagSegError("Evolution needs at least one bit, one batch, one generation and two trees.")
    batches = min(batches, bits, int(pairs.match.sum()))
    streams = rng.spawn(batches)
    shuffled = rng.permutation(len(pairs.match))
    shuffled = shuffled[np.argsort(pairs.match[shuffled], kind="stable")]  # each batch gets both kinds
    found: list[list[Bit]] = [[] for _ in range(batches)]
    abandoned = threading.Event()

    def check() -> None:
        if abandoned.is_set():
            raise Cancelled

    def learn(batch: int) -> None:
        rows = np.sort(shuffled[batch::batches])
        own = Pairs(pairs.members[rows], pairs.match[rows])
        stream = boost(samples, own, rng=streams[batch], breeding=breeding, rebalance=rebalance, check=check)
        for _ in range(batch, bits, batches):
            found[batch].append(next(stream))

    def report(stage: str, done: int, total: int) -> None:
        progress(stage, sum(map(len, found)), bits)

    try:
        list(each(learn, range(batches), stage="Evolving codes", progress=report, failed=stop))
    finally:
        abandoned.set()
    return Embedding([bit for batch in found for bit in batch])


def boost(
    samples: Floats,
    pairs: Pairs,
    *,
    rng: np.random.Generator,
    breeding: Breeding,
    rebalance: bool,
    check: Callable[[], None] = lambda: None,
) -> Iterator[Bit]:
    """Bits without end, each evolved for the pairs that those before it got wrong.

    `rebalance` gives the matching pairs half of the weight again after each bit. Among many classes, a
    bit can split only half of the other pairs, so otherwise those take all the weight and leave no signal.
    `check` is called every generation, and may raise.
    """
    used, members = np.unique(pairs.members, return_inverse=True)
    columns = np.ascontiguousarray(samples[used].T, np.float32)
    weights = np.full(len(members), 1 / len(members))
    while True:
        attempts = (
            _evolve(columns, members, pairs.match, weights, breeding, rng, check) for _ in range(_ATTEMPTS)
        )
        bit = next((bit for bit in attempts if bit.alpha > 0), _BLANK)
        yield bit
        first, second = Embedding([bit]).encode(columns.T)[members.T, 0]
        weights *= np.exp(np.where((first == second) == pairs.match, -bit.alpha, bit.alpha))
        if rebalance:
            weights /= np.where(pairs.match, weights[pairs.match].sum(), weights[~pairs.match].sum())
        weights /= weights.sum()


def _evolve(
    columns: Floats,
    members: Indices,
    match: Flags,
    weights: Floats,
    breeding: Breeding,
    rng: np.random.Generator,
    check: Callable[[], None],
) -> Bit:
    trees, children = np.zeros((2, breeding.population, MAX_NODES), np.int32)
    sizes, child_sizes = np.zeros((2, breeding.population), np.int32)
    seed_population(trees, sizes, len(columns), rng)
    # Whole numbers add up exactly, so equal bits tie and the smaller tree wins.
    units = np.rint(weights * 2**30).astype(np.int32)
    costs, unsplit, total = np.where(match, units, -units), units[~match].sum(), units.sum()
    history: list[float] = []
    while True:
        check()
        positive = signs(trees, sizes, columns)
        errors = (unsplit + _split_costs(positive, members, costs)) / total
        errors[positive.min(axis=0) == positive.max(axis=0)] = 1
        ranks = np.lexsort((sizes, errors)).astype(np.int32)
        history.append(float(errors[ranks[0]]))
        stalled = len(history) > breeding.patience and history[-1] == history[-1 - breeding.patience]
        if stalled or len(history) == breeding.generations or history[-1] == 0:
            return Bit(trees[ranks[0], : sizes[ranks[0]]].copy(), history)
        breed(trees, sizes, ranks, children, child_sizes, len(columns), rng)
        trees, sizes, children, child_sizes = children, child_sizes, trees, sizes


@compiled
def _split_costs(positive: Bytes, members: Indices, costs: Nodes) -> Nodes:
    """Per tree, the sum of the costs of the pairs that it splits. The trees are the vector's lanes."""
    sums = np.zeros(positive.shape[1], np.int32)
    for pair in range(len(members)):
        first, second, cost = members[pair, 0], members[pair, 1], costs[pair]
        for tree in range(len(sums)):
            sums[tree] += cost if positive[first, tree] != positive[second, tree] else np.int32(0)
    return sums
