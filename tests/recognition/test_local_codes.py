import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.utils.estimator_checks import check_estimator

from tagseg.arrays import unit
from tagseg.progress import Cancelled
from tagseg.recognition.local_codes import LocalSparseCoder, SupervisedSparseCoder

RNG = np.random.default_rng(0)
Y = np.arange(60) % 3
PARTS = RNG.normal(size=(3, 2, 16))  # each class is made of two kinds of sub-image
X = PARTS[Y[:, None], RNG.integers(2, size=(60, 6))] + 0.3 * RNG.normal(size=(60, 6, 16))
CODERS = [LocalSparseCoder(), LocalSparseCoder("line"), LocalSparseCoder(eps=0.6), SupervisedSparseCoder()]
every = pytest.mark.parametrize("coder", CODERS, ids=str)


@pytest.mark.parametrize(
    "coder", [LocalSparseCoder(atoms=4, rounds=1), SupervisedSparseCoder(rounds=1)], ids=str
)
def test_scikit_learns_conventions(coder):
    rounding = {"check_methods_subset_invariance": "It allows less than single precision's rounding."}
    check_estimator(coder, on_skip=None, expected_failed_checks=rounding)


@every
def test_the_nearest_image_is_of_the_same_class(coder):
    codes = unit(coder.fit(X[:45], Y[:45]).transform(X))
    assert (Y[(codes[45:] @ codes[:45].T).argmax(axis=1)] == Y[45:]).all()


@every
def test_an_image_is_the_maximum_of_its_sub_images(coder):
    coder.fit(X, Y)
    assert_allclose(coder.transform(X[:1])[0], coder.transform(X[0]).max(axis=0), atol=5e-3)


@every
@pytest.mark.parametrize("images", [X[:1], X[:3], X[:3, 0], np.ones((3, 2, 4))], ids=lambda x: str(x.shape))
def test_the_smallest_collections_get_codes(coder, images):
    codes = coder.fit_transform(images.astype(np.float16), Y[: len(images)])
    assert np.isfinite(codes).all()
    assert codes.any()


def test_tags_may_overlap_or_be_missing_and_the_atoms_stay_bounded():
    tags = np.column_stack([Y == 0, Y < 2, Y < 0, np.arange(60) == 0])
    codes = unit(SupervisedSparseCoder(atoms=12, max_samples=200).fit_transform(X, tags))
    assert codes.shape == (60, 12)
    assert (Y[(codes @ codes.T - np.eye(60)).argmax(axis=1)] == Y).mean() > 0.9


@every
def test_learning_and_coding_can_be_cancelled(coder):
    def cancel(*args):
        raise Cancelled

    with pytest.raises(Cancelled):
        coder.fit(X, Y, progress=cancel)
    with pytest.raises(Cancelled):
        coder.fit(X, Y).transform(X, progress=cancel)
