import itertools

import cvxpy as cp
import numpy as np
import pytest

from tagseg import TagSegError, select_prototypes
from tagseg.progress import Cancelled
from tagseg.solvers.prototypes_cvxpy import solve_program

ROUNDING = 1e-5
"""The fast solver works in single precision."""


def kernel(seed, size, dimensions=4):
    points = np.random.default_rng(seed).normal(size=(size, dimensions))
    points /= np.linalg.norm(points, axis=1, keepdims=True)
    return points @ points.T


def cost_of(rows, similarity, penalty, weights=1):
    return ((similarity.max(axis=0) - similarity[list(rows)].max(axis=0)) * weights).sum() + penalty * len(
        rows
    )


def brute_force(similarity, penalty, weights=1):
    rows = range(len(similarity))
    subsets = itertools.chain.from_iterable(itertools.combinations(rows, size + 1) for size in rows)
    return min(cost_of(subset, similarity, penalty, weights) for subset in subsets)


def small_problem(seed):
    """Rectangular, of either sign; some have ties, heavy tails, or weights that include zero."""
    rng = np.random.default_rng(seed)
    shape = rng.integers(1, 9), rng.integers(1, 30)
    draws = (
        rng.normal(size=shape),
        -rng.random(shape),
        rng.integers(3, size=shape),
        rng.standard_cauchy(shape),
    )
    weights = rng.integers(4, size=shape[1]) if seed % 3 else np.ones(shape[1])
    return draws[seed % 4], 10 ** rng.uniform(-2, 1.5), weights


def test_planted_clusters_each_get_one_prototype():
    cluster = np.arange(120) % 6
    points = np.eye(6)[cluster] + np.random.default_rng(0).normal(0, 0.05, (120, 6))
    points /= np.linalg.norm(points, axis=1, keepdims=True)
    found = select_prototypes(points @ points.T, 1.0)
    assert len(found.indices) == 6
    np.testing.assert_array_equal(cluster[found.assignment], cluster)


def test_small_problems_against_brute_force():
    for seed in range(200):
        similarity, penalty, weights = small_problem(seed)
        found = select_prototypes(similarity, penalty, weights=weights)
        optimum = brute_force(similarity, penalty, weights)
        assert found.lower_bound <= optimum * (1 + ROUNDING), seed
        assert found.objective == pytest.approx(optimum, rel=1e-3), seed


@pytest.mark.parametrize(("solver", "problems"), [("fast", 200), ("cvxpy", 12)])
def test_the_parts_of_an_answer_agree(solver, problems):
    for seed in range(problems):
        similarity, penalty, weights = small_problem(seed)
        found = select_prototypes(similarity, penalty, weights=weights, solver=solver)
        served = similarity[found.assignment, np.arange(similarity.shape[1])]
        np.testing.assert_array_equal(found.indices, np.unique(found.assignment))
        np.testing.assert_array_equal(served, similarity[found.indices].max(axis=0))
        assert found.objective == pytest.approx(cost_of(found.indices, similarity, penalty, weights)), seed
        assert 0 <= found.lower_bound <= found.objective, seed


@pytest.mark.parametrize(("seed", "penalty"), [(0, 0.1), (1, 0.3), (2, 1.0), (3, 2.0), (4, 5.0)])
def test_against_the_linear_and_integer_programs(seed, penalty):
    similarity = kernel(seed, 50)
    relaxed, exact = (solve_program(1 - similarity, penalty, integer=whole)[1] for whole in (False, True))
    found = select_prototypes(similarity, penalty)
    assert found.objective == pytest.approx(exact, rel=1e-3)
    assert relaxed * (1 - 2e-3) <= found.lower_bound <= relaxed * (1 + ROUNDING)
    assert select_prototypes(similarity, penalty, solver="cvxpy").lower_bound == pytest.approx(relaxed)


def test_the_program_has_the_optimum_of_its_dual():
    similarity, levels = kernel(0, 20), cp.Variable((1, 20))
    dual = cp.Problem(cp.Maximize(-cp.sum(levels)), [cp.sum(cp.pos(similarity - levels), axis=1) <= 0.7])
    assert solve_program(-similarity, 0.7)[1] == pytest.approx(dual.solve(solver="CLARABEL"), rel=1e-6)


def test_a_fractional_optimum_leaves_a_gap():
    # Each row serves two of three samples: half of every row would do, but two whole ones are needed.
    found = select_prototypes(-10 * np.eye(3), 1.0)
    assert found.objective == 2
    assert found.lower_bound == pytest.approx(1.5, rel=1e-2)


@pytest.mark.parametrize("solver", ["fast", "cvxpy"])
def test_a_penalty_below_every_distance_keeps_all_samples(solver):
    similarity = kernel(0, 25)
    penalty = 0.99 * (1 - similarity[~np.eye(25, dtype=bool)].max())
    np.testing.assert_array_equal(select_prototypes(similarity, penalty, solver=solver).assignment, range(25))


@pytest.mark.parametrize("solver", ["fast", "cvxpy"])
def test_a_penalty_of_twice_the_samples_keeps_the_row_with_the_largest_sum(solver):
    similarity = kernel(1, 25)
    assert list(select_prototypes(similarity, 50, solver=solver).indices) == [similarity.sum(axis=1).argmax()]


@pytest.mark.parametrize("seed", range(5))
def test_weights_act_as_repeated_columns(seed):
    similarity, weights = kernel(seed, 40), np.random.default_rng(seed).integers(5, size=40)
    weighted = select_prototypes(similarity, 1.5, weights=weights)
    repeated = select_prototypes(np.repeat(similarity, weights, axis=1), 1.5)
    assert weighted.objective == pytest.approx(repeated.objective, rel=1e-3)


@pytest.mark.parametrize("seed", range(5))
def test_order_and_column_offsets_do_not_matter(seed):
    similarity, rng = kernel(seed, 60), np.random.default_rng(seed)
    disguised = rng.permutation(rng.permutation(similarity), axis=1) + rng.normal(0, 1e6, 60)
    expected, found = select_prototypes(similarity, 1.0), select_prototypes(disguised, 1.0)
    assert found.lower_bound == pytest.approx(expected.lower_bound, rel=2e-3)
    # Where the relaxation is fractional, rounding it is a search, and its order counts a little.
    assert found.objective == pytest.approx(expected.objective, rel=1e-2)


def test_of_duplicates_only_one_is_chosen():
    similarity = kernel(0, 30)
    found = select_prototypes(np.tile(similarity, (3, 3)), 3.0)
    assert len(set(found.indices % 30)) == len(found.indices)
    assert found.objective == pytest.approx(3 * select_prototypes(similarity, 1.0).objective, rel=1e-3)


@pytest.mark.parametrize("penalty", [0, 1e-9, 1])
def test_identical_samples_need_one_prototype(penalty):
    found = select_prototypes(np.ones((40, 40)), penalty)
    assert (len(found.indices), found.objective) == (1, penalty)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("dtype", "scale"), [(np.float64, 1e-300), (np.float64, 1e300), (np.float32, 1e-36), (np.float32, 3e38)]
)
@pytest.mark.parametrize("solver", ["fast", "cvxpy"])
def test_units_do_not_matter(solver, dtype, scale):
    similarity = kernel(2, 30)
    expected = select_prototypes(similarity, 1.0, solver=solver)
    found = select_prototypes((similarity * scale).astype(dtype), scale, solver=solver)
    assert found.objective / scale == pytest.approx(expected.objective, rel=1e-3)
    assert found.lower_bound / scale == pytest.approx(expected.lower_bound, rel=1e-3)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("penalty", [0, 1e-320, 1e-50, 1e-12])
def test_a_vanishing_penalty_keeps_all_samples(penalty, dtype):
    found = select_prototypes(kernel(0, 30).astype(dtype), penalty)
    np.testing.assert_array_equal(found.indices, range(30))
    assert found.objective == 30 * penalty


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("penalty", [1e6, 1e12, 1e30])
def test_an_enormous_penalty_still_keeps_the_best_row(penalty, dtype):
    similarity = kernel(0, 30).astype(dtype)
    found = select_prototypes(similarity, penalty)
    assert list(found.indices) == [similarity.sum(axis=1).argmax()]
    assert found.lower_bound == pytest.approx(found.objective, rel=1e-3)


@pytest.mark.parametrize("seed", range(10))
def test_nearly_equal_samples_do_not_swap_for_ever(seed):
    # As in a blank picture: one prototype serves all, and every other would do about as well.
    points = 1 + np.random.default_rng(seed).normal(0, 1e-3, (400, 8))
    points /= np.linalg.norm(points, axis=1, keepdims=True)
    assert len(select_prototypes(points @ points.T, 0.8).indices) == 1


def test_a_large_problem_is_certified_repeatable_and_left_untouched():
    similarity = kernel(0, 600).astype(np.float32)
    before = similarity.copy()
    first, second = (select_prototypes(similarity, 1.2) for _ in range(2))
    assert first.objective <= 1.01 * first.lower_bound
    np.testing.assert_array_equal(first.indices, second.indices)
    np.testing.assert_array_equal(similarity, before)


@pytest.mark.parametrize(
    "convert", [np.ndarray.tolist, np.asfortranarray, np.uint8, np.float16, lambda x: x.astype(">f4")]
)
def test_any_kind_of_array_will_do(convert):
    similarity = np.random.default_rng(0).integers(200, size=(8, 20))
    assert select_prototypes(convert(similarity), 150).objective == brute_force(similarity, 150)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"similarity": [1.0, 2.0]}, r"must be a matrix .* not shape \(2,\)"),
        ({"similarity": np.empty((0, 3))}, r"at least one entry, not shape \(0, 3\)"),
        ({"similarity": [[1, np.nan], [0, 1]]}, "NaN or infinity"),
        ({"similarity": [[1, -np.inf], [0, 1]]}, "NaN or infinity"),
        ({"similarity": [[1, 0], [1]]}, "similarity must be an array of real numbers"),
        ({"similarity": [["cow", "grass"]]}, "similarity must be an array of real numbers"),
        ({"similarity": 1j * np.eye(2)}, "similarity must be an array of real numbers"),
        ({"penalty": -1}, "penalty must be finite and not negative, not -1"),
        ({"penalty": np.nan}, "penalty must be finite"),
        ({"penalty": np.inf}, "penalty must be finite"),
        ({"weights": [1]}, "weights must be 2 finite numbers"),
        ({"weights": [1, -1]}, "none negative"),
        ({"weights": [1, np.nan]}, "weights must be 2 finite numbers"),
        ({"solver": "simplex"}, "no solver called 'simplex'. Use 'fast' or 'cvxpy'"),
        ({"solver": "simplex", "penalty": 0}, "no solver called 'simplex'"),
    ],
)
def test_bad_input_is_named(change, message):
    with pytest.raises(TagSegError, match=message):
        select_prototypes(**{"similarity": np.eye(2), "penalty": 1.0} | change)


def test_progress_counts_rounds_and_can_cancel():
    rounds = []

    def cancel_the_third(stage, done, total):
        rounds.append(done)
        if len(rounds) == 3:
            raise Cancelled

    with pytest.raises(Cancelled):
        select_prototypes(-10 * np.eye(3), 1.0, progress=cancel_the_third)
    assert rounds == [0, 1, 2]
