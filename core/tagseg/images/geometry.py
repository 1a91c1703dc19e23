"""Where a volume's voxels lie in the body, and how to show them. The stored grid is never reoriented."""

from dataclasses import dataclass
from functools import cached_property
from itertools import permutations
from typing import Any

import numpy as np
from numpy.typing import NDArray

Affine = NDArray[np.float64]

# Each plane's name, then the direction through it, down the screen and to the right, as radiologists look.
_PLANES = (("Axial", "S", "P", "L"), ("Coronal", "A", "I", "L"), ("Sagittal", "R", "I", "P"))
_SQUARE = 0.9999
_TOWARDS, _AWAY = "RAS", "LPI"
_OPPOSITE = dict(zip(_TOWARDS + _AWAY, _AWAY + _TOWARDS, strict=True))

_SLAB, _WIDE = 3, 32
"""A stack is a slab if its slices are this many times wider than they are many, and this wide."""


@dataclass(frozen=True)
class View:
    """How the slices across one stored axis are laid on the screen."""

    name: str
    axis: int
    down: int
    across: int
    """With `down`, the stored axes that run along the screen's columns and rows."""
    flip_down: bool = False
    flip_across: bool = False
    marks: tuple[str, ...] = ("", "", "", "")
    """The letters at the left, right, top and bottom; blank where the orientation is unknown."""

    def shown(self, plane: NDArray[Any]) -> NDArray[Any]:
        """A stored slice (with any channels last) as it appears. Nothing is copied, so writes go through."""
        return self._flipped(self._turned(plane))

    def stored(self, shown: NDArray[Any]) -> NDArray[Any]:
        """The inverse of `shown`."""
        return self._turned(self._flipped(shown))

    def _turned(self, plane: NDArray[Any]) -> NDArray[Any]:
        return plane.swapaxes(0, 1) if self.down > self.across else plane

    def _flipped(self, plane: NDArray[Any]) -> NDArray[Any]:
        return plane[:: -1 if self.flip_down else 1, :: -1 if self.flip_across else 1]


@dataclass(frozen=True, eq=False)
class Geometry:
    shape: tuple[int, ...]
    spacing: tuple[float, ...] = (1.0, 1.0, 1.0)
    """Per stored axis: in millimetres if `is_measured`, else 1."""
    is_measured: bool = False
    affine: Affine | None = None
    """(4, 4), from a voxel's index to its centre in RAS millimetres, if the file says where it lies."""
    stack_axis: int = 0
    """The axis along which the file stacks its slices."""

    @classmethod
    def placed(cls, shape: tuple[int, ...], affine: Affine, *, stack_axis: int) -> "Geometry":
        spacing = np.linalg.norm(affine[:3, :3], axis=0)
        # An sform may be sheared, as by a tilted gantry. Slices then lie closer than the step between them.
        if (squareness := abs(np.linalg.det(affine[:3, :3])) / spacing.prod()) < _SQUARE:
            spacing[stack_axis] *= squareness
        return cls(shape, tuple(spacing.tolist()), True, affine, stack_axis)

    @cached_property
    def views(self) -> tuple[View, ...]:
        """Axial, coronal and sagittal, or the nearest to them; XY, XZ and YZ if the affine is unknown."""
        if self.affine is None:
            z, y, x = (0, 1, 2) if self.stack_axis == 0 else (2, 1, 0)
            return View("XY", z, y, x), View("XZ", y, z, x), View("YZ", x, z, y)
        cosines = self.affine[:3, :3] / self.spacing
        nearest = max(permutations(range(3)), key=lambda axes: np.abs(cosines[range(3), axes]).sum())
        runs = {}  # by direction: its stored axis, and whether indices fall that way
        for world, axis in enumerate(nearest):
            falls = bool(cosines[world, axis] < 0)
            runs[_TOWARDS[world]], runs[_AWAY[world]] = (axis, falls), (axis, not falls)
        return tuple(
            View(
                name,
                axis=runs[through][0],
                down=runs[down][0],
                across=runs[right][0],
                flip_down=runs[down][1],
                flip_across=runs[right][1],
                marks=(_OPPOSITE[right], right, _OPPOSITE[down], down),
            )
            for name, through, down, right in _PLANES
        )

    @property
    def slice_axis(self) -> int:
        """The axis that "slice by slice" runs along: the axial one, unless that would cut thin strips."""
        axial, fewest = self.views[0].axis, self.shape.index(min(self.shape))
        is_slab = self.shape[axial] > _SLAB * self.shape[fewest] and self.shape[axial] >= _WIDE
        return fewest if is_slab or self.shape[fewest] == 1 else axial

    @property
    def slice_count(self) -> int:
        return self.shape[self.slice_axis]

    def slices(self, volume: NDArray[Any]) -> NDArray[Any]:
        """An array on this grid, with the slice axis first. Nothing is copied."""
        return np.moveaxis(volume, self.slice_axis, 0)
