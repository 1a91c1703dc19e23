import numpy as np
import pytest
import scipy.special
from sklearn.linear_model import LogisticRegression

from tagseg.solvers.softmax import fit_softmax, softmax


def problem(seed, *, soft):
    """Correlated inputs off the origin, labels from a noisy linear rule, and uneven weights."""
    rng = np.random.default_rng(seed)
    inputs = (rng.normal(size=(300, 8)) @ rng.normal(0, 0.2, (8, 8)) + 0.5).astype(np.float32)
    scores = (inputs - 0.5) @ rng.normal(size=(8, 4)) + rng.gumbel(size=(300, 4))
    targets = scipy.special.softmax(scores, axis=1) if soft else np.eye(4)[scores.argmax(axis=1)]
    return inputs, targets.astype(np.float32), rng.uniform(0, 3, 300)


def predict(coefficients, inputs):
    return softmax(inputs @ coefficients[:-1] + coefficients[-1])


def by_scikit_learn(inputs, targets, weights, ridge):
    """A soft label is one weighted row per class. The intercept is a column, so that the ridge shrinks it."""
    design = np.column_stack([inputs, np.ones(len(inputs))])
    rows, classes = np.indices(targets.shape).reshape(2, -1)
    model = LogisticRegression(C=1 / (ridge * weights.sum()), fit_intercept=False, tol=1e-9, max_iter=2000)
    return model.fit(design[rows], classes, (weights[:, None] * targets).ravel()).coef_.T


@pytest.mark.parametrize("soft", [False, True])
@pytest.mark.parametrize("ridge", [1e-4, 1e-2, 1.0])
def test_it_agrees_with_scikit_learn(ridge, soft):
    inputs, targets, weights = problem(0, soft=soft)
    expected = by_scikit_learn(inputs, targets, weights, ridge)
    found = fit_softmax(inputs, targets, weights=weights, ridge=ridge)
    np.testing.assert_allclose(found, expected, atol=0.02)
    np.testing.assert_allclose(predict(found, inputs), predict(expected, inputs), atol=3e-3)


def test_weights_act_as_repeated_rows():
    inputs, targets, weights = problem(1, soft=True)
    counts = weights.astype(int)
    weighted = fit_softmax(inputs, targets, weights=counts, ridge=1e-2)
    repeats = (np.repeat(part, counts, axis=0) for part in (inputs, targets))
    repeated = fit_softmax(*repeats, weights=np.ones(counts.sum()), ridge=1e-2)
    np.testing.assert_allclose(weighted, repeated, atol=5e-3)


def test_repeated_features_separable_classes_and_an_absent_class():
    inputs = np.repeat(np.eye(2, dtype=np.float32), 5, axis=1)
    found = fit_softmax(inputs, np.eye(2, 3, dtype=np.float32), weights=np.ones(2), ridge=1e-6)
    np.testing.assert_allclose(predict(found, inputs), np.eye(2, 3), atol=1e-3)


def test_softmax_does_not_overflow():
    scores = np.random.default_rng(0).normal(0, 1000, (3, 4, 5)).astype(np.float32)
    np.testing.assert_allclose(softmax(scores), scipy.special.softmax(scores, axis=-1), atol=1e-6)
