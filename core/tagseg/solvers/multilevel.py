"""Multilevel dictionaries: each level is K-lines on what the levels before it left over.

Thiagarajan, Ramamurthy and Spanias, "Learning stable multilevel dictionaries for sparse representations",
2013. A pursuit takes one atom a level, and never solves a system:

    k = argmax |<a_k, r>| / |a_k|,    c = <a_k, r> / |a_k|^2,    r <- r - c a_k

In the robust form a level has several members, each learned from its own random subset of the residuals.
Each member picks an atom, and the average of their approximations is subtracted.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import csr_array

from tagseg.arrays import Flags, Floats, Indices
from tagseg.errors import TagSegError
from tagseg.jit import compiled
from tagseg.progress import Progress, silent
from tagseg.solvers.klines import klines
from tagseg.solvers.sensing import as_seen, centred, inverse_energies

_ROUNDING = 1e-10
"""A residual with less than this share of its sample's energy is none."""


@dataclass(frozen=True, eq=False)
class Multilevel:
    atoms: Floats
    """Unit atoms: (levels, members, atoms, dimensions)."""
    energies: Floats
    """The mean squared residual of the samples, at the start and after each level."""


def learn_multilevel(
    samples: Floats,
    *,
    levels: int = 16,
    atoms: int = 16,
    members: int = 1,
    share: float = 1.0,
    error: float = 0.0,
    max_rounds: int = 10,
    rng: np.random.Generator,
    progress: Progress = silent,
) -> Multilevel:
    """Each member learns from a `share` of the residuals whose energy is above `error`.

    There are fewer than `levels` levels if no such residual remains.
    """
    residuals = np.array(samples, np.float32, order="C")
    if residuals.ndim != 2 or not residuals.size or not np.isfinite(residuals).all():
        raise TagSegError("A dictionary needs a matrix of finite numbers, with a row per sample.")
    if min(levels, atoms, members) < 1 or not 0 < share <= 1:
        raise TagSegError("Levels, atoms and members must be 1 or more, and the share above 0 and up to 1.")
    left = _energies(residuals)
    goals, means = np.maximum(error, _ROUNDING * left), [left.mean()]
    learned = np.empty((levels, members, atoms, residuals.shape[1]), np.float32)
    for level in range(levels):
        rows = np.flatnonzero(left > goals)
        if not len(rows):
            break
        size = min(len(rows), max(round(share * len(rows)), 2 * atoms))
        for member in range(members):
            progress("Learning a dictionary", level * members + member, levels * members)
            subset = rows if size == len(rows) else rng.choice(rows, size, replace=False)
            learned[level, member] = klines(residuals[subset], atoms, rng=rng, max_rounds=max_rounds).atoms
        _approximate(learned[level], residuals, rows, None)
        left = _energies(residuals)
        means.append(left.mean())
    return Multilevel(learned[: len(means) - 1], np.array(means))


def multilevel_pursuit(
    atoms: Floats,
    measured: Floats,
    *,
    projection: Floats | None = None,
    known: Flags | None = None,
    error: ArrayLike = 0.0,
) -> csr_array:
    """Codes (samples, all atoms), whose product with the flattened `atoms` estimates the samples.

    `measured` holds the samples, or their images under `projection`. With `known`, only those entries are
    fitted, and only up to a constant. A row stops once its residual energy is `error` or less.

    >>> multilevel_pursuit(np.eye(2).reshape(1, 1, 2, 2), np.array([[1.0, -3.0]])).toarray()
    array([[ 0., -3.]], dtype=float32)
    """
    levels, members, count, _ = atoms.shape
    seen, residuals = as_seen(atoms, measured, projection)
    if known is not None:
        residuals = centred(residuals, known)
    picks = np.zeros((len(residuals), levels, members), np.int32)
    values = np.zeros(picks.shape, np.float32)
    for level in range(levels):
        rows = np.flatnonzero(_energies(residuals) > np.asarray(error))
        if not len(rows):
            break
        chosen, values[rows, level] = _approximate(seen[level], residuals, rows, known)
        picks[rows, level] = chosen + level * members * count
    starts = np.arange(len(picks) + 1, dtype=np.int32) * (levels * members)
    codes = csr_array((values.ravel(), picks.ravel(), starts), shape=(len(picks), levels * members * count))
    codes.eliminate_zeros()
    return codes


def _energies(rows: Floats) -> Floats:
    return np.asarray(np.einsum("ij,ij->i", rows, rows))


def _approximate(
    level: Floats, residuals: Floats, rows: Indices, known: Flags | None
) -> tuple[NDArray[np.int32], Floats]:
    """Take one level off some `residuals`, in place. Returns each member's atom and coefficient."""
    seen, part = level.reshape(-1, level.shape[2]), residuals[rows]
    known = None if known is None else known[rows]
    picks = np.empty((len(rows), len(level)), np.int32)
    values = np.empty(picks.shape, np.float32)
    _subtract_best(seen, part @ seen.T, inverse_energies(seen, known), part, picks, values)
    residuals[rows] = part if known is None else centred(part, known)
    return picks, values


@compiled
def _subtract_best(
    seen: Floats,
    products: Floats,
    inverses: Floats,
    residuals: Floats,
    picks: NDArray[np.int32],
    values: Floats,
) -> None:
    members = picks.shape[1]
    count = len(seen) // members
    gains = np.empty(len(seen), np.float32)
    bits = gains.view(np.int32)  # positive floats sort as their bits do, and integers need no branch
    for row in range(len(residuals)):
        own = row if len(inverses) > 1 else 0
        for k in range(len(seen)):
            gains[k] = products[row, k] ** 2 * inverses[own, k]
        for member in range(members):
            most = 0  # the gain in its upper half, the atom in its lower
            for k in range(member * count, (member + 1) * count):
                most = max(most, int(bits[np.uintp(k)]) << 32 | k)
            best = most & 0xFFFFFFFF
            value = products[row, best] * inverses[own, best] / np.float32(members)
            picks[row, member], values[row, member] = best, value
            for j in range(seen.shape[1]):
                residuals[row, j] -= value * seen[best, j]
