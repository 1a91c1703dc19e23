import numpy as np
import pytest
from sklearn.linear_model import Lasso
from sklearn.metrics.pairwise import rbf_kernel

from tagseg.solvers.kernel_dictionaries import descriptor_dictionaries, ensemble_dictionary
from tagseg.solvers.sparse_coding import explained_energy

WEIGHTS = np.array([0.7, 0.3])
PENALTY = 0.1


@pytest.fixture
def samples():
    rng = np.random.default_rng(0)
    return [rng.normal(size=(60, width)) / np.sqrt(2 * width) for width in (6, 9)]


def ensemble(samples, points):
    return sum(w * rbf_kernel(a, b, gamma=1) for w, a, b in zip(WEIGHTS, samples, points, strict=True))


def test_with_linear_kernels_codes_are_the_lasso_on_stacked_descriptors(samples):
    stacked = np.hstack([np.sqrt(w) * rows for w, rows in zip(WEIGHTS, samples, strict=True)])
    gram = sum(w * rows @ rows.T for w, rows in zip(WEIGHTS, samples, strict=True))
    dictionary, kernel = ensemble_dictionary(samples, gram, 8, rng=np.random.default_rng(0))
    lasso = Lasso(PENALTY / (2 * stacked.shape[1]), fit_intercept=False, tol=1e-8)
    expected = lasso.fit(stacked.T @ dictionary.mixes, stacked.T).coef_
    assert dictionary.codes(kernel, PENALTY) == pytest.approx(expected, abs=5e-3)
    assert dictionary.gram.diagonal() == pytest.approx(1)


def test_each_round_of_moving_atoms_lowers_the_objective(samples):
    objectives = []
    for rounds in range(5):
        dictionary, kernel = descriptor_dictionaries(
            samples, WEIGHTS, np.arange(8), penalty=PENALTY, rounds=rounds
        )
        assert kernel == pytest.approx(ensemble(samples, dictionary.points))
        assert dictionary.gram == pytest.approx(ensemble(dictionary.points, dictionary.points))
        codes = dictionary.codes(kernel, PENALTY)
        objectives.append(
            PENALTY * np.abs(codes).sum() - explained_energy(dictionary.gram, kernel, codes).sum()
        )
    assert (np.diff(objectives) < 0).all()


def test_a_lone_atom_moves_to_the_middle_of_a_symmetric_cloud():
    corners = 0.2 * np.array([[1.0, 1], [1, -1], [-1, 1], [-1, -1]])
    dictionary, _ = descriptor_dictionaries([corners], np.ones(1), np.arange(1), penalty=PENALTY, rounds=10)
    assert dictionary.points[0] == pytest.approx(np.zeros((1, 2)), abs=1e-3)
