import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy.linalg import subspace_angles
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from tagseg.errors import TagSegError
from tagseg.solvers.pairs import discriminant_axes, draw_pairs


@pytest.mark.parametrize("seed", range(5))
def test_half_of_the_pairs_share_a_tag(seed):
    rng = np.random.default_rng(seed)
    tags = rng.random((40, 5)) < [0, 0.2, 0.3, 0.5, 2]
    pairs = draw_pairs(tags, 500, rng=rng)
    first, second = pairs.members.T
    assert_array_equal(pairs.match, (tags[first] & tags[second])[:, :-1].any(axis=1))
    assert pairs.match.sum() == 250
    assert (first != second).all()


def test_tags_that_all_overlap_still_give_pairs_to_split():
    pairs = draw_pairs(~np.eye(3, dtype=bool), 20, rng=np.random.default_rng(0))
    assert np.diff(pairs.members[~pairs.match]).all()


def test_one_class_is_refused():
    with pytest.raises(TagSegError, match="one class"):
        draw_pairs(np.tile([True, False], (5, 1)), 20, rng=np.random.default_rng(0))


def test_the_axes_span_fishers_discriminant():
    rng, labels = np.random.default_rng(0), np.arange(300) % 3
    samples = (2 * rng.normal(size=(3, 6))[labels] + rng.normal(size=(300, 6))) @ rng.normal(size=(6, 6))
    pairs = draw_pairs(labels[:, None] == np.arange(3), 100_000, rng=rng)
    axes = discriminant_axes(samples - samples.mean(axis=0), pairs, 2, shrinkage=0)
    fisher = LinearDiscriminantAnalysis().fit(samples, labels).scalings_
    assert subspace_angles(samples @ axes, samples @ fisher).max() < 0.02
