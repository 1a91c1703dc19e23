import cvxpy as cp
import numpy as np
import pytest
from numpy.testing import assert_allclose

from tagseg.arrays import unit
from tagseg.errors import TagSegError
from tagseg.solvers.local_coding import constrained_codes, learn_local_dictionary, local_codes, local_update
from tagseg.solvers.sparse_coding import sparse_codes

RNG = np.random.default_rng(0)
ATOMS, SAMPLES = unit(RNG.normal(size=(20, 8))), unit(RNG.normal(size=(5, 8)))
both = pytest.mark.parametrize("weighting", ["atom", "line"])


def weights(weighting):
    reach = (SAMPLES @ ATOMS.T)[..., None] if weighting == "line" else 1
    return ((SAMPLES[:, None] - reach * ATOMS) ** 2).sum(axis=2)


@both
def test_penalised_codes_match_cvxpy_and_the_lasso_on_rescaled_atoms(weighting):
    found, w = local_codes(SAMPLES, ATOMS, weighting=weighting, tolerance=1e-6), weights(weighting)
    x = cp.Variable(found.shape)
    cp.Problem(
        cp.Minimize(cp.sum_squares(SAMPLES - x @ ATOMS) + 0.1 * cp.sum(cp.multiply(w, cp.abs(x))))
    ).solve(solver="CLARABEL")
    assert_allclose(found, x.value, atol=1e-3)
    scaled = ATOMS / w[0, :, None]
    lasso = sparse_codes(scaled @ scaled.T, SAMPLES[:1] @ scaled.T, 0.1, tolerance=1e-6)
    assert_allclose(found[0], lasso[0] / w[0], atol=1e-3)


@both
def test_constrained_codes_match_cvxpy(weighting):
    found = constrained_codes(SAMPLES, ATOMS, weighting=weighting, eps=0.3, tolerance=1e-6)
    x = cp.Variable(found.shape)
    cost = cp.sum(cp.multiply(weights(weighting), cp.abs(x)))
    cp.Problem(cp.Minimize(cost), [cp.norm(SAMPLES - x @ ATOMS, axis=1) <= 0.3]).solve(solver="CLARABEL")
    assert_allclose(found, x.value, atol=2e-3)
    assert np.linalg.norm(SAMPLES - found @ ATOMS, axis=1).max() <= 0.3 + 1e-6


def test_an_error_out_of_reach_gets_the_best_fit():
    found = constrained_codes(SAMPLES, ATOMS[:3], weighting="atom", eps=0.01)
    assert_allclose(found, SAMPLES @ np.linalg.pinv(ATOMS[:3]), atol=0.01)


@both
def test_a_sample_on_an_atom_uses_it_alone(weighting):
    assert_allclose(local_codes(ATOMS[:4], ATOMS, weighting=weighting), np.eye(4, 20), atol=1e-3)


@both
def test_the_update_minimises_the_objective(weighting):
    atoms, codes = ATOMS[:3], np.random.default_rng(1).normal(size=(5, 3))
    reach = SAMPLES @ atoms.T if weighting == "line" else np.ones((5, 3))
    p = cp.Variable(atoms.shape)
    charges = sum(
        abs(x) * cp.sum_squares(SAMPLES[i] - reach[i, k] * p[k]) for (i, k), x in np.ndenumerate(codes)
    )
    cp.Problem(cp.Minimize(cp.sum_squares(SAMPLES - codes @ p) + 0.4 * charges)).solve(solver="CLARABEL")
    assert_allclose(local_update(SAMPLES, codes, atoms, weighting, 0.4), p.value, atol=1e-4)


@both
def test_learning_recovers_planted_atoms_with_their_signs(weighting):
    rng = np.random.default_rng(2)
    samples = unit(ATOMS[np.arange(400) % 4] + 0.02 * rng.normal(size=(400, 8)))
    found = learn_local_dictionary(samples, 4, rng=rng, weighting=weighting)
    assert (ATOMS[:4] @ found.atoms.T).max(axis=1).min() > 0.99
    assert found.costs[-1] <= found.costs[0]


def test_bad_settings_are_named():
    with pytest.raises(TagSegError, match="'plane'"):
        local_codes(SAMPLES, ATOMS, weighting="plane")
    with pytest.raises(TagSegError, match="eps"):
        constrained_codes(SAMPLES, ATOMS, weighting="atom", eps=0)
