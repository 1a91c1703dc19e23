"""Learn the published methods' dictionaries and classifiers, and tabulate their scores.

`in_box` and `anywhere` are positive for tumor. `parts` has a table for each of `part_classes`, the tumor
classes that were seen, and the highest names a tumor voxel.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.spatial.distance import cdist

from tagseg.arrays import Arrays, Flags, Floats, Indices
from tagseg.progress import Progress, chunks
from tagseg.solvers.klines import kernel_klines
from tagseg.solvers.sparse_coding import explained_energy, sparse_codes

_LEVELS = 65
_PENALTY = 0.1
_DICTIONARY_SAMPLES = 2000
_CHUNK = 2048

# Chosen by cross-validation over patients. Widths are the Gaussian kernels' standard deviations.
_INTENSITY_WIDTH = 0.06
_LOCALITY_WIDTH = 0.7
_SVM_ATOMS = 256
_SVM_COST = 1.0
_CLASS_ATOMS = 8
_CLASS_WIDTH = 0.1


class Samples(NamedTuple):
    points: Floats
    """Rows of (intensity, i, j, k), in [0, 1]."""
    classes: Indices
    """0 is the background."""
    boxed: Flags
    """Drawn from round a tumor, rather than from the whole head."""


class _Dictionary:
    """Kernel K-lines atoms. A product of Gaussian kernels is one Gaussian with a width per axis."""

    def __init__(self, points: Floats, widths: Floats, count: int, rng: np.random.Generator) -> None:
        self._scale = np.sqrt(0.5) / widths
        self._support = rng.permutation(points)[:_DICTIONARY_SAMPLES]
        kernel = self._kernel(self._support)
        self._mixes = csr_array(kernel_klines(kernel, count, rng=rng).atoms.T)
        self._gram = self._mixes @ (self._mixes @ kernel).T

    def _kernel(self, points: Floats) -> Floats:
        distances = cdist(self._support * self._scale, points * self._scale, "sqeuclidean")
        # The cap keeps clear of subnormal numbers, which are slow.
        return np.asarray(np.exp(-np.minimum(distances, 30, dtype=np.float32)))

    def _correlations(self, points: Floats) -> Floats:
        return np.asarray(self._mixes @ self._kernel(points)).T

    def codes(self, points: Floats) -> Floats:
        return sparse_codes(self._gram, self._correlations(points), _PENALTY)

    def explained(self, points: Floats) -> Floats:
        return explained_energy(self._gram, self._correlations(points), self.codes(points))


def svm_tables(samples: Samples, nodes: Indices, rng: np.random.Generator, progress: Progress) -> Arrays:
    """Linear SVMs on the codes. An axis of position with one node is left out of the kernel."""
    points, classes, boxed = samples
    widths = np.array([_INTENSITY_WIDTH, *np.where(nodes > 1, _LOCALITY_WIDTH, np.inf)])
    dictionary = _Dictionary(points, widths, _SVM_ATOMS if nodes.max() > 1 else _LEVELS // 2, rng)
    codes = _in_chunks(dictionary.codes, points, "Coding samples", progress)
    tumor = classes > 0
    part_classes = np.unique(classes[tumor])
    planes = np.column_stack(
        [
            _svm(codes[boxed], tumor[boxed]),
            _svm(codes, tumor),
            *(_svm(codes[tumor], classes[tumor] == part) for part in part_classes),
        ]
    )
    shape = (_LEVELS, *nodes)
    scores = _in_chunks(
        lambda at: dictionary.codes(at) @ planes[:-1], _lattice(shape), "Tabulating", progress
    )
    tables = (scores + planes[-1]).T.reshape(-1, *shape)
    return {"in_box": tables[0], "anywhere": tables[1], "parts": tables[2:], "part_classes": part_classes}


def dictionary_tables(samples: Samples, rng: np.random.Generator) -> Arrays:
    """How much of each intensity the tumor, the normal and each tumor class's own dictionary explain."""
    points, classes, boxed = samples
    widths, shape = np.array([_CLASS_WIDTH, np.inf, np.inf, np.inf]), (_LEVELS, 1, 1, 1)

    def table(members: Flags) -> Floats:
        nearby = members & boxed
        dictionary = _Dictionary(points[nearby if nearby.any() else members], widths, _CLASS_ATOMS, rng)
        return dictionary.explained(_lattice(shape)).reshape(shape)

    part_classes = np.unique(classes[classes > 0])
    return {
        "in_box": table(classes > 0) - table(classes == 0),
        "parts": np.stack([table(classes == part) for part in part_classes]),
        "part_classes": part_classes,
    }


def _svm(codes: Floats, positive: Flags) -> Floats:
    """The weights, then the bias."""
    from sklearn.svm import LinearSVC

    if positive.all():
        return np.append(np.zeros(codes.shape[1]), 1).astype(np.float32)
    svm = LinearSVC(C=_SVM_COST, dual=False).fit(codes, positive)
    return np.append(svm.coef_, svm.intercept_).astype(np.float32)


def _lattice(shape: tuple[int, ...]) -> Floats:
    return np.asarray(np.indices(shape).reshape(len(shape), -1).T / np.maximum(np.subtract(shape, 1), 1))


def _in_chunks(work: Callable[[Floats], Floats], points: Floats, stage: str, progress: Progress) -> Floats:
    return np.concatenate([work(points[rows]) for rows in chunks(progress, stage, len(points), _CHUNK)])
