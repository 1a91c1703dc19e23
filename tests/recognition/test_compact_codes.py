import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import make_blobs, make_circles
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC
from sklearn.utils.estimator_checks import check_estimator

from tagseg.errors import TagSegError
from tagseg.recognition.compact_codes import CompactEmbedding, HammingClassifier

X, Y = make_blobs(240, 10, centers=6, cluster_std=2, random_state=0)


def quick(bits=12, **options):
    return CompactEmbedding(bits, pairs=2000, population=32, generations=5, landmarks=40, **options)


@pytest.mark.parametrize(
    "estimator", [quick(2), HammingClassifier(quick(6))], ids=["embedding", "classifier"]
)
def test_scikit_learns_conventions(estimator):
    check_estimator(estimator, on_skip=None)


@pytest.mark.parametrize(
    "classifier",
    [
        HammingClassifier(quick()),
        HammingClassifier(quick(terminals="features"), weighted=True),
        make_pipeline(quick(), LinearSVC()),
    ],
)
def test_unseen_samples_are_classified(classifier):
    assert classifier.fit(X[:160], Y[:160]).score(X[160:], Y[160:]) > 0.9


def test_codes_separate_what_no_line_can():
    points, rings = make_circles(300, noise=0.05, factor=0.4, random_state=0)
    assert HammingClassifier(quick()).fit(points[:200], rings[:200]).score(points[200:], rings[200:]) > 0.95


@pytest.mark.parametrize("weighted", [False, True])
def test_a_score_compares_the_nearest_with_the_tag_and_without(weighted):
    tags = np.column_stack([Y < 2, Y % 3 == 1, np.arange(240) == 0, Y < 0, Y >= 0])[:100]
    classifier = HammingClassifier(quick(), weighted=weighted).fit(X[:100], tags)
    bits = classifier.embedding_.transform(X)
    weights = classifier.embedding_.alphas_ if weighted else np.ones(12)
    distances = ((bits[100:, None] != bits[:100]) @ weights / weights.sum())[..., None]
    expected = np.where(tags, 1, distances).min(axis=1) - np.where(tags, distances, 1).min(axis=1)
    expected[:, 3] = -1
    assert_allclose(classifier.decision_function(X[100:]), expected, atol=6e-4)


def test_samples_with_the_same_code_vote():
    twins = np.repeat(X[:2], 5, axis=0)
    classifier = HammingClassifier(quick()).fit(twins, [0, 1, 1, 1, 1, 2, 2, 2, 2, 0])
    assert_array_equal(classifier.predict(X[:2]), [1, 2])


def test_a_tag_for_each_of_three_images_gives_three_codes():
    assert len(np.unique(quick().fit_transform(X[:3].astype(np.float16), ["a", "b", "c"]), axis=0)) == 3


def test_the_bounded_sample_keeps_a_rare_class():
    rows = np.r_[np.flatnonzero(Y > 0), np.flatnonzero(Y == 0)[:2]]
    classifier = HammingClassifier(quick(max_samples=30)).fit(X[rows], Y[rows])
    assert len(classifier.embedding_.landmarks_) == 30
    assert_array_equal(classifier.predict(X[rows[-2:]]), [0, 0])


def test_identical_images_get_one_code():
    assert not quick(2).fit_transform(np.ones((6, 4)), np.arange(6) % 2).any()


def test_one_class_is_refused():
    with pytest.raises(TagSegError, match="one class"):
        quick().fit(X, np.zeros(240, int))
