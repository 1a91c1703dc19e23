import numpy as np
import pytest
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import SVC

from tagseg.errors import TagSegError
from tagseg.solvers.svm import support_vector_machines


def problem(seed, count=60):
    rng = np.random.default_rng(seed)
    points = rng.normal(size=(count, 3))
    points[-5:] = points[:5]  # copies, whose tags may disagree
    return points, points + rng.normal(size=points.shape) > [0, 1, -1.5]


@pytest.mark.parametrize("C", [0.01, 1, 100])
@pytest.mark.parametrize("seed", range(3))
def test_it_agrees_with_libsvm_from_any_start(seed, C):
    points, tags = problem(seed)
    gram = rbf_kernel(points, gamma=0.5)
    elsewhere = support_vector_machines(points @ points.T, tags, C=C)
    oracles = [SVC(kernel="precomputed", C=C, tol=1e-6).fit(gram, column) for column in tags.T]
    optimum = sum(
        np.abs(v := o.dual_coef_[0]).sum() - v @ gram[np.ix_(o.support_, o.support_)] @ v / 2 for o in oracles
    )
    for start in (None, elsewhere):
        found = support_vector_machines(gram, tags, C=C, start=start, tolerance=1e-4)
        assert found.objective == pytest.approx(optimum, rel=1e-4)
        assert (
            pytest.approx(np.array([o.decision_function(gram) for o in oracles]), abs=5e-3)
            == found.scores(gram).T
        )
        assert found.coefficients.sum(axis=1) == pytest.approx(0, abs=1e-9)
        multipliers = np.where(tags.T, 1, -1) * found.coefficients
        assert ((multipliers >= 0) & (multipliers <= C)).all()


def test_a_tag_on_all_samples_or_on_none_scores_a_constant():
    found = support_vector_machines(np.eye(3), np.array([[True, False]] * 3), C=1)
    assert found.scores(np.ones((1, 3))).tolist() == [[1, -1]]
    assert found.objective == 0


@pytest.mark.parametrize(
    ("gram", "C", "message"),
    [(np.eye(3), 1, "square"), (np.full((2, 2), np.nan), 1, "finite"), (np.eye(2), 0, "above 0")],
)
def test_bad_input_is_named(gram, C, message):
    with pytest.raises(TagSegError, match=message):
        support_vector_machines(gram, np.eye(2, dtype=bool), C=C)
