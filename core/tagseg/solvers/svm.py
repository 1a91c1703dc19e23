"""Many support vector machines on one kernel matrix, each of which can start from an earlier answer.

With labels y = +-1 and v = a * y, each machine solves

    maximise  y'v - v'Kv / 2   subject to  0 <= y * v <= C  and  sum(v) = 0

by sequential minimal optimisation, with the second-order choice of pairs of Fan, Chen and Lin, "Working
set selection using second order information for training support vector machines", 2005.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from tagseg.arrays import Flags, Floats
from tagseg.errors import TagSegError
from tagseg.jit import compiled
from tagseg.progress import Progress, silent

_STEPS_A_BURST = 20_000
_MAX_BURSTS = 25
_ZERO, _BARRED = np.float32(0), np.float32(np.inf)
_FLATTEST = np.float32(1e-7)
"""Stands in for the curvature between two equal samples."""


@dataclass(frozen=True, eq=False)
class Machines:
    coefficients: Floats
    """Each machine's v, in double precision: (machines, samples)."""
    biases: Floats
    objective: float
    """The sum of the machines' optima."""

    def scores(self, kernel: Floats) -> Floats:
        """(new, machines), from the (new, samples) kernel. Above 0 means yes."""
        return np.asarray(kernel @ self.coefficients.T + self.biases)


def support_vector_machines(
    gram: Floats,
    tags: Flags,
    *,
    C: float,
    start: Machines | None = None,
    tolerance: float = 1e-3,
    progress: Progress = silent,
) -> Machines:
    """A machine for each column of `tags`, (samples, machines). A constant column scores 1 or -1 always.

    `start` is the answer for the same tags and `C` on another kernel. `tolerance` is in margins.

    >>> support_vector_machines(np.eye(2), np.array([[True], [False]]), C=10).coefficients
    array([[ 1., -1.]])
    """
    gram = np.ascontiguousarray(gram, np.float32)
    if gram.shape != (len(tags),) * 2 or not np.isfinite(gram).all():
        raise TagSegError(f"{len(tags)} samples need a square kernel matrix of that size, of finite numbers.")
    if not C > 0:
        raise TagSegError(f"C must be above 0, not {C}.")
    labels = np.ascontiguousarray(np.where(tags.T, 1.0, -1.0))
    coefficients = np.zeros(labels.shape) if start is None else start.coefficients.copy()
    residuals = labels.astype(np.float32) - coefficients.astype(np.float32) @ gram
    lows, highs = np.minimum(C * labels, 0), np.maximum(C * labels, 0)
    diagonal = gram.diagonal().copy()
    for done, machine in enumerate(zip(lows, highs, coefficients, residuals, strict=True)):
        for _ in range(_MAX_BURSTS):
            progress("Training classifiers", done, len(labels))
            if _optimise_pairs(gram, diagonal, np.float32(tolerance), *machine):
                break
    # The bias lies between the residuals of the samples that may rise and of those that may fall.
    floors = np.fmax.reduce(residuals, axis=1, where=coefficients < highs, initial=np.nan)
    ceilings = np.fmin.reduce(residuals, axis=1, where=coefficients > lows, initial=np.nan)
    objective = float(np.vdot(coefficients, labels + residuals)) / 2
    return Machines(coefficients, np.nanmean([floors, ceilings], axis=0), objective)


@compiled
def _optimise_pairs(
    gram: Floats,
    diagonal: Floats,
    tolerance: np.float32,
    low: Floats,
    high: Floats,
    v: Floats,
    residual: Floats,
) -> bool:
    """One burst of steps, each of which moves weight from a sample j to a sample i. True once optimal.

    `residual` is y - Kv, kept up to date. Bounds enter as infinite tolls, so that no loop branches.
    """
    size = len(v)
    rising, falling = np.empty(size, np.float32), np.empty(size, np.float32)
    for k in range(size):
        rising[k] = _ZERO if v[k] < high[k] else _BARRED
        falling[k] = _ZERO if v[k] > low[k] else _BARRED
    merit = np.empty(size, np.float32)
    merit_bits = merit.view(np.int32)
    for _ in range(_STEPS_A_BURST):
        for k in range(size):
            merit[k] = residual[k] - rising[k]
        i = _largest(merit_bits)
        top, own = merit[i], diagonal[i]
        for k in range(size):
            gap = top - residual[k] - falling[k]
            gain = gap * gap / max(own + diagonal[k] - gram[i, k] - gram[i, k], _FLATTEST)
            merit[k] = gain if gap > tolerance else _ZERO
        j = _largest(merit_bits)
        if not merit[j]:
            return True
        step = min(merit[j] / (top - residual[j]), high[i] - v[i], v[j] - low[j])
        v[i] = high[i] if step == high[i] - v[i] else v[i] + step
        v[j] = low[j] if step == v[j] - low[j] else v[j] - step
        for k in (i, j):
            rising[k] = _ZERO if v[k] < high[k] else _BARRED
            falling[k] = _ZERO if v[k] > low[k] else _BARRED
        moved = np.float32(step)
        for k in range(size):
            residual[k] -= moved * (gram[i, k] - gram[j, k])
    return False


@compiled
def _largest(bits: NDArray[np.int32]) -> int:
    """The argmax of floats, from their bits: a maximum of integers compiles to vector code."""
    best = -(1 << 63)
    for k in range(len(bits)):
        ordered = bits[k] ^ ((bits[k] >> 31) & 0x7FFFFFFF)  # negative floats sort backwards
        best = max(best, (ordered << 32) | k)
    return best & 0x7FFFFFFF
