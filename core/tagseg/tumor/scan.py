"""What the tumor methods work on. A slice and a volume differ only in their number of axes."""

from dataclasses import dataclass

from tagseg.arrays import Floats, Labels

Box = tuple[slice, ...]
"""One `start:stop` per axis of the voxels, within them and not empty."""


@dataclass(frozen=True, eq=False)
class Scan:
    voxels: Floats
    """Two or three axes, finite, on any intensity scale."""
    spacing: tuple[float, ...]
    """Per axis: in millimetres if known, else 1."""


@dataclass(frozen=True, eq=False)
class Case:
    scan: Scan
    labels: Labels
    """Class ids, shaped like the voxels. Every class but the background is tumor."""
    boxes: tuple[Box, ...] = ()
    """As drawn by the user. Training ignores them, and makes its own from the labels."""
