import cvxpy as cp
import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.linear_model import Lasso

from tagseg.arrays import unit
from tagseg.errors import TagSegError
from tagseg.solvers.sparse_coding import explained_energy, sparse_codes

RNG = np.random.default_rng(0)
ATOMS = unit(RNG.normal(size=(30, 12))) * RNG.uniform(0.5, 2, (30, 1))
SAMPLES = unit(RNG.normal(size=(6, 12)))
GRAM, CORRELATIONS = ATOMS @ ATOMS.T, SAMPLES @ ATOMS.T


def test_a_linear_kernel_gives_the_lasso():
    codes = sparse_codes(GRAM, CORRELATIONS, 0.1, tolerance=1e-6)
    lasso = Lasso(alpha=0.1 / (2 * 12), fit_intercept=False, tol=1e-10, max_iter=100_000)
    assert_allclose(codes, lasso.fit(ATOMS.T, SAMPLES.T).coef_, atol=1e-3)


@pytest.mark.parametrize("shape", [(), (40,), (5, 40)])
def test_coherent_kernel_atoms_reach_the_optimum_of_cvxpy(shape):
    rng = np.random.default_rng(1)
    points = rng.random((45, 2))
    kernel = np.exp(-4 * ((points[:, None] - points) ** 2).sum(axis=2))
    gram, correlations, penalty = kernel[:40, :40], kernel[40:, :40], rng.uniform(0.05, 0.2, shape)
    x = cp.Variable((5, 40))
    error = sum(cp.quad_form(row, cp.psd_wrap(gram)) for row in x) - 2 * cp.sum(cp.multiply(correlations, x))
    objective = error + cp.sum(cp.multiply(np.broadcast_to(penalty, x.shape), cp.abs(x)))
    best = cp.Problem(cp.Minimize(objective)).solve(solver="CLARABEL")
    x.value = sparse_codes(gram, correlations, penalty, tolerance=1e-5)
    assert objective.value == pytest.approx(best, abs=1e-4)
    x.value = sparse_codes(gram, correlations, penalty)
    assert objective.value == pytest.approx(best, rel=2e-3)


def test_explained_energy_is_what_the_residual_lacks():
    codes = sparse_codes(GRAM, CORRELATIONS, 0.3)
    errors = ((SAMPLES - codes @ ATOMS) ** 2).sum(axis=1)
    assert_allclose(1 - explained_energy(GRAM, CORRELATIONS, codes), errors)


def test_repeated_and_zero_atoms_are_harmless():
    atoms = np.array([[1.0, 0], [1, 0], [0, 0]])
    assert_allclose(sparse_codes(atoms @ atoms.T, atoms[:1] @ atoms.T, 0.2), [[0.9, 0, 0]])


def test_each_sweep_admits_one_atom():
    assert np.count_nonzero(sparse_codes(np.eye(5), np.ones((1, 5)), 0.1, max_sweeps=2)) == 2


def test_no_samples_give_no_codes():
    assert sparse_codes(GRAM, CORRELATIONS[:0], 0.1).shape == (0, 30)


@pytest.mark.parametrize(
    ("correlations", "penalty", "message"),
    [
        (CORRELATIONS.T, 0.1, "don't fit"),
        (CORRELATIONS * np.nan, 0.1, "finite"),
        (CORRELATIONS, -1, "0 or more"),
        (CORRELATIONS, [1, 2], "one per atom"),
    ],
)
def test_bad_input_is_named(correlations, penalty, message):
    with pytest.raises(TagSegError, match=message):
        sparse_codes(GRAM, correlations, penalty)
