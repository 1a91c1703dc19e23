"""Local sparse codes: far atoms cost more, so that similar samples get similar codes.

Thiagarajan, Ramamurthy and Spanias, "Local sparse coding for image classification and retrieval", 2012.
With a unit sample y and unit atoms p_k, the columns of P:

    minimise  |y - Px|^2 + penalty * sum_k w_k |x_k|,   or   sum_k w_k |x_k|  subject to  |y - Px| <= eps

where w_k = |y - p_k|^2 is the distance to the atom, or |y - (y'p_k) p_k|^2 to its line.
Here samples and atoms are rows.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.linalg import solve

from tagseg.arrays import Floats, unit
from tagseg.errors import TagSegError
from tagseg.progress import Progress, chunks, silent, ticks
from tagseg.solvers.klines import klines
from tagseg.solvers.sparse_coding import explained_energy, sparse_codes

Weighting = Literal["atom", "line"]

_LEAST_WEIGHT = 1e-8
_LEAST_PENALTY = 1e-3
_BISECTIONS = 16
_CHUNK = 1024
_LINE_ROUNDS = 5


@dataclass(frozen=True, eq=False)
class Dictionary:
    atoms: Floats
    """Unit rows."""
    costs: list[float]
    """The mean objective in each round. Renormalising the atoms forfeits a guarantee that it falls."""


def locality(correlations: Floats, weighting: Weighting) -> Floats:
    """The weights w, from unit samples' inner products with unit atoms."""
    if weighting not in ("atom", "line"):
        raise TagSegError(f"The weighting is 'atom' or 'line', not {weighting!r}.")
    return np.maximum(2 - 2 * correlations if weighting == "atom" else 1 - correlations**2, _LEAST_WEIGHT)


def local_codes(
    samples: Floats,
    atoms: Floats,
    *,
    weighting: Weighting,
    penalty: float = 0.1,
    tolerance: float = 1e-3,
    progress: Progress = silent,
) -> Floats:
    """The (samples, atoms) codes of unit samples."""

    def code(gram: Floats, correlations: Floats) -> Floats:
        penalties = penalty * locality(correlations, weighting)
        return sparse_codes(gram, correlations, penalties, tolerance=tolerance)

    return _in_chunks(code, samples, atoms, _CHUNK, progress)


def constrained_codes(
    samples: Floats,
    atoms: Floats,
    *,
    weighting: Weighting,
    eps: float,
    tolerance: float = 1e-3,
    progress: Progress = silent,
) -> Floats:
    """The cheapest codes whose error is at most `eps`. A sample that has none gets nearly its best fit.

    The error grows with the penalty, so each sample's is found by bisection.
    """
    if not eps > 0:
        raise TagSegError(f"The allowed error eps must be above 0, not {eps}.")

    def code(gram: Floats, correlations: Floats) -> Floats:
        weights = locality(correlations, weighting)
        low = np.full((len(weights), 1), _LEAST_PENALTY)
        high = np.maximum(4 * np.abs(correlations / weights).max(axis=1, keepdims=True), low)  # all zero
        for _ in range(_BISECTIONS):
            middle = np.sqrt(low * high)
            codes = sparse_codes(gram, correlations, middle * weights, tolerance=tolerance)
            close = 1 - explained_energy(gram, correlations, codes)[:, None] <= eps**2
            low, high = np.where(close, middle, low), np.where(close, high, middle)
        return sparse_codes(gram, correlations, low * weights, tolerance=tolerance)

    return _in_chunks(code, samples, atoms, _CHUNK // _BISECTIONS, progress)


def first_atoms(samples: Floats, count: int, *, rng: np.random.Generator, progress: Progress) -> Floats:
    """Distinct K-lines atoms, each pointing towards its samples, as the distance to an atom needs."""
    lines = klines(samples, count, rng=rng, max_rounds=_LINE_ROUNDS, progress=progress)
    along = np.einsum("ij,ij->i", samples, lines.atoms[lines.assignment])
    sides = np.where(np.bincount(lines.assignment, along, count) < 0, -1, 1).astype(samples.dtype)
    return np.asarray((lines.atoms * sides[:, None])[np.unique(lines.assignment)])


def learn_local_dictionary(
    samples: Floats,
    count: int,
    *,
    rng: np.random.Generator,
    weighting: Weighting,
    penalty: float = 0.1,
    rounds: int = 5,
    progress: Progress = silent,
) -> Dictionary:
    """At most `count` atoms for unit samples, by turns of coding and `local_update`."""
    atoms = first_atoms(samples, count, rng=rng, progress=progress)
    costs = []
    for _, tick in ticks(progress, "Refining the dictionary", rounds):
        codes = local_codes(samples, atoms, weighting=weighting, penalty=penalty, progress=tick)
        errors = ((samples - codes @ atoms) ** 2).sum(axis=1)
        charges = (locality(samples @ atoms.T, weighting) * np.abs(codes)).sum(axis=1)
        costs.append(float((errors + penalty * charges).mean()))
        used = codes.any(axis=0)
        atoms[used] = unit(local_update(samples, codes[:, used], atoms[used], weighting, penalty))
        atoms[~used] = samples[np.argsort(-errors)[: (~used).sum()]]
    return Dictionary(atoms, costs)


def local_update(
    samples: Floats, codes: Floats, atoms: Floats, weighting: Weighting, penalty: float
) -> Floats:
    """The atoms, of any length, that minimise the objective for these codes.

    Both weights are |y - c p|^2: c is 1 for the atom, and for its line is held at the present y'p.
    """
    reach = samples @ atoms.T if weighting == "line" else np.float32(1)
    pull = penalty * np.abs(codes) * reach
    normal = (codes.T @ codes).astype(float) + np.diag((pull * reach).sum(axis=0))
    return nearest_solution(normal, (codes + pull).T @ samples, atoms)


def nearest_solution(normal: Floats, target: Floats, atoms: Floats) -> Floats:
    """Solve `normal @ new = target`. What the equations leave open stays as in `atoms`."""
    damping = 1e-6 * normal.diagonal().max(initial=1)
    step = solve(normal + damping * np.eye(len(normal)), target - normal @ atoms, assume_a="sym")
    return np.asarray(atoms + step, atoms.dtype)


def _in_chunks(
    code: Callable[[Floats, Floats], Floats], samples: Floats, atoms: Floats, size: int, progress: Progress
) -> Floats:
    gram = atoms @ atoms.T
    codes = np.empty((len(samples), len(atoms)), np.float32)
    for rows in chunks(progress, "Coding", len(samples), size):
        codes[rows] = code(gram, samples[rows] @ atoms.T)
    return codes
