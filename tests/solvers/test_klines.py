import numpy as np
import pytest
from numpy.random import default_rng
from numpy.testing import assert_allclose, assert_array_equal

from tagseg.arrays import unit
from tagseg.errors import TagSegError
from tagseg.solvers.klines import kernel_klines, klines

SAMPLES = default_rng(0).normal(size=(80, 6))


@pytest.mark.parametrize(
    "samples", [SAMPLES, SAMPLES.T, default_rng(0).normal(size=(200, 150))], ids=["tall", "wide", "large"]
)
def test_one_line_is_the_leading_singular_vector(samples):
    found = klines(samples, 1, rng=default_rng(0))
    _, values, vectors = np.linalg.svd(samples)
    assert abs(found.atoms[0] @ vectors[0]) == pytest.approx(1)
    assert found.distortion == pytest.approx((values[1:] ** 2).sum())


def test_planted_lines_are_recovered():
    rng = default_rng(1)
    lines = unit(rng.normal(size=(5, 10)))
    samples = np.repeat(lines, 40, axis=0) * rng.normal(size=(200, 1)) + rng.normal(0, 0.005, (200, 10))
    assert abs(lines @ klines(samples, 5, rng=rng).atoms.T).max(axis=1).min() > 0.999


def test_distortion_never_rises():
    distortions = [klines(SAMPLES, 7, rng=default_rng(2), max_rounds=n).distortion for n in range(10)]
    assert np.diff(distortions).max() < 1e-9
    assert distortions[-1] < distortions[0]


def test_signs_of_samples_do_not_matter():
    signs = default_rng(3).choice([-1, 1], (len(SAMPLES), 1))
    plain, flipped = (klines(samples, 7, rng=default_rng(4)) for samples in (SAMPLES, SAMPLES * signs))
    assert_array_equal(plain.assignment, flipped.assignment)
    assert plain.distortion == pytest.approx(flipped.distortion)


def test_a_linear_kernel_gives_the_plain_atoms():
    plain = klines(SAMPLES, 7, rng=default_rng(5))
    kernel = kernel_klines(SAMPLES @ SAMPLES.T, 7, rng=default_rng(5))
    assert_array_equal(plain.assignment, kernel.assignment)
    assert_allclose(abs((kernel.atoms.T @ SAMPLES * plain.atoms).sum(axis=1)), 1)
    assert plain.distortion == pytest.approx(kernel.distortion)


def test_kernel_atoms_have_unit_length_and_keep_single_precision():
    gram = np.exp(-0.2 * ((SAMPLES[:, None] - SAMPLES) ** 2).sum(axis=2)).astype(np.float32)
    atoms = kernel_klines(gram, 12, rng=default_rng(6)).atoms
    assert (atoms.shape, atoms.dtype) == ((80, 12), np.float32)
    assert_allclose(np.diag(atoms.T @ gram @ atoms), 1, rtol=1e-5)


def test_zero_and_repeated_samples_leave_every_atom_sound():
    samples = np.array([[0, 0], [1, 0], [-2, 0], [1, 0], [0, 3]])
    found = klines(samples, 8, rng=default_rng(0))
    assert_allclose(np.linalg.norm(found.atoms, axis=1), np.ones(8))
    assert found.distortion == pytest.approx(0)


@pytest.mark.parametrize(
    ("gram", "count", "message"),
    [
        (np.zeros((2, 2)), 1, "not all zero"),
        (np.full((2, 2), np.nan), 1, "finite"),
        (np.ones((2, 3)), 1, "square"),
        (np.eye(2), 0, "at least one line"),
    ],
)
def test_bad_input_is_named(gram, count, message):
    with pytest.raises(TagSegError, match=message):
        kernel_klines(gram, count, rng=default_rng(0))
