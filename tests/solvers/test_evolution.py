import threading
from itertools import islice

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from tagseg.errors import TagSegError
from tagseg.progress import Cancelled
from tagseg.solvers import expression_trees as et
from tagseg.solvers.evolution import Breeding, Embedding, boost, evolve_embedding
from tagseg.solvers.pairs import draw_pairs

RNG = np.random.default_rng(0)
LABELS = np.arange(120) % 4
SAMPLES = RNG.normal(size=(4, 5))[LABELS] + 0.7 * RNG.normal(size=(120, 5))
PAIRS = draw_pairs(LABELS[:, None] == np.arange(4), 600, rng=RNG)
QUICK = Breeding(population=40, generations=8, patience=8)


def agreement(embedding):
    """s u for each pair and bit: 1 where the bit is right about the pair."""
    first, second = embedding.encode(SAMPLES)[PAIRS.members.T]
    return np.where((first == second) == PAIRS.match[:, None], 1, -1)


def interpret(nodes, columns):
    """The value and the depth of the tree that an iterator of nodes begins with."""
    node = next(nodes)
    if node >= et.FIRST_FEATURE:
        return columns[node - et.FIRST_FEATURE], 1
    if node >= et.FIRST_CONSTANT:
        return np.full_like(columns[0], (node - et.ZERO) / 100), 1
    values, depths = zip(*[interpret(nodes, columns) for _ in range(3 if node == et.IF else 2)], strict=True)
    rule = {
        et.ADD: np.add,
        et.SUBTRACT: np.subtract,
        et.MULTIPLY: np.multiply,
        et.DIVIDE: lambda a, b: np.where(abs(b) < 1e-9, 1, a / b),
        et.IF: lambda a, b, c: np.where(a > 0, b, c),
    }
    return rule[node](*values), max(depths) + 1


def test_offspring_are_whole_trees_whose_signs_match_a_recursive_interpreter():
    rng = np.random.default_rng(1)
    columns = (rng.normal(size=(4, 700)) * [[1], [1], [0], [1e30]]).astype(np.float32)
    trees, sizes = np.zeros((60, et.MAX_NODES), np.int32), np.zeros(60, np.int32)
    et.seed_population(trees, sizes, 4, rng)
    for _ in range(12):
        for tree, size, found in zip(trees, sizes, et.signs(trees, sizes, columns).T, strict=True):
            nodes = iter(tree[:size].tolist())
            with np.errstate(all="ignore"):
                value, depth = interpret(nodes, columns)
            assert not list(nodes)
            assert depth <= et.MAX_DEPTH
            assert_array_equal(found, np.isfinite(value) & (value > 0))
        largest_first = np.argsort(-sizes).astype(np.int32)
        et.breed(trees.copy(), sizes.copy(), largest_first, trees, sizes, 4, rng)


def test_the_exponential_loss_is_the_product_of_the_normalisers():
    found = evolve_embedding(
        SAMPLES, PAIRS, 10, rng=np.random.default_rng(0), breeding=QUICK, rebalance=False
    )
    errors, alphas = np.array([bit.errors[-1] for bit in found.bits]), found.alphas
    normalisers = (1 - errors) * np.exp(-alphas) + errors * np.exp(alphas)
    assert np.exp(-agreement(found) @ alphas).mean() == pytest.approx(normalisers.prod(), rel=1e-5)
    assert normalisers.prod() < 0.8


def test_rebalancing_gives_each_kind_of_pair_half_of_the_weight():
    found = evolve_embedding(SAMPLES, PAIRS, 6, rng=np.random.default_rng(0), breeding=QUICK)
    right = agreement(found)
    weights, wrong = np.exp(-right[:, :-1] @ found.alphas[:-1]), right[:, -1] < 0
    halves = [np.average(wrong[kind], weights=weights[kind]) for kind in (PAIRS.match, ~PAIRS.match)]
    assert found.bits[-1].errors[-1] == pytest.approx(np.mean(halves), abs=1e-5)


def test_elitism_never_loses_the_best_tree_and_no_bit_is_constant():
    found = evolve_embedding(SAMPLES, PAIRS, 7, rng=np.random.default_rng(0), breeding=QUICK, batches=3)
    assert len(found.bits) == 7
    assert all((np.diff(bit.errors) <= 0).all() and bit.errors[-1] < 0.5 for bit in found.bits)
    assert any(bit.errors[-1] < bit.errors[0] for bit in found.bits)
    assert found.encode(SAMPLES).std(axis=0).all()


def test_one_batch_is_plain_boosting():
    batched = evolve_embedding(SAMPLES, PAIRS, 5, rng=np.random.default_rng(3), breeding=QUICK, batches=1)
    stream = boost(SAMPLES, PAIRS, rng=np.random.default_rng(3).spawn(1)[0], breeding=QUICK, rebalance=True)
    plain = Embedding(list(islice(stream, 5)))
    assert_array_equal(batched.encode(SAMPLES), plain.encode(SAMPLES))
    assert_allclose(batched.alphas, plain.alphas)


def test_samples_that_cannot_be_told_apart_get_blank_bits():
    found = evolve_embedding(SAMPLES * 0, PAIRS, 2, rng=np.random.default_rng(0), breeding=QUICK)
    assert not found.alphas.any()
    assert not found.encode(SAMPLES).any()


def test_cancelling_stops_the_threads():
    before, calls = set(threading.enumerate()), []

    def cancel(*args):
        calls.extend(set(threading.enumerate()) - before)
        raise Cancelled

    with pytest.raises(Cancelled):
        evolve_embedding(SAMPLES, PAIRS, 10**7, rng=RNG, breeding=QUICK, batches=2, progress=cancel)
    for thread in calls:
        thread.join(30)
    assert calls
    assert not any(thread.is_alive() for thread in calls)


def test_no_bits_is_refused():
    with pytest.raises(TagSegError, match="at least one bit"):
        evolve_embedding(SAMPLES, PAIRS, 0, rng=RNG, breeding=QUICK)
