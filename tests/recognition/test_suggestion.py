from pathlib import Path

import numpy as np
import pytest
from scipy.special import expit
from sklearn.metrics import confusion_matrix
from sklearn.neighbors import KNeighborsClassifier
from sklearn.utils.estimator_checks import check_estimator

from tagseg.features.descriptors import Described
from tagseg.progress import silent
from tagseg.recognition.baselines import LinearClassifier, NearestClassifier
from tagseg.recognition.calibration import calibrate
from tagseg.recognition.comparison import confusion_of, cross_validate
from tagseg.recognition.methods import SUGGESTERS
from tagseg.recognition.ridge import KernelRidgeClassifier
from tagseg.recognition.suggestion import Rater, Recipe, folds


def clouds(count, rng, classes=4, spread=1.0):
    labels = rng.integers(classes, size=count)
    vectors = 2 * np.eye(classes, 8)[labels] + spread * rng.normal(size=(count, 8))
    images = Described([Path(str(k)) for k in range(count)], {"deep": vectors.astype(np.float16)})
    return images, np.eye(classes, dtype=bool)[labels]


@pytest.mark.parametrize("estimator", [KernelRidgeClassifier(), LinearClassifier(), NearestClassifier()])
def test_they_are_scikit_learn_estimators(estimator):
    check_estimator(estimator, on_skip=None)


def test_nearest_neighbour_agrees_with_scikit_learn():
    rng = np.random.default_rng(0)
    known, labels, new = rng.normal(size=(60, 5)), rng.integers(4, size=60), rng.normal(size=(30, 5))
    found = NearestClassifier(channels=(5,)).fit(known, labels).predict(new)
    assert (found == KNeighborsClassifier(1).fit(known, labels).predict(new)).all()


def test_calibration_finds_the_logistic_that_made_the_tags():
    rng = np.random.default_rng(0)
    scores = rng.normal(size=(4000, 3))
    truth = expit(3 * scores - 1)
    fitted = calibrate(scores, rng.random(scores.shape) < truth, exclusive=False)
    assert np.abs(fitted(scores) - truth).max() < 0.05


def test_scores_that_are_always_wrong_do_not_turn_the_order_round():
    scores = np.random.default_rng(0).normal(size=(200, 3))
    chances = calibrate(scores, scores < 0, exclusive=False)(scores)
    assert (np.diff(np.take_along_axis(chances, scores.argsort(axis=1), 1)) >= 0).all()


@pytest.mark.parametrize("method", ["default", "svm"])
def test_a_confidence_is_the_share_of_such_suggestions_that_are_right(method):
    rng = np.random.default_rng(1)
    (known, tags), (new, truth) = clouds(400, rng), clouds(3000, rng)
    scores, chances = Rater(Recipe(SUGGESTERS[method]), known, tags, silent)(new, silent)
    best = np.arange(len(new)), scores.argmax(axis=1)
    for part in np.array_split(np.argsort(chances[best]), 3):
        assert chances[best][part].mean() == pytest.approx(truth[best][part].mean(), abs=0.08)


def test_an_image_of_a_kind_that_has_no_tag_is_not_suggested_with_confidence():
    images, tags = clouds(90, np.random.default_rng(0), classes=3, spread=0.25)
    rows = np.flatnonzero(~tags[:40, 2])
    rate = Rater(Recipe(SUGGESTERS["default"]), images.take(rows), tags[rows, :2], silent)
    sure = rate(images.take(np.arange(40, 90)), silent)[1].max(axis=1)
    assert np.mean(sure[tags[40:, 2]]) < 0.15
    assert np.median(sure[~tags[40:, 2]]) > 0.9


def test_folds_spread_each_tag_and_never_hold_out_its_only_image():
    tags = np.eye(4, dtype=bool)[np.repeat([0, 1, 2, 3], [9, 3, 2, 1])]
    parts = folds(tags)
    assert sorted(np.concatenate(parts)) == list(range(14))
    assert [sorted(tags[part].sum(axis=0)[k] for part in parts) for k in range(3)] == [
        [3] * 3,
        [1] * 3,
        [0, 1, 1],
    ]


def test_confusion_is_the_usual_one_for_one_tag_and_pairs_misses_with_mistakes_for_several():
    rng = np.random.default_rng(0)
    scores, labels = rng.normal(size=(50, 4)), rng.integers(4, size=50)
    assert (
        confusion_of(scores, np.eye(4, dtype=bool)[labels]) == confusion_matrix(labels, scores.argmax(1))
    ).all()
    several = confusion_of(np.array([[0.9, 0.1, 0.8]]), np.array([[True, True, False]]))
    assert several.tolist() == [[1, 0, 0], [0, 0, 1], [0, 0, 0]]


def test_cross_validation_does_not_see_the_tags_that_it_tests():
    rng = np.random.default_rng(0)
    images, tags = clouds(200, rng, spread=0.2)
    recipe = Recipe(SUGGESTERS["default"])
    assert cross_validate(recipe, images, tags, silent).score == 1
    assert cross_validate(recipe, images, rng.permutation(tags), silent).score < 0.4


def test_a_few_images_with_several_tags_do_not_give_every_image_every_tag():
    tags = np.array([[1, 1, 0], [1, 0, 1], [1, 1, 0], [1, 0, 1]], bool)
    misleading = np.where(tags, -0.5, 0.5)
    chances = calibrate(misleading, tags, exclusive=False)(np.array([[1.0, 1.0, -1.0]]))
    assert (chances >= 0.5).tolist() == [[True, True, False]]
