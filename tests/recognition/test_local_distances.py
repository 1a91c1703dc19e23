import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score

from tagseg.errors import TagSegError
from tagseg.progress import Cancelled
from tagseg.recognition import patch_sets
from tagseg.recognition.local_distances import VOTES, LocalDistanceClassifier, fit_logistic
from tagseg.recognition.patch_sets import plain_distances, plain_matches

MARKS = np.random.default_rng(9).normal(size=(3, 8))


def pictures(tags, seed=0):
    """Clutter of two types. Patch k of the first type is the mark of tag k, if the image has that tag."""
    rng = np.random.default_rng(seed)
    made = [(rng.normal(size=(10, 8)), rng.normal(size=(4, 3))) for _ in tags]
    for (patches, _), row in zip(made, np.asarray(tags, bool), strict=True):
        patches[:3][row] = MARKS[row] + rng.normal(0, 0.05, (row.sum(), 8))
    return made


LABELS = np.arange(30) % 3
X = pictures(np.eye(3)[LABELS])


@pytest.mark.parametrize("vote", VOTES)
def test_one_telling_patch_is_enough(vote):
    names = np.array(["a", "b", "c"])[LABELS]
    assert cross_val_score(LocalDistanceClassifier(vote=vote), X, names, cv=3).min() == 1


def test_the_telling_patch_gets_the_weight_and_the_credit():
    model = LocalDistanceClassifier().fit(X, LABELS)
    assert (model.weights_.argmax(axis=1) == LABELS).all()
    query = (X[4][0][::-1], X[4][1])
    for marked, clutter in (model.matches(1, query), plain_matches(X[1], query, X)):
        assert (marked.shares.argmax(), marked.partners[1]) == (1, 8)
        assert marked.shares.sum() + clutter.shares.sum() == pytest.approx(1)


def test_posteriors_rank_the_same_class_first():
    posteriors = LocalDistanceClassifier().fit(X, LABELS).posteriors(pictures(np.eye(3), seed=1))
    assert (LABELS[np.argsort(-posteriors)[:, :10]] == np.arange(3)[:, None]).all()


def test_without_whitening_distances_are_the_published_ones(monkeypatch):
    monkeypatch.setattr(patch_sets, "_IMAGES_AT_ONCE", 7)
    model = LocalDistanceClassifier(whitening=0).fit(X, LABELS)
    exact = np.array(
        [np.concatenate([cdist(*pair).min(axis=1) for pair in zip(X[0], x, strict=True)]) for x in X]
    )
    np.testing.assert_allclose(model.distances(X)[:, 0], exact @ model.weights_[0], atol=2e-3)
    np.testing.assert_allclose(plain_distances(X[:1], X, whitening=0)[0], exact.mean(axis=1), atol=2e-3)
    assert model.distances(X).diagonal().max() < 2e-3


def test_several_tags_an_image():
    kinds = np.array([[1, 0, 0], [0, 1, 0], [1, 1, 0], [0, 0, 0]])
    tags = np.tile(kinds, (10, 1))
    model = LocalDistanceClassifier().fit(pictures(tags), tags)
    scores = model.decision_function(pictures(kinds, seed=1))
    assert np.isfinite(scores).all()
    assert ((scores > 0) == kinds).all()


def test_a_large_class_does_not_outvote_a_class_of_one():
    labels = np.array([0] * 12 + [1] * 4 + [2])
    model = LocalDistanceClassifier().fit(pictures(np.eye(3)[labels]), labels)
    twin = pictures(np.eye(3)[labels])[-1]
    assert model.predict([*pictures(np.eye(3)[:2], seed=1), twin]).tolist() == [0, 1, 2]


@pytest.mark.parametrize("tags", [[0, 1], [[1, 0], [1, 1]]])
def test_two_identical_flat_images(tags):
    flat = [(np.zeros((3, 2)),)] * 2
    assert np.isfinite(LocalDistanceClassifier().fit(flat, tags).tag_scores(flat)).all()


def test_many_images_are_subsampled_the_same_way_each_time():
    first, second = (LocalDistanceClassifier(max_samples=9).fit(X, LABELS) for _ in range(2))
    assert np.bincount(LABELS[first.rows_]).tolist() == [3, 3, 3]
    np.testing.assert_array_equal(first.posteriors(X), second.posteriors(X))


def test_the_logistic_agrees_with_scikit_learn():
    distances = np.random.default_rng(0).normal(size=50)
    distances = (distances - distances.mean()) / distances.std()
    same = distances < -1
    oracle = LogisticRegression(C=10, tol=1e-10).fit(distances[:, None], same)
    np.testing.assert_allclose(
        fit_logistic(distances, same), [*oracle.coef_[0], *oracle.intercept_], rtol=1e-3
    )
    assert fit_logistic(distances, ~same)[0] == 0


@pytest.mark.parametrize(
    ("options", "images", "message"),
    [
        ({"vote": "loudest"}, X, "vote must be"),
        ({"C": 0}, X, "C must be"),
        ({"whitening": 2}, X, "whitening"),
        ({}, X[:-1], "29 images and 30 labels"),
        ({}, [*X[:-1], X[-1][:1]], "same shapes"),
        ({}, [*X[:-1], (X[0][0] * np.nan, X[0][1])], "finite"),
        ({}, np.ones((30, 4)), "tuple of"),
    ],
)
def test_bad_input_is_named(options, images, message):
    with pytest.raises(TagSegError, match=message):
        LocalDistanceClassifier(**options).fit(images, LABELS)


def test_can_be_cancelled():
    def cancel(stage, done, total):
        if stage == "Learning distances":
            raise Cancelled

    with pytest.raises(Cancelled):
        LocalDistanceClassifier().fit(X, LABELS, progress=cancel)
