import numpy as np
from scipy.spatial.distance import cdist

from tagseg.solvers.set_distances import lifted, nearest_distances


def test_agrees_with_brute_force_and_is_zero_to_itself():
    sets = np.random.default_rng(0).normal(size=(6, 19, 7))
    found = nearest_distances(sets[0, :11], lifted(sets))
    np.testing.assert_allclose(found, [cdist(sets[0, :11], each).min(axis=1) for each in sets], atol=2e-3)
    assert found[0].max() < 2e-3
