"""K-lines: clustering round lines through the origin, which learns a dictionary for 1-sparse codes.

He et al., "K-hyperline clustering learning for sparse component analysis", 2009. Over unit atoms p:

    minimise  sum_i |y_i|^2 - max_k <p_k, y_i>^2

The kernel form does the same in a feature space, where an atom is a mix of the samples.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.linalg import eigh
from scipy.sparse import csr_array
from scipy.sparse.linalg import eigsh

from tagseg.arrays import Floats, Indices, unit
from tagseg.errors import TagSegError
from tagseg.progress import Progress, silent

_ROUNDING = 1e-6
"""A sample that has less than this share of its energy off a line lies on it."""
_LANCZOS_FROM = 128


@dataclass(frozen=True, eq=False)
class Lines:
    atoms: Floats
    """From `klines`, unit rows: (count, dimensions). From `kernel_klines`, mixes: (samples, count)."""
    assignment: Indices
    """Each sample's nearest line."""
    distortion: float
    """The sum of squared distances to those lines."""


def klines(
    samples: Floats,
    count: int,
    *,
    rng: np.random.Generator,
    max_rounds: int = 100,
    progress: Progress = silent,
) -> Lines:
    """Fit `count` lines to the rows of `samples`. Atoms repeat if the samples lie on fewer lines.

    >>> points = np.array([[1.0, 0.0], [-2.0, 0.0], [0.0, 3.0]])
    >>> klines(points, 2, rng=np.random.default_rng(0)).distortion
    0.0
    """
    samples = _checked(samples, count)

    def fit(members: Indices) -> Floats:
        rows = samples[members]
        if len(rows) < rows.shape[1]:
            return unit(_leading(rows @ rows.T) @ rows)
        return _leading(rows.T @ rows)

    energies = np.einsum("ij,ij->i", samples, samples)
    return _alternate(energies, count, fit, lambda atoms: atoms @ samples.T, rng, max_rounds, progress)


def kernel_klines(
    gram: Floats,
    count: int,
    *,
    rng: np.random.Generator,
    max_rounds: int = 100,
    progress: Progress = silent,
) -> Lines:
    """The same, given the samples' kernel matrix. Atom k is `sum_i A[i, k] phi(y_i)`, with A the `atoms`.

    `sparse_codes` then takes `A.T @ gram @ A`, whose diagonal is 1, and `kernel(new, samples) @ A`.
    """
    gram = _checked(gram, count)
    if gram.shape[0] != gram.shape[1]:
        raise TagSegError(f"A kernel matrix must be square, not {gram.shape}.")

    def fit(members: Indices) -> Floats:
        atom = np.zeros(len(gram), gram.dtype)
        atom[members] = _leading(gram[np.ix_(members, members)], whitened=True)
        return atom

    found = _alternate(gram.diagonal(), count, fit, lambda a: csr_array(a) @ gram, rng, max_rounds, progress)
    return Lines(np.ascontiguousarray(found.atoms.T), found.assignment, found.distortion)


def _checked(matrix: Floats, count: int) -> Floats:
    matrix = np.asarray(matrix)
    if matrix.ndim != 2 or not np.isfinite(matrix).all() or not matrix.any():
        raise TagSegError("K-lines needs a matrix of finite numbers, not all zero, with a row per sample.")
    if count < 1:
        raise TagSegError(f"K-lines needs at least one line, not {count}.")
    return np.ascontiguousarray(matrix, np.result_type(matrix, np.float32))


def _leading(scatter: Floats, *, whitened: bool = False) -> Floats:
    """The leading eigenvector, whose sign is fixed so that a positive kernel gives positive atoms."""
    last = len(scatter) - 1
    if last < _LANCZOS_FROM:
        values, vectors = eigh(scatter, subset_by_index=(last, last), check_finite=False, driver="evx")
    else:
        start = np.random.default_rng(0).random(len(scatter)).astype(scatter.dtype)
        values, vectors = eigsh(scatter, 1, which="LA", v0=start)
    vector = vectors[:, 0] if vectors.sum() >= 0 else -vectors[:, 0]
    return np.asarray(vector / np.sqrt(values[0]) if whitened else vector)


_Fit = Callable[[Indices], Floats]
"""The best line through some samples."""
_Correlate = Callable[[Floats], Floats]
"""From atoms in rows to their inner products with every sample: (atoms, samples)."""


def _seeds(
    energies: Floats, count: int, fit: _Fit, correlate: _Correlate, rng: np.random.Generator
) -> Floats:
    """Lines through samples, each drawn in proportion to its squared distance from the lines so far."""
    atoms: list[Floats] = []
    residuals = energies.astype(float)
    for _ in range(count):
        odds = np.where(residuals > _ROUNDING * energies, residuals, 0)
        if not odds.any():
            break
        atoms.append(fit(rng.choice(len(odds), 1, p=odds / odds.sum())))
        residuals = np.minimum(residuals, energies - correlate(atoms[-1][None])[0] ** 2)
    return np.stack(atoms)[np.arange(count) % len(atoms)]


def _alternate(
    energies: Floats,
    count: int,
    fit: _Fit,
    correlate: _Correlate,
    rng: np.random.Generator,
    max_rounds: int,
    progress: Progress,
) -> Lines:
    atoms = _seeds(energies, count, fit, correlate, rng)
    captured = correlate(atoms) ** 2
    assignment = captured.argmax(axis=0)
    stale = np.arange(count)
    for done in range(max_rounds):
        progress("Learning a dictionary", done, max_rounds)
        residuals = energies - captured.max(axis=0)
        for line in stale:
            members = np.flatnonzero((assignment == line) & (energies > 0))
            if not len(members):  # restart from the worst-fitted sample
                members = residuals.argmax(keepdims=True)
                if residuals[members] <= _ROUNDING * energies[members]:
                    continue
                residuals[members] = 0
            atoms[line] = fit(members)
        captured[stale] = correlate(atoms[stale]) ** 2
        previous, assignment = assignment, captured.argmax(axis=0)
        # A gain within rounding moves nobody, or samples would hop between equal lines for ever.
        moved = captured.max(axis=0) - captured[previous, np.arange(len(previous))] > _ROUNDING * energies
        assignment = np.where(moved, assignment, previous)
        if not moved.any():
            break
        stale = np.union1d(previous[moved], assignment[moved])
    distortion = np.maximum(energies - captured.max(axis=0), 0).sum(dtype=float)
    return Lines(atoms, assignment, float(distortion))
