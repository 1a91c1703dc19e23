"""K-SVD, and the orthogonal matching pursuit that codes with it.

Aharon, Elad and Bruckstein, "K-SVD: an algorithm for designing overcomplete dictionaries for sparse
representation", 2006. Over unit atoms P and codes X with a few entries a row:

    minimise  |Y - XP|^2

An atom and its coefficients are renewed by one power step in place of a full SVD, as Rubinstein, Zibulevsky
and Elad proposed in 2008.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import csr_array

from tagseg.arrays import Flags, Floats, unit
from tagseg.errors import TagSegError
from tagseg.jit import compiled
from tagseg.progress import Progress, silent
from tagseg.solvers.sensing import as_seen, centred, inverse_energies

_ROUNDING = 1e-10
_DEPENDENT = 1e-4
"""An atom with less than this share of its energy outside the span of those chosen adds nothing."""
_TWINS = 0.99


@dataclass(frozen=True, eq=False)
class Ksvd:
    atoms: Floats
    """Unit rows: (atoms, dimensions)."""
    energies: Floats
    """The mean squared residual of the samples after each round."""


def ksvd(
    samples: Floats,
    count: int,
    *,
    sparsity: int,
    error: float = 0.0,
    rounds: int = 10,
    rng: np.random.Generator,
    progress: Progress = silent,
) -> Ksvd:
    """A code has at most `sparsity` atoms, and fewer if its residual energy falls to `error`."""
    samples = np.ascontiguousarray(samples, np.float32)
    if samples.ndim != 2 or not samples.size or not np.isfinite(samples).all() or min(count, sparsity) < 1:
        raise TagSegError("K-SVD needs finite samples in rows, and a size and a sparsity of 1 or more.")
    atoms = unit(rng.standard_normal((count, samples.shape[1]), np.float32))
    starts = rng.permutation(np.flatnonzero(np.einsum("ij,ij->i", samples, samples) > error))[:count]
    atoms[: len(starts)] = unit(samples[starts])
    energies = []
    for done in range(rounds):
        progress("Learning a dictionary", done, rounds)
        codes = orthogonal_pursuit(atoms, samples, sparsity=sparsity, error=error).tocsc()
        residuals = samples - codes @ atoms
        for k in range(count):
            span = slice(*codes.indptr[k : k + 2])
            users, values = codes.indices[span], codes.data[span]
            if len(users):
                without = residuals[users] + np.outer(values, atoms[k])
                atoms[k] = unit(unit(values) @ without)
                residuals[users] = without - np.outer(without @ atoms[k], atoms[k])
        left = np.einsum("ij,ij->i", residuals, residuals)
        energies.append(left.mean())
        if done < rounds - 1:  # idle atoms and twins start again from the worst-fitted samples
            is_twin = (np.abs(np.tril(atoms @ atoms.T, -1)) > _TWINS).any(axis=1)
            spare = np.flatnonzero(is_twin | (np.diff(codes.indptr) == 0))[: np.count_nonzero(left > error)]
            atoms[spare] = unit(samples[np.argsort(-left)[: len(spare)]])
    return Ksvd(atoms, np.array(energies))


def orthogonal_pursuit(
    atoms: Floats,
    measured: Floats,
    *,
    sparsity: int,
    projection: Floats | None = None,
    known: Flags | None = None,
    error: ArrayLike = 0.0,
) -> csr_array:
    """Codes (samples, atoms) of at most `sparsity` atoms. The other options are `multilevel_pursuit`'s.

    >>> orthogonal_pursuit(np.eye(3), np.array([[1.0, -3.0, 2.0]]), sparsity=2).toarray()
    array([[ 0., -3.,  2.]], dtype=float32)
    """
    seen, residuals = as_seen(atoms, measured, projection)
    if known is not None:
        residuals = centred(residuals, known)
    goals = np.maximum(error, _ROUNDING * np.einsum("ij,ij->i", residuals, residuals)).astype(np.float32)
    picks = np.zeros((len(residuals), sparsity), np.int32)
    values = np.zeros(picks.shape, np.float32)
    masks = np.ascontiguousarray(residuals[:0] if known is None else known, np.float32)
    _pursue(seen.T.copy(), inverse_energies(seen, known), masks, goals, residuals, picks, values)
    rows, slots = np.nonzero(values)
    return csr_array((values[rows, slots], (rows, picks[rows, slots])), shape=(len(picks), len(atoms)))


@compiled
def _pursue(
    columns: Floats,
    inverses: Floats,
    known: Floats,
    goals: Floats,
    residuals: Floats,
    picks: NDArray[np.int32],
    values: Floats,
) -> None:
    """Gram-Schmidt on the chosen atoms, then back-substitution for their coefficients."""
    size, count = columns.shape
    sparsity, zero = picks.shape[1], np.float32(0)
    products = np.empty(count, np.float32)
    basis, triangle = np.empty((sparsity, size), np.float32), np.empty((sparsity, sparsity), np.float32)
    for row in range(len(residuals)):
        own = row if len(inverses) > 1 else 0
        taken = 0
        for used in range(sparsity):
            if _dot(residuals, row, residuals, row) <= goals[row]:
                break
            products[:] = zero
            for j in range(size):
                entry = residuals[row, j]
                if entry != 0:
                    for k in range(count):
                        products[k] += entry * columns[j, k]
            best, most = 0, zero
            for k in range(count):
                gain = products[k] ** 2 * inverses[own, k]
                if gain > most:
                    best, most = k, gain
            for j in range(size):
                basis[used, j] = columns[j, best]
            if len(known):
                mean = _dot(basis, used, known, row) / _dot(known, row, known, row)
                for j in range(size):
                    basis[used, j] = (basis[used, j] - mean) * known[row, j]
            for earlier in range(used):
                overlap = triangle[earlier, used] = _dot(basis, earlier, basis, used)
                for j in range(size):
                    basis[used, j] -= overlap * basis[earlier, j]
            energy = _dot(basis, used, basis, used)
            if most == 0 or energy * inverses[own, best] < _DEPENDENT:
                break
            length = triangle[used, used] = np.sqrt(energy)
            along = _dot(basis, used, residuals, row) / length
            for j in range(size):
                basis[used, j] /= length
                residuals[row, j] -= along * basis[used, j]
            picks[row, used], values[row, used] = best, along
            taken += 1
        for slot in range(taken - 1, -1, -1):
            for later in range(slot + 1, taken):
                values[row, slot] -= triangle[slot, later] * values[row, later]
            values[row, slot] /= triangle[slot, slot]


@compiled
def _dot(left: Floats, i: int, right: Floats, k: int) -> np.float32:
    total = np.float32(0)
    for j in range(left.shape[1]):
        total += left[i, j] * right[k, j]
    return total
