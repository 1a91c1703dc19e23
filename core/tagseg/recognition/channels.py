"""Descriptors that lie side by side in one matrix, and the distances within each."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from math import isqrt

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import check_array
from sklearn.utils.validation import validate_data

from tagseg.arrays import Flags, Floats, spaced
from tagseg.errors import TagSegError
from tagseg.progress import Progress, silent, ticks
from tagseg.recognition.classifier import TagClassifier
from tagseg.solvers import gaussians
from tagseg.solvers.sampling import balanced_rows

MAX_SAMPLES = 3000
_MAX_DISTANCES = 1 << 26
"""Over all channels and pairs, held at once."""
_ROWS_AT_ONCE = 256
_PRECISIONS = (np.float32, np.float64, np.float16)


@dataclass(frozen=True, eq=False)
class Channels:
    """Centres and scales each channel, so that its mean squared distance between samples is `gamma`."""

    columns: list[slice]
    centre: Floats
    scales: list[float]

    @classmethod
    def measure(cls, X: Floats, widths: Sequence[int] | None, gamma: float) -> "Channels":
        widths = [1] * X.shape[1] if widths is None else widths
        if sum(widths) != X.shape[1] or min(widths) < 1:
            raise TagSegError(f"Channels of widths {tuple(widths)} don't make up {X.shape[1]} columns.")
        if not gamma > 0:
            raise TagSegError(f"gamma must be above 0, not {gamma}.")
        columns = [slice(*ends) for ends in pairwise(np.cumsum([0, *widths]))]
        # Measured from a sample, a constant channel has no spread at all, not even by rounding.
        spreads = [2 * np.subtract(X[:, c], X[0, c], dtype=float).var(axis=0).sum() for c in columns]
        scales = [float(spread and np.sqrt(gamma / spread)) for spread in spreads]
        return cls(columns, X.mean(axis=0, dtype=float).astype(np.result_type(X, np.float32)), scales)

    def split(self, X: Floats) -> list[Floats]:
        return [
            np.subtract(X[:, columns], self.centre[columns], dtype=self.centre.dtype) * scale
            for columns, scale in zip(self.columns, self.scales, strict=True)
        ]


def distances_among(samples: Sequence[Floats], progress: Progress = silent) -> Floats:
    """(channels, pairs), as the solvers take them."""
    count = len(samples[0])
    distances = np.empty((len(samples), count * (count - 1) // 2), np.float32)
    for done, rows in enumerate(samples):
        progress("Comparing images", done, len(samples))
        distances[done] = gaussians.condensed(gaussians.squared_distances(rows, rows))
    return distances


def kernel_alignment(
    X: ArrayLike, channels: Sequence[int] | None = None, *, progress: Progress = silent
) -> Floats:
    """How alike the channels' Gaussian kernels are, from 0 to 1: (channels, channels).

    This is centred kernel alignment, on evenly spaced rows if there are very many.
    """
    rows = check_array(X, dtype=_PRECISIONS, ensure_min_samples=2)
    rows = rows[spaced(len(rows), _affordable(rows, channels))]
    return gaussians.alignment(distances_among(Channels.measure(rows, channels, 1).split(rows), progress))


def _affordable(X: Floats, channels: Sequence[int] | None, wanted: int = MAX_SAMPLES) -> int:
    return min(wanted, isqrt(2 * _MAX_DISTANCES // (len(channels) if channels else X.shape[1])))


class ChannelClassifier(TagClassifier):
    """A classifier that sees samples through one Gaussian kernel, or more, on each channel."""

    channels: Sequence[int] | None
    gamma: float
    max_samples: int

    def _learn_channels(
        self, X: ArrayLike, y: ArrayLike, rng: np.random.Generator
    ) -> tuple[list[Floats], Flags]:
        """The samples to learn from, by channel, and their tags."""
        if self.max_samples < 2:
            raise TagSegError(f"max_samples must be 2 or more, not {self.max_samples}.")
        rows, y = validate_data(self, X, y, dtype=_PRECISIONS, multi_output=True)
        tags = self._learn_tags(y)
        self.rows_ = balanced_rows(tags, _affordable(rows, self.channels, self.max_samples), rng)
        if len(self.rows_) < len(rows):
            rows, tags = rows[self.rows_], tags[self.rows_]
        self.channels_ = Channels.measure(rows, self.channels, self.gamma)
        return self.channels_.split(rows), tags

    def _kernels(
        self, X: ArrayLike, points: Sequence[Floats], combine: Callable[[Floats], Floats], progress: Progress
    ) -> Iterator[tuple[Floats, Progress]]:
        """For blocks of rows, the (rows, points) kernel that `combine` makes of distances, and a `tick`."""
        rows = validate_data(self, X, dtype=_PRECISIONS, reset=False)
        size = min(_ROWS_AT_ONCE, max(_MAX_DISTANCES // (4 * len(points) * len(points[0])), 1))
        for first, tick in ticks(progress, "Comparing images", len(rows), size):
            block = self.channels_.split(rows[first : first + size])
            distances = np.stack([d.ravel() for d in map(gaussians.squared_distances, block, points)])
            yield combine(distances).reshape(len(block[0]), -1), tick
