import cvxpy as cp
import numpy as np
import pytest

from tests.benchmarks.group_lasso import group_lasso


@pytest.mark.parametrize(("seed", "penalty"), [(0, 0.02), (1, 0.2), (2, 1.0), (3, 10.0)])
def test_it_reaches_the_optimum_of_cvxpy(seed, penalty):
    points = np.random.default_rng(seed).normal(size=(30, 3))
    points /= np.linalg.norm(points, axis=1, keepdims=True)
    similarity = points @ points.T
    shares = cp.Variable(similarity.shape, nonneg=True)
    objective = cp.sum(cp.multiply(1 - similarity, shares)) + penalty * cp.sum(cp.norm(shares, axis=1))
    optimum = cp.Problem(cp.Minimize(objective), [cp.sum(shares, axis=0) == 1]).solve(solver="CLARABEL")

    shares.value = group_lasso(similarity, penalty)

    np.testing.assert_allclose(shares.value.sum(axis=0), 1, atol=1e-5)
    assert objective.value == pytest.approx(optimum, rel=1e-3)
