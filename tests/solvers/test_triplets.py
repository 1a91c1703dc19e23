import itertools

import numpy as np
import pytest

from tagseg.errors import TagSegError
from tagseg.progress import Cancelled
from tagseg.solvers.triplets import choose_triplets, learn_weights
from tests.benchmarks.triplet_speed import solve_with_cvxpy


def solve(rows, **options):
    return learn_weights(np.asarray(rows), rng=np.random.default_rng(0), **options)


@pytest.mark.parametrize("C", [0.01, 0.1, 3])
def test_agrees_with_cvxpy(C):
    rng = np.random.default_rng(1)
    rows = rng.normal(rng.normal(0, 0.3, 20), 1, (120, 20))
    rows[0], rows[1] = 0, -np.abs(rows[1])
    weights, objective = solve_with_cvxpy(rows, C)
    found = solve(rows, C=C)
    assert found.objective == pytest.approx(objective, rel=2e-4)
    assert found.objective * (1 - 1e-4) <= found.lower_bound <= objective * (1 + 1e-5)
    # The objective is strongly convex, so the gap bounds the distance to the optimum.
    assert np.sum((found.weights - weights) ** 2) / 2 <= 1e-4 * objective
    assert found.weights.min() == 0


@pytest.mark.parametrize("C", [0.01, 10])
def test_one_triplet_has_a_closed_form(C):
    positive = np.array([2.0, 0, 1])
    found = solve([[2.0, -3, 1]], C=C, tolerance=1e-6)
    np.testing.assert_allclose(found.weights, min(C, 1 / 5) * positive, atol=1e-3)


def test_no_triplets_give_no_weights():
    assert solve(np.empty((0, 3))).weights.tolist() == [0, 0, 0]


@pytest.mark.parametrize(("rows", "C"), [([[np.nan]], 1), ([1.0], 1), ([[1.0]], 0)])
def test_bad_input_is_refused(rows, C):
    with pytest.raises(TagSegError):
        solve(rows, C=C)


def test_can_be_cancelled():
    def cancel(stage, done, total):
        raise Cancelled

    with pytest.raises(Cancelled):
        solve([[1.0]], progress=cancel)


@pytest.mark.parametrize(("images", "share"), [(40, 0.1), (40, 0.9), (3, 0.5)])
def test_triplets_follow_the_rule_patch_by_patch(images, share):
    rng = np.random.default_rng(0)
    distances, same = rng.random((images, 12)), np.arange(images) < share * images
    expected = set()
    for order in np.argsort(distances.T):
        near = [i for i in order[:5] if same[i]] or [next(i for i in order if same[i])]
        far = [i for i in order[:5] if not same[i]] or [next(i for i in order if not same[i])]
        expected |= set(itertools.product(near, far))
    assert list(zip(*choose_triplets(distances, same), strict=True)) == sorted(expected)


@pytest.mark.parametrize("same", [True, False])
def test_one_kind_of_image_makes_no_triplets(same):
    assert not len(choose_triplets(np.ones((4, 2)), np.full(4, same))[0])
