import numpy as np
import pytest

from tagseg.errors import TagSegError
from tagseg.solvers.klines import klines
from tagseg.solvers.multilevel import learn_multilevel, multilevel_pursuit
from tagseg.solvers.sensing import optimised_projection, random_projection

SAMPLES = (np.random.default_rng(0).standard_normal((300, 12)) * np.linspace(3, 0.5, 12)).astype(np.float32)


def learn(samples=SAMPLES, **options):
    return learn_multilevel(samples, **{"levels": 4, "atoms": 5} | options, rng=np.random.default_rng(1))


def estimate(atoms, measured, **options):
    return multilevel_pursuit(atoms, measured, **options) @ atoms.reshape(-1, atoms.shape[-1])


def by_the_book(atoms, measured, projection, error=0):
    residual, total = measured.astype(float), np.zeros(atoms.shape[-1])
    for level in atoms:
        if residual @ residual <= error:
            break
        steps = []
        for member in level:
            seen = member @ projection.T
            best = np.argmax(abs(seen @ residual) / np.linalg.norm(seen, axis=1))
            steps.append(seen[best] @ residual / (seen[best] @ seen[best]) * member[best])
        total += np.mean(steps, axis=0)
        residual = residual - projection @ np.mean(steps, axis=0)
    return total


def test_energy_is_that_of_the_coefficients_and_the_residual():
    found = learn()
    codes = multilevel_pursuit(found.atoms, SAMPLES).toarray()
    left = ((SAMPLES - estimate(found.atoms, SAMPLES)) ** 2).sum(axis=1)
    np.testing.assert_allclose((codes**2).sum(axis=1) + left, (SAMPLES**2).sum(axis=1), rtol=1e-4)
    assert found.energies[-1] == pytest.approx(left.mean(), rel=1e-4)


def test_robust_residuals_never_grow():
    atoms = learn(members=4, share=0.25).atoms
    left = [((SAMPLES - estimate(atoms[:depth], SAMPLES)) ** 2).sum(axis=1) for depth in range(5)]
    assert (np.diff(left, axis=0) <= 1e-4).all()
    assert not np.allclose(atoms[:, 0], atoms[:, 1])


def test_one_member_on_all_the_data_is_klines_on_residuals():
    residuals, rng = SAMPLES, np.random.default_rng(1)
    for [atoms] in learn(members=1, share=1).atoms:
        lines = klines(residuals, 5, rng=rng, max_rounds=10)
        np.testing.assert_allclose(atoms, lines.atoms, atol=1e-3)
        own = lines.atoms[lines.assignment]
        residuals = residuals - (residuals * own).sum(axis=1, keepdims=True) * own


def test_the_identity_projection_is_ordinary_pursuit():
    atoms = learn(members=3, share=0.5).atoms
    np.testing.assert_allclose(estimate(atoms, SAMPLES, projection=np.eye(12)), estimate(atoms, SAMPLES))


@pytest.mark.parametrize("members", [1, 3])
def test_recovery_follows_its_definition(members):
    atoms = learn(members=members, share=0.5).atoms
    projection = np.random.default_rng(2).standard_normal((6, 12))
    measured = SAMPLES[:40] @ projection.T
    expected = [by_the_book(atoms, row, projection, 60) for row in measured]
    np.testing.assert_allclose(
        estimate(atoms, measured, projection=projection, error=60), expected, atol=1e-3
    )


def test_known_entries_are_a_projection_that_is_blind_to_their_mean():
    atoms, known = learn(members=3, share=0.5).atoms, np.arange(12) % 4 > 0
    projection = (np.eye(9) - 1 / 9) @ np.eye(12)[known]
    found = estimate(atoms, np.where(known, SAMPLES, np.nan), known=np.tile(known, (300, 1)))
    np.testing.assert_allclose(
        found, estimate(atoms, SAMPLES @ projection.T, projection=projection), atol=1e-3
    )


def test_learning_ends_when_nothing_is_left():
    assert len(learn(np.outer([1, -2, 3], [1.0, 2.0])).atoms) == 1
    empty = learn(np.zeros((3, 2))).atoms
    assert not estimate(empty, np.ones((3, 2))).any()
    with pytest.raises(TagSegError, match="finite"):
        learn(np.full((3, 2), np.nan))


def test_the_optimised_projection_attains_its_bound():
    atoms = learn().atoms.reshape(20, 12)

    def distance(projection):
        return ((np.eye(20) - atoms @ projection.T @ projection @ atoms.T) ** 2).sum()

    assert distance(optimised_projection(atoms, 7)) == pytest.approx(20 - 7, abs=1e-3)
    assert distance(random_projection(7, 12, rng=np.random.default_rng(0))) > 20 - 7
