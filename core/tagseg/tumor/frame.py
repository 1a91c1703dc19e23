"""Regular grids laid over a scan, and moving values between them."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from tagseg.arrays import Floats
from tagseg.tumor.scan import Box


@dataclass(frozen=True, eq=False)
class Frame:
    positions: tuple[Floats, ...]
    """Per axis, evenly spaced places in the scan's own voxel indices."""

    @staticmethod
    def of(box: Box) -> "Frame":
        """The voxels of `box` themselves."""
        return Frame(tuple(np.arange(side.start, side.stop, dtype=float) for side in box))

    @staticmethod
    def over(box: Box, counts: Iterable[int]) -> "Frame":
        """`box` divided into `counts` equal cells."""
        sides = zip(box, counts, strict=True)
        return Frame(tuple(side.start - 0.5 + (np.arange(n) + 0.5) * extent(side) / n for side, n in sides))

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(map(len, self.positions))

    def take(self, values: Floats, source: "Frame | None" = None) -> Floats:
        """`values`, which lie on `source` or else on the whole scan, at this frame's places.

        Linear, and averaged where this frame is coarser. Beyond their edge, the values go on as they end.
        """
        source = source or Frame.of(whole(values.shape))
        mixes = [_mix(old, new) for old, new in zip(source.positions, self.positions, strict=True)]
        used = [np.flatnonzero(mix.any(axis=0)) for mix in mixes]
        support = tuple(slice(indices[0], indices[-1] + 1) for indices in used)
        values = values[support].astype(np.float32, copy=False)
        for mix, side in zip(mixes, support, strict=True):
            values = np.tensordot(values, mix[:, side], (0, 1))
        return values


def _mix(old: Floats, new: Floats) -> Floats:
    width = max((places[1] - places[0] for places in (old, new) if len(places) > 1), default=1)
    shares = np.maximum(0, 1 - np.abs(np.clip(new, old[0], old[-1])[:, None] - old) / width)
    return np.asarray(shares / shares.sum(axis=1, keepdims=True), np.float32)


def extent(side: slice) -> int:
    return int(side.stop - side.start)


def whole(shape: Iterable[int]) -> Box:
    return tuple(slice(0, length) for length in shape)


def padded(box: Box, margins: Iterable[int]) -> Box:
    """By a margin for each axis, at both ends. It may pass the scan's edge."""
    return tuple(slice(side.start - by, side.stop + by) for side, by in zip(box, margins, strict=True))


def grown(box: Box, factor: float, margin: float = 0) -> Box:
    return padded(box, (round(extent(side) * (factor - 1) / 2 + margin) for side in box))


def overlap(box: Box, other: Box) -> Box:
    return tuple(slice(max(a.start, b.start), min(a.stop, b.stop)) for a, b in zip(box, other, strict=True))


def blur(values: Floats, sigma: float) -> Floats:
    from scipy.ndimage import gaussian_filter

    return np.asarray(gaussian_filter(values, sigma, mode="nearest", truncate=2.5))
