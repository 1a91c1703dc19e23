"""Multiple kernel sparse representations: one sparse code for a sample's several descriptors.

Thiagarajan, Ramamurthy and Spanias, "Multiple kernel sparse representations for supervised and
unsupervised learning", 2013. In the feature space of k = sum_r weights_r exp(-|y_r - y'_r|^2),

    minimise  sum_i |phi(y_i) - sum_k x_ik atom_k|^2 + penalty |x_i|_1

Approach 1 keeps each atom as a point of every descriptor's own space. Approach 2 keeps it as a mix of
the samples, which kernel K-lines finds.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from tagseg.arrays import Floats, Indices
from tagseg.progress import Progress, chunks, silent, ticks
from tagseg.solvers.gaussians import gaussian, squared_distances
from tagseg.solvers.klines import kernel_klines
from tagseg.solvers.sparse_coding import sparse_codes

_ROWS_AT_ONCE = 16
_STEPS = (1.0, 0.5, 0.25)
"""All atoms move at once, which can overshoot, so shorter moves are tried too."""


@dataclass(frozen=True, eq=False)
class KernelDictionary:
    points: Sequence[Floats]
    """For each descriptor, the rows that a sample is compared with: the atoms, or the training samples."""
    mixes: csr_array | None
    """(points, atoms), unless the points are the atoms."""
    gram: Floats
    """The atoms' inner products."""

    def codes(self, kernel: Floats, penalty: float, progress: Progress = silent) -> Floats:
        """(samples, atoms), from the (samples, points) kernel."""
        correlations = kernel if self.mixes is None else kernel @ self.mixes
        codes = np.empty(correlations.shape, np.float32)
        for rows in chunks(progress, "Coding images", len(codes), _ROWS_AT_ONCE):
            codes[rows] = sparse_codes(self.gram, correlations[rows], penalty)
        return codes


def ensemble_dictionary(
    samples: Sequence[Floats],
    gram: Floats,
    count: int,
    *,
    rng: np.random.Generator,
    progress: Progress = silent,
) -> tuple[KernelDictionary, Floats]:
    """Approach 2, given the samples' ensemble kernel. Also their kernel with the points, which is `gram`."""
    mixes = csr_array(kernel_klines(gram, count, rng=rng, progress=progress).atoms)
    return KernelDictionary(samples, mixes, np.ascontiguousarray(mixes.T @ gram @ mixes, np.float32)), gram


def descriptor_dictionaries(
    samples: Sequence[Floats],
    weights: Floats,
    seeds: Indices,
    *,
    penalty: float,
    rounds: int,
    progress: Progress = silent,
) -> tuple[KernelDictionary, Floats]:
    """Approach 1, from atoms that start as the samples `seeds`. Also the (samples, atoms) kernel."""
    parts = []
    for rows in samples:
        progress("Learning a dictionary", 0, rounds)
        parts.append(_Part.of(rows, rows[seeds]))

    def joined() -> tuple[KernelDictionary, Floats]:
        gram = np.asarray(sum(float(w) * part.gram for w, part in zip(weights, parts, strict=True)))
        kernel = np.asarray(sum(float(w) * part.kernel for w, part in zip(weights, parts, strict=True)))
        return KernelDictionary([part.atoms for part in parts], None, gram), kernel

    for _, tick in ticks(progress, "Learning a dictionary", rounds):
        dictionary, kernel = joined()
        codes = dictionary.codes(kernel, penalty, tick)
        overlaps = codes.T @ codes
        for index in np.flatnonzero(weights):
            tick("Moving atoms", int(index), len(parts))
            parts[index] = parts[index].improved(codes, overlaps)
    return joined()


@dataclass(frozen=True, eq=False)
class _Part:
    """One descriptor's share of the dictionary."""

    samples: Floats
    atoms: Floats
    kernel: Floats
    gram: Floats

    @classmethod
    def of(cls, samples: Floats, atoms: Floats) -> "_Part":
        kernel, gram = (gaussian(squared_distances(rows, atoms)) for rows in (samples, atoms))
        return cls(samples, atoms, kernel, gram)

    def error(self, codes: Floats, overlaps: Floats) -> float:
        """The squared error of the codes, less the samples' own energy."""
        return float((overlaps * self.gram).sum(dtype=float) - 2 * (codes * self.kernel).sum(dtype=float))

    def improved(self, codes: Floats, overlaps: Floats) -> "_Part":
        """A fixed-point step: samples pull on the atoms that code them, and atoms used together repel."""
        pulls, pushes = (codes * self.kernel).T, overlaps * self.gram
        np.fill_diagonal(pushes, 0)
        masses = (pulls.sum(axis=1) - pushes.sum(axis=1))[:, None]
        targets = pulls @ self.samples - pushes @ self.atoms
        moves = np.divide(targets, masses, out=self.atoms.copy(), where=masses > 1e-6) - self.atoms
        error = self.error(codes, overlaps)
        trials = (_Part.of(self.samples, self.atoms + step * moves) for step in _STEPS)
        return next((trial for trial in trials if trial.error(codes, overlaps) < error), self)
