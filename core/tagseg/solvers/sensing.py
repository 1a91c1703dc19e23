"""What is seen of a sample: all of it, a projection z = Fy, or some of its entries.

A pursuit needs only the atoms as they are seen, a_k = F p_k, and their lengths.
"""

import numpy as np
from scipy.linalg import eigh

from tagseg.arrays import Flags, Floats
from tagseg.errors import TagSegError

_FAINT = 0.02
"""An atom with less of its energy than this on the known entries would need a wild coefficient."""


def random_projection(count: int, dimensions: int, *, rng: np.random.Generator) -> Floats:
    """(count, dimensions): orthonormal rows, drawn evenly among those that are blind to a sample's mean."""
    if not 0 < count < dimensions:
        raise TagSegError(f"There can be 1 to {dimensions - 1} measurements, not {count}.")
    rows = rng.standard_normal((count, dimensions))
    return np.linalg.qr((rows - rows.mean(axis=1, keepdims=True)).T)[0].T.astype(np.float32)


def optimised_projection(atoms: Floats, count: int) -> Floats:
    """The F that minimises |I - PF'FP'|^2 for atoms P in rows: their leading directions, whitened.

    Rows beyond the rank of the atoms are zero.
    """
    if not 0 < count <= atoms.shape[1]:
        raise TagSegError(f"There can be 1 to {atoms.shape[1]} measurements, not {count}.")
    values, vectors = eigh(atoms.T.astype(float) @ atoms)
    values, vectors = values[::-1][:count], vectors[:, ::-1][:, :count]
    gains = np.where(values > 1e-9 * values[0], values, np.inf) ** -0.5
    return np.asarray((vectors * gains).T, np.float32)


def as_seen(atoms: Floats, measured: Floats, projection: Floats | None) -> tuple[Floats, Floats]:
    """The atoms through `projection`, and a copy of `measured` to serve as the first residuals."""
    seen = np.ascontiguousarray(atoms if projection is None else atoms @ projection.T, np.float32)
    residuals = np.array(measured, np.float32, order="C")
    if residuals.shape[1:] != seen.shape[-1:]:
        raise TagSegError(f"Expected {seen.shape[-1]} numbers a row, not the shape {residuals.shape}.")
    return seen, residuals


def centred(samples: Floats, known: Flags) -> Floats:
    """Each row's known entries less their mean, and zero elsewhere."""
    kept = np.where(known, samples, np.float32(0))
    counts = np.maximum(known.sum(axis=1, keepdims=True, dtype=np.float32), 1)
    return np.asarray((kept - kept.sum(axis=1, keepdims=True) / counts) * known)


def inverse_energies(seen: Floats, known: Flags | None) -> Floats:
    """1 / |a_k|^2, or 0 for an atom out of sight: one row, or with `known`, a row for each of its own."""
    if known is None:
        energies, least = np.einsum("ij,ij->i", seen, seen)[None], 1e-12
    else:
        weights = known.astype(np.float32)
        counts = np.maximum(weights.sum(axis=1, keepdims=True), 1)
        energies, least = weights @ (seen**2).T - (weights @ seen.T) ** 2 / counts, _FAINT
    return np.asarray((energies > least) / np.maximum(energies, least), np.float32)
