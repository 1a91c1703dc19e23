import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.base import clone
from sklearn.preprocessing import KernelCenterer
from sklearn.svm import SVC
from sklearn.utils.estimator_checks import check_estimator

from tagseg.errors import TagSegError
from tagseg.progress import Cancelled
from tagseg.recognition.channels import kernel_alignment
from tagseg.recognition.kernel_codes import KernelCodeClassifier
from tagseg.recognition.kernel_learning import COMBINATIONS, KernelLearningClassifier

CHANNELS = (3, 2, 4)
METHODS = {name: KernelLearningClassifier(name, channels=CHANNELS) for name in COMBINATIONS} | {
    f"codes-{approach}": KernelCodeClassifier(approach, channels=CHANNELS) for approach in (1, 2)
}


@pytest.fixture(params=METHODS)
def method(request):
    return clone(METHODS[request.param])


def blobs(count=45, seed=0, classes=3):
    """The first channel tells the classes apart, and the others are noise."""
    y = np.arange(count) % classes
    X = np.random.default_rng(seed).normal(size=(count, sum(CHANNELS)))
    X[np.arange(count), y] += 6
    return X, y


def relative_distances(new, X, columns):
    return (
        cdist(new[:, columns], X[:, columns], "sqeuclidean")
        / cdist(*[X[:, columns]] * 2, "sqeuclidean").mean()
    )


@pytest.mark.parametrize("estimator", [KernelLearningClassifier(), KernelCodeClassifier(atoms=16)], ids=str)
def test_scikit_learns_conventions(estimator):
    check_estimator(estimator, on_skip=None)


def test_it_learns_whatever_the_units_of_a_channel(method):
    (X, y), (new, truth) = blobs(), blobs(seed=1)
    scores = method.fit(X, y).decision_function(new)
    assert method.score(new, truth) >= 0.9
    assert method.weights_.shape == (3,)
    assert method.weights_.argmax() == 0
    units = np.repeat([1 / 64, 1024, 1], CHANNELS)
    assert method.fit(X * units, y).decision_function(new * units) == pytest.approx(scores, abs=0.05)


def test_tags_may_be_rare_absent_or_everywhere(method):
    X, y = blobs(12)
    tags = np.column_stack([y == 0, np.arange(12) == 4, np.zeros(12), np.ones(12)]).astype(int)
    assert (method.fit(X.astype(np.float16), tags).predict(X) == tags).all()
    assert (method.fit(X, np.zeros((12, 2), int)).decision_function(X) == -1).all()


def test_identical_images_give_finite_scores(method):
    X, y = blobs(6)
    assert np.isfinite(method.fit(np.full(X.shape, 0.1), y).decision_function(X)).all()


def test_two_images_are_enough(method):
    X, _ = blobs(2)
    assert method.fit(X, ["cat", "dog"]).predict(X).tolist() == ["cat", "dog"]


def test_it_can_be_cancelled(method):
    def cancel(stage, done, total):
        if stage == "Training classifiers":
            raise Cancelled

    with pytest.raises(Cancelled):
        method.fit(*blobs(), progress=cancel)


def test_a_sample_of_many_images_keeps_the_rare_class(method):
    X, y = blobs(400, classes=2)
    y[123] = 2
    method.set_params(max_samples=21).fit(X, y)
    assert np.bincount(y[method.rows_]).tolist() == [10, 10, 1]
    assert method.score(X, y) > 0.85


@pytest.mark.parametrize("combination", ["average", "product", "simple", "lp"])
def test_one_kernel_gives_an_ordinary_svm(combination):
    (X, y), (new, _) = blobs(classes=2), blobs(seed=1)
    found = KernelLearningClassifier(combination, channels=(9,), C=1).fit(X, y)
    oracle = SVC(gamma=1 / (2 * X.var(axis=0).sum())).fit(X, y)
    assert found.tag_scores(new)[:, 1] == pytest.approx(oracle.decision_function(new), abs=5e-3)


def test_equal_powers_give_the_rbf_svm_on_standardised_columns():
    X, y = blobs(classes=2)
    X /= X.std(axis=0)
    found = KernelLearningClassifier("product", C=1, gamma=2).fit(X, y)
    assert found.tag_scores(X)[:, 1] == pytest.approx(
        SVC(gamma="auto").fit(X, y).decision_function(X), abs=5e-3
    )


def test_hybrid_scores_with_the_widths_that_it_chose():
    (X, y), (new, _) = blobs(), blobs(seed=1)
    found = KernelLearningClassifier("hybrid", channels=CHANNELS).fit(X, y)
    distances = np.array([relative_distances(new, X, c) for c in np.split(np.arange(9), [3, 5])])
    kernel = np.einsum("cw,cijw->ij", found.width_weights_, np.exp(-distances[..., None] * found.widths_))
    assert found.width_weights_.shape == (3, 10)
    assert found.weights_.sum() == pytest.approx(1)
    assert found.tag_scores(new) == pytest.approx(found.machines_.scores(kernel))


@pytest.mark.parametrize("approach", [1, 2])
def test_one_hot_weights_give_the_codes_of_that_kernel_alone(approach):
    X, y = blobs()
    alone = KernelCodeClassifier(approach, channels=(3,), atoms=9).fit_transform(X[:, :3], y)
    among = KernelCodeClassifier(approach, channels=CHANNELS, weights=[1, 0, 0], atoms=9).fit_transform(X, y)
    assert among == pytest.approx(alone, abs=1e-3)
    assert 0 < np.count_nonzero(among) < among.size == 45 * 9


def test_alignment_is_the_cosine_of_centred_kernels():
    X, _ = blobs()
    X[:, 1], X[:, 2] = 5 - 3 * X[:, 0], 0.1
    found = kernel_alignment(X)
    a, b = (KernelCenterer().fit_transform(np.exp(-relative_distances(X, X, [c]))) for c in (0, 3))
    assert found[0, :4] == pytest.approx(
        [1, 1, 0, np.vdot(a, b) / np.linalg.norm(a) / np.linalg.norm(b)], abs=1e-5
    )
    assert found == pytest.approx(found.T)


@pytest.mark.parametrize(
    ("estimator", "message"),
    [
        (KernelLearningClassifier("best"), "no combination 'best'"),
        (KernelLearningClassifier(channels=(3, 3)), "don't make up 9 columns"),
        (KernelLearningClassifier("lp", p=0.5), "1 or more"),
        (KernelLearningClassifier(gamma=0), "gamma must be above 0"),
        (KernelLearningClassifier(max_samples=1), "2 or more"),
        (KernelCodeClassifier(3), "1 or 2"),
        (KernelCodeClassifier(atoms=0), "at least one atom"),
        (KernelCodeClassifier(weights="equal"), "not 'equal'"),
        (KernelCodeClassifier(weights=[1, 2]), "Give 9 weights"),
    ],
)
def test_bad_settings_are_named(estimator, message):
    with pytest.raises(TagSegError, match=message):
        estimator.fit(*blobs())


@pytest.mark.parametrize("combination", ["hybrid", "pkl"])
def test_many_rare_tags_do_not_leave_the_kernels_narrow(combination, monkeypatch):
    rng = np.random.default_rng(0)
    y = np.arange(400) % 40
    X = 0.8 * rng.normal(size=(40, 30))[y] + rng.normal(size=(400, 30))
    method = KernelLearningClassifier(combination, channels=(10, 10, 10))
    widened = method.fit(X[:200], y[:200]).score(X[200:], y[200:])
    monkeypatch.setattr("tagseg.solvers.validated_weights._MAX_HALVINGS", 0)
    assert widened > method.fit(X[:200], y[:200]).score(X[200:], y[200:])
