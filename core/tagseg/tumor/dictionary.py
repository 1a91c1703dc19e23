"""Kernel sparse codes of voxels' features, under a Gaussian kernel of unit width."""

from dataclasses import dataclass

import numpy as np

from tagseg.arrays import Floats
from tagseg.solvers.klines import kernel_klines
from tagseg.solvers.sparse_coding import sparse_codes

_PENALTY = 0.1
_CHUNK = 4096


@dataclass(frozen=True, eq=False)
class Dictionary:
    samples: Floats
    atoms: Floats
    """(samples, atoms): each atom as a sum of the samples, in the kernel's space."""

    @staticmethod
    def learn(features: Floats, *, samples: int, atoms: int) -> "Dictionary":
        rng = np.random.default_rng(0)
        chosen = features[rng.permutation(len(features))[:samples]]
        lines = kernel_klines(_kernel(chosen, chosen), min(atoms, len(chosen)), rng=rng, max_rounds=8)
        return Dictionary(chosen, lines.atoms.astype(np.float32))

    def codes(self, features: Floats) -> Floats:
        gram = self.atoms.T @ _kernel(self.samples, self.samples) @ self.atoms
        chunks = np.array_split(features, len(features) // _CHUNK + 1)
        correlations = (_kernel(chunk, self.samples) @ self.atoms for chunk in chunks)
        return np.vstack(
            [sparse_codes(gram, each, _PENALTY, tolerance=0.02, max_sweeps=8) for each in correlations]
        )


def _kernel(rows: Floats, columns: Floats) -> Floats:
    """In place: this is most of a sketch's work, and `solvers.gaussians` would take twice as long."""
    exponents = rows @ columns.T
    exponents -= (rows**2).sum(axis=1, keepdims=True) / 2
    exponents -= (columns**2).sum(axis=1) / 2
    # Floored, since denormal numbers are very slow.
    return np.asarray(np.exp(np.maximum(exponents, -30, out=exponents), out=exponents))
