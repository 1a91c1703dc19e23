import numpy as np
import pytest
from sklearn.linear_model import orthogonal_mp

from tagseg.arrays import unit
from tagseg.solvers.ksvd import ksvd, orthogonal_pursuit

ATOMS = unit(np.random.default_rng(0).standard_normal((30, 20)))
SAMPLES = np.random.default_rng(1).standard_normal((50, 20))


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [({"sparsity": 5}, {"n_nonzero_coefs": 5}), ({"sparsity": 20, "error": 3}, {"tol": 3})],
)
def test_codes_are_scikit_learns(ours, theirs):
    expected = orthogonal_mp(ATOMS.T, SAMPLES.T, **theirs).T
    np.testing.assert_allclose(orthogonal_pursuit(ATOMS, SAMPLES, **ours).toarray(), expected, atol=1e-4)


def test_codes_from_known_entries_and_from_their_projection_are_scikit_learns():
    known = np.arange(20) % 3 > 0
    projection = (np.eye(13) - 1 / 13) @ np.eye(20)[known]
    seen, measured = ATOMS @ projection.T, SAMPLES @ projection.T
    expected = orthogonal_mp(unit(seen).T, measured.T, n_nonzero_coefs=4).T / np.linalg.norm(seen, axis=1)
    for codes in (
        orthogonal_pursuit(ATOMS, measured, sparsity=4, projection=projection),
        orthogonal_pursuit(ATOMS, SAMPLES, sparsity=4, known=np.tile(known, (50, 1))),
    ):
        np.testing.assert_allclose(codes.toarray(), expected, atol=1e-4)


def test_a_repeated_atom_is_taken_once():
    codes = orthogonal_pursuit(ATOMS[[0, 0, 1]], SAMPLES, sparsity=3)
    np.testing.assert_allclose(
        codes @ ATOMS[[0, 0, 1]], SAMPLES @ np.linalg.pinv(ATOMS[:2]) @ ATOMS[:2], atol=1e-4
    )


def test_planted_atoms_are_found():
    rng = np.random.default_rng(2)
    samples = (rng.standard_normal((1200, 3, 1)) * ATOMS[rng.integers(30, size=(1200, 3))]).sum(axis=1)
    found = ksvd(samples, 30, sparsity=3, rounds=80, rng=rng)
    assert (abs(found.atoms @ ATOMS.T).max(axis=0) > 0.99).mean() >= 0.8
    assert found.energies[-1] < found.energies[0] / 4
