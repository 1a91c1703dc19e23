import numpy as np
from numpy.testing import assert_allclose
from sklearn.linear_model import orthogonal_mp

from tagseg.arrays import unit
from tagseg.solvers.simultaneous_pursuit import learn_supervised_dictionary, simultaneous_pursuit

RNG = np.random.default_rng(0)
ATOMS, SAMPLES = unit(RNG.normal(size=(30, 12))), unit(RNG.normal(size=(7, 12)))
GRAM, EVEN = ATOMS @ ATOMS.T, np.ones(30)


def test_one_sample_with_unit_weights_is_orthogonal_matching_pursuit():
    for sample in SAMPLES:
        code, dense = simultaneous_pursuit(GRAM, sample[None] @ ATOMS.T, EVEN, sparsity=5), np.zeros(30)
        dense[code.support] = code.coefficients[0]
        assert_allclose(dense, orthogonal_mp(ATOMS.T, sample, n_nonzero_coefs=5), atol=1e-9)


def test_a_group_follows_the_plain_pursuit_on_rescaled_atoms():
    weights = np.random.default_rng(1).uniform(0.3, 3, 30)
    scaled, residual, support = ATOMS / weights[:, None], SAMPLES, []
    for _ in range(6):
        support.append(np.linalg.norm(residual @ scaled.T, axis=0).argmax())
        residual = SAMPLES - SAMPLES @ np.linalg.pinv(scaled[support]) @ scaled[support]
    code = simultaneous_pursuit(GRAM, SAMPLES @ ATOMS.T, weights, sparsity=6)
    assert code.support.tolist() == support
    assert_allclose(SAMPLES - code.coefficients @ ATOMS[support], residual, atol=1e-9)


def test_it_stops_when_nothing_is_left():
    assert simultaneous_pursuit(GRAM, GRAM[[3, 3]], EVEN, sparsity=9).support.tolist() == [3]
    assert len(simultaneous_pursuit(GRAM, SAMPLES @ ATOMS.T, EVEN, sparsity=30).support) == 12
    assert simultaneous_pursuit(GRAM, np.zeros((2, 30)), EVEN, sparsity=9).coefficients.shape == (2, 0)


def test_learning_finds_each_groups_plane_and_keeps_unused_atoms():
    rng = np.random.default_rng(2)
    samples = unit(np.vstack([rng.random((40, 2)) @ ATOMS[k : k + 2] for k in (0, 2)]))
    start = unit(ATOMS[:5] + 0.1 * rng.normal(size=(5, 12)))
    found = learn_supervised_dictionary(
        samples, np.split(np.arange(80), 2), start, weighting="atom", sparsity=2
    )
    assert found.costs[0] > 0.02
    assert found.costs[-1] < 1e-6
    assert_allclose(found.atoms[4], start[4])
