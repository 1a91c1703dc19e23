import cvxpy as cp
import numpy as np
import pytest
from scipy.spatial.distance import pdist, squareform
from sklearn.kernel_ridge import KernelRidge
from sklearn.model_selection import LeaveOneOut, cross_val_predict

from tagseg.solvers.kernel_weights import Problem, lp_mkl, product_kernel_learning, simple_mkl
from tagseg.solvers.validated_weights import held_out_error, validated_weights


def problem(machines=1, count=24, **options):
    """Of four channels, the first two tell the tags apart."""
    rng = np.random.default_rng(0)
    points = rng.normal(size=(4, count, 2))
    tags = (points[0] + points[1] + 0.3 * rng.normal(size=(count, 2)) > 0)[:, :machines]
    distances = np.array([pdist(channel, "sqeuclidean") / 4 for channel in points], np.float32)
    return Problem(distances, tags, C=2, **options)


def dual_optimum(given, p):
    labels = np.where(given.tags, 1, -1)
    v, bounds = cp.Variable(labels.shape), cp.Variable(given.kernels)
    a = cp.multiply(labels, v)
    constraints = [a >= 0, a <= given.C, cp.sum(v, axis=0) == 0]
    grams = [np.exp(-width * squareform(channel)) for channel in given.distances for width in given.widths]
    for bound, gram in zip(bounds, grams, strict=True):
        values, vectors = np.linalg.eigh(gram)
        constraints.append(cp.sum_squares((vectors * np.sqrt(values.clip(0))).T @ v) <= bound)
    norm = cp.norm(bounds, p / (p - 1) if p > 1 else "inf")
    return cp.Problem(cp.Maximize(cp.sum(a) - norm / 2), constraints).solve()


def slopes(function, at, step):
    return [(function(at + nudge) - function(at - nudge)) / (2 * step) for nudge in step * np.eye(len(at))]


@pytest.mark.parametrize("machines", [1, 2])
@pytest.mark.parametrize("widths", [[1.0], [0.1, 1, 10]])
def test_simple_mkl_reaches_the_dual_optimum(machines, widths):
    given = problem(machines, widths=np.array(widths))
    found = simple_mkl(given, tolerance=1e-3, max_rounds=200)
    assert found.objective == pytest.approx(dual_optimum(given, 1), rel=1e-3)
    assert found.weights.sum() == pytest.approx(1)
    assert found.weights.min() >= 0


@pytest.mark.parametrize(("p", "machines"), [(1, 1), (2, 1), (4, 1), (2, 2)])
def test_lp_mkl_reaches_the_dual_optimum(p, machines):
    given = problem(machines)
    found = lp_mkl(given, p=p, max_rounds=200)
    assert found.objective == pytest.approx(dual_optimum(given, p), rel=1e-3)
    assert np.linalg.norm(found.weights, p) == pytest.approx(1)


@pytest.mark.parametrize("product", [False, True])
def test_the_gradient_matches_central_differences(product):
    given, weights = problem(2, product=product), np.array([0.4, 0.3, 0.2, 0.5])
    expected = slopes(lambda w: given.solve(w).objective, weights, 0.01)
    assert given.gradient(given.solve(weights)) == pytest.approx(expected, rel=0.01, abs=0.03)


@pytest.mark.parametrize("learn", [simple_mkl, lp_mkl, product_kernel_learning])
def test_the_objective_never_rises_and_noise_weighs_least(learn):
    given = problem(2, count=80, product=learn is product_kernel_learning)
    found = [learn(given, max_rounds=rounds) for rounds in range(6)]
    objectives = [each.objective for each in found]
    assert objectives == sorted(objectives, reverse=True)
    assert found[-1].weights[:2].min() > found[-1].weights[2:].max() >= 0


def test_product_learning_does_not_leap_to_the_identity_kernel():
    columns = np.random.default_rng(0).normal(size=(30, 150, 1))
    distances = np.array([pdist(column, "sqeuclidean") / 2 for column in columns], np.float32)
    found = product_kernel_learning(Problem(distances, columns[0] * columns[1] > 0, C=10, product=True))
    assert np.exp(-found.weights @ distances).max() > 0.1


def test_held_out_errors_and_their_slopes_match_refitting():
    given, weights = problem(2, count=12), np.array([0.4, 0.3, 0.2, 0.1])
    distances, targets = given.distances.astype(float), given.tags - given.tags.mean(axis=0)
    gram = sum(w * np.exp(-squareform(channel)) for w, channel in zip(weights, distances, strict=True))
    held_out = cross_val_predict(KernelRidge(0.1, kernel="precomputed"), gram, targets, cv=LeaveOneOut())
    error, gradient = held_out_error(distances, given.tags, weights, 0.1)
    assert error == pytest.approx(np.square(held_out - targets).sum())
    expected = slopes(
        lambda w: held_out_error(distances, given.tags, w[:-1], w[-1])[0], [*weights, 0.1], 1e-5
    )
    assert gradient == pytest.approx(expected)


def test_validation_prefers_the_telling_channels():
    given = problem(2, count=100)
    weights = validated_weights(given.distances, given.tags)
    assert weights.sum() == pytest.approx(1)
    assert weights[:2].min() > 2 * weights[2:].max()
