import pytest
from sklearn.utils.estimator_checks import check_estimator

from tagseg.restoration.dictionaries import KSVD, MultilevelDictionary


@pytest.mark.parametrize(
    "estimator", [MultilevelDictionary(levels=2, atoms=2, members=2), KSVD(atoms=3, sparsity=1, rounds=2)]
)
def test_they_follow_scikit_learns_conventions(estimator):
    check_estimator(estimator, on_skip=None)
