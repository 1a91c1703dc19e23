"""Sparse codes from inner products alone, so that the dictionary may live in a kernel's feature space.

With G the atoms' Gram matrix and b a sample's inner products with them, its code x solves

    minimise  x'Gx - 2b'x + sum_k penalty_k |x_k|

which is the lasso, less the sample's own energy.
"""

import numpy as np
from numpy.typing import ArrayLike

from tagseg.arrays import Floats
from tagseg.errors import TagSegError
from tagseg.jit import compiled

_ZERO = np.float32(0)


def sparse_codes(
    gram: Floats,
    correlations: Floats,
    penalty: ArrayLike,
    *,
    tolerance: float = 1e-3,
    max_sweeps: int = 1000,
) -> Floats:
    """The (samples, atoms) codes, given `gram` (atoms, atoms) and `correlations` (samples, atoms).

    `penalty` is a number, one per atom, or one per sample and atom. A sample is done when its optimality
    conditions hold to about `tolerance`, in the units of `correlations`, or after `max_sweeps`.

    >>> sparse_codes(np.eye(2), np.array([[1.0, 0.1]]), penalty=0.5)
    array([[0.75, 0.  ]], dtype=float32)
    """
    gram, correlations = (np.ascontiguousarray(matrix, np.float32) for matrix in (gram, correlations))
    if correlations.ndim != 2 or gram.shape != correlations.shape[1:] * 2 or not gram.size:
        raise TagSegError(f"Correlations of shape {correlations.shape} don't fit a {gram.shape} Gram matrix.")
    halves = np.atleast_2d(np.asarray(penalty, np.float32)) / 2
    if halves.shape not in {(1, 1), (1, len(gram)), correlations.shape} or not (halves >= 0).all():
        raise TagSegError("The penalty must be 0 or more: one number, one per atom, or one per correlation.")
    if not (np.isfinite(gram).all() and np.isfinite(correlations).all()):
        raise TagSegError("Sparse coding needs finite numbers.")
    thresholds = np.ascontiguousarray(halves * np.ones(len(gram), np.float32))
    codes = np.zeros(correlations.shape, np.float32)
    _descend(gram, correlations, thresholds, np.float32(tolerance), max_sweeps, codes)
    return codes


def explained_energy(gram: Floats, correlations: Floats, codes: Floats) -> Floats:
    """Per sample, 2b'x - x'Gx: its energy k(y, y) less the squared error of its code."""
    return np.asarray(np.einsum("ij,ij->i", codes, 2 * correlations - codes @ gram))


@compiled
def _descend(
    gram: Floats,
    correlations: Floats,
    thresholds: Floats,
    tolerance: np.float32,
    max_sweeps: int,
    codes: Floats,
) -> None:
    """Coordinate descent that sweeps only the atoms in use, and admits the most wanted one each sweep.

    Admitting all that are wanted would smear the code over near-duplicate atoms, which is slow to undo.
    Everything is in one function because passing arrays between compiled ones costs more than a step.
    """
    atoms = len(gram)
    inverse = np.float32(1) / np.maximum(np.diag(gram), np.float32(1e-30))
    pull = np.empty(atoms, np.float32)  # b - Gx, kept up to date
    excess = np.empty(atoms, np.float32)
    # Positive floats sort as their bits do, and a maximum of integers compiles to vector code.
    excess_bits, tolerance_bits = excess.view(np.int32), np.full(1, tolerance).view(np.int32)[0]
    active = np.empty(atoms, np.uintp)
    for row in range(len(codes)):
        own = row if len(thresholds) > 1 else 0
        size = 0
        for j in range(atoms):
            pull[j] = correlations[row, j]
        for _ in range(max_sweeps):
            for j in range(atoms):
                excess[j] = abs(pull[j]) - thresholds[own, j]
            for slot in range(size):
                excess[active[slot]] = _ZERO
            most = np.int32(0)
            for j in range(atoms):
                most = max(most, excess_bits[j])
            settled = most <= tolerance_bits
            if not settled:
                wanted = 0
                while excess_bits[wanted] != most:
                    wanted += 1
                active[size] = wanted
                size += 1
            kept = 0
            for slot in range(size):
                k = active[slot]
                target = pull[k] + gram[k, k] * codes[row, k]
                value = np.copysign(max(abs(target) - thresholds[own, k], _ZERO), target) * inverse[k]
                step = value - codes[row, k]
                codes[row, k] = value if value else _ZERO
                for j in range(atoms):
                    pull[j] -= step * gram[k, j]
                settled &= abs(step) * gram[k, k] <= tolerance
                active[kept] = k
                kept += value != 0
            size = kept
            if settled:
                break
