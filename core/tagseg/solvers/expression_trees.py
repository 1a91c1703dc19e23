"""Genetic programming's inner loops: random expression trees, their offspring and their signs.

A tree is a row of integers in prefix order, so a subtree is a slice. A node is one of the five
functions, one of 201 constants from -1 to 1, or `FIRST_FEATURE` plus a coordinate's number. A population
is a (trees, `MAX_NODES`) array, with each row's length beside it.
"""

import numpy as np
from numpy.typing import NDArray

from tagseg.arrays import Floats
from tagseg.jit import compiled

Nodes = NDArray[np.int32]
Bytes = NDArray[np.uint8]

ADD, SUBTRACT, MULTIPLY, DIVIDE, IF, FIRST_CONSTANT = range(6)
ZERO = FIRST_CONSTANT + 100
FIRST_FEATURE = ZERO + 101

MAX_DEPTH = 10
MAX_NODES = 128
"""Trees bloat within the depth limit too, and time grows with their size."""

_TOURNAMENT = 7
_CROSSOVER = 0.9
_CONSTANT_SHARE = 0.1
_BLOCK = 512  # samples at a time, so that the stack stays in the processor's first cache


@compiled
def arity(node: int) -> int:
    return 0 if node >= FIRST_CONSTANT else 3 if node == IF else 2


@compiled
def seed_population(trees: Nodes, sizes: Nodes, features: int, rng: np.random.Generator) -> None:
    """Ramped half-and-half: 2 to 6 levels, with every other tree full."""
    for row in range(len(trees)):
        sizes[row] = _grow(trees[row], 2 + row // 2 % 5, row % 2 == 0, features, rng)


@compiled
def breed(
    trees: Nodes,
    sizes: Nodes,
    ranks: Nodes,
    children: Nodes,
    child_sizes: Nodes,
    features: int,
    rng: np.random.Generator,
) -> None:
    """The best tree lives on in row 0. Each other child is a parent with one subtree replaced.

    `ranks` lists the rows, best first. A graft that would break a limit is not made.
    """
    fresh = np.empty(MAX_NODES, np.int32)
    for row in range(len(children)):
        parent = _winner(ranks, rng) if row else ranks[0]
        tree, size, child = trees[parent], sizes[parent], children[row]
        if rng.random() < _CROSSOVER:
            mate = _winner(ranks, rng)
            donor, first = trees[mate], int(rng.random() * sizes[mate])
        else:
            _grow(fresh, 3, row < 0, features, rng)
            donor, first = fresh, 0
        cut = int(rng.random() * size)
        resume, added = _end(tree, cut), _end(donor, first) - first
        length = cut + added + size - resume
        fits = row > 0 and length <= MAX_NODES
        if fits:
            for at in range(length):
                if cut <= at < cut + added:
                    child[at] = donor[first + at - cut]
                else:
                    child[at] = tree[at if at < cut else at - length + size]
            fits = depth(child, length) <= MAX_DEPTH
        if not fits:
            length = size
            for at in range(size):
                child[at] = tree[at]
        child_sizes[row] = length


@compiled
def depth(tree: Nodes, size: int) -> int:
    """In levels: a lone terminal has one."""
    below, top = np.empty(size, np.int64), 0
    for at in range(size - 1, -1, -1):
        deepest = 0
        for _ in range(arity(tree[at])):
            top -= 1
            deepest = max(deepest, below[top])
        below[top] = deepest + 1
        top += 1
    return int(below[0])


@compiled
def signs(trees: Nodes, sizes: Nodes, columns: Floats) -> Bytes:
    """(samples, trees): 1 where a tree's value is positive and finite. `columns` is (features, samples)."""
    samples = columns.shape[1]
    positive = np.empty((samples, len(trees)), np.uint8)
    stack = np.empty((2 * MAX_DEPTH + 1, _BLOCK), np.float32)
    for start in range(0, samples, _BLOCK):
        count = min(_BLOCK, samples - start)
        for row in range(len(trees)):
            top = -1
            for at in range(sizes[row] - 1, -1, -1):
                node = trees[row, at]
                top += 1 - arity(node)
                # Operands lie last first, so the result overwrites the last one.
                last = stack[top]
                if node >= FIRST_FEATURE:
                    column = columns[node - FIRST_FEATURE, start : start + count]
                    for i in range(count):
                        last[i] = column[i]
                    continue
                if node >= FIRST_CONSTANT:
                    constant = np.float32((node - ZERO) / 100)
                    for i in range(count):
                        last[i] = constant
                    continue
                other = stack[top + 1]
                if node == ADD:
                    for i in range(count):
                        last[i] = other[i] + last[i]
                elif node == SUBTRACT:
                    for i in range(count):
                        last[i] = other[i] - last[i]
                elif node == MULTIPLY:
                    for i in range(count):
                        last[i] = other[i] * last[i]
                elif node == DIVIDE:
                    for i in range(count):
                        quotient = other[i] / last[i]
                        last[i] = np.float32(1) if abs(last[i]) < np.float32(1e-9) else quotient
                else:
                    test = stack[top + 2]
                    for i in range(count):
                        then, otherwise = other[i], last[i]
                        last[i] = then if test[i] > 0 else otherwise
            block = positive[start : start + count]
            for i in range(count):
                block[i, row] = (stack[0, i] > 0) & (stack[0, i] < np.inf)
    return positive


@compiled
def _grow(tree: Nodes, levels: int, full: bool, features: int, rng: np.random.Generator) -> int:
    """Write a random tree, and return its size."""
    pending = np.empty(2 * levels + 1, np.int64)  # the level of each operand still to be written
    pending[0], waiting, size = 1, 1, 0
    while waiting:
        waiting -= 1
        level = pending[waiting]
        has_room = level < levels and size + waiting + 4 <= MAX_NODES
        if has_room and (full or level == 1 or rng.random() < 0.5):
            tree[size] = int(rng.random() * FIRST_CONSTANT)
        elif rng.random() < _CONSTANT_SHARE:
            tree[size] = FIRST_CONSTANT + int(rng.random() * (FIRST_FEATURE - FIRST_CONSTANT))
        else:
            tree[size] = FIRST_FEATURE + int(rng.random() * features)
        for _ in range(arity(tree[size])):
            pending[waiting] = level + 1
            waiting += 1
        size += 1
    return size


@compiled
def _end(tree: Nodes, at: int) -> int:
    """Where the subtree that starts `at` stops."""
    waiting = 1
    while waiting:
        waiting += arity(tree[at]) - 1
        at += 1
    return at


@compiled
def _winner(ranks: Nodes, rng: np.random.Generator) -> int:
    """The best of a tournament, drawn at once: the least of n uniform numbers is 1 - U^(1/n)."""
    return int(ranks[int((1 - (1 - rng.random()) ** (1 / _TOURNAMENT)) * len(ranks))])
