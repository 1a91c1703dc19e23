"""A star-shaped surface: along each ray from a cube's centre, the tumor ends once.

The cube is 2 * `SPAN` wide, in units that make the box in its middle 2 wide.
"""

import functools
from dataclasses import dataclass

import numpy as np

from tagseg.arrays import Flags, Floats, Indices
from tagseg.solvers.softmax import softmax

SPAN = 1.3
_SIDES = {2: 64, 3: 40}
_RAYS = {2: 96, 3: 700}
_STIFFNESS = 30


@dataclass(frozen=True, eq=False)
class Star:
    places: Floats
    """(side, ..., axes): each cell's position."""
    radii: Floats
    points: Floats
    """(axes, rays, radii): the rays, as indices into the cube."""
    outside: Flags
    """(rays, radii): beyond the box."""
    nearest: Indices
    """For each cell, its place among the rays' points."""
    close: Floats
    wide: Floats
    """(rays, rays): averages over close and over wider neighbours."""

    @property
    def side(self) -> int:
        return len(self.places)

    @functools.cached_property
    def distances(self) -> Floats:
        return np.asarray(np.linalg.norm(self.places, axis=-1))

    def along_rays(self, cube: Floats) -> Floats:
        from scipy.ndimage import map_coordinates

        return np.asarray(map_coordinates(cube, self.points, order=1, mode="nearest"))

    def inside(self, endings: Floats) -> Floats:
        """Each cell's chance of lying inside, given log odds that each ray ends at each radius."""
        scores = self.close @ endings - 30 * self.outside
        chances = softmax(scores)
        for step in (1, 2, 3):  # neighbouring rays pull ever harder towards their mean length
            lengths = self.wide @ (chances @ self.radii)
            chances = softmax(scores - _STIFFNESS * step / 3 * (self.radii - lengths[:, None]) ** 2)
        return np.asarray((1 - chances.cumsum(axis=1) + chances / 2).ravel()[self.nearest], np.float32)


@functools.cache
def star_of(axes: int) -> Star:
    side, directions = _SIDES[axes], _directions(axes)
    places = np.stack(
        np.meshgrid(*[np.linspace(-SPAN, SPAN, side, dtype=np.float32)] * axes, indexing="ij"), -1
    )
    radii = np.linspace(0, 1.4, side * 2 // 3, dtype=np.float32)
    points = np.moveaxis(directions[:, None] * radii[:, None], 2, 0)
    rays = np.array([(plane @ directions.T).argmax(axis=-1) for plane in places])
    steps = np.minimum(np.rint(np.linalg.norm(places, axis=-1) / radii[1]).astype(int), len(radii) - 1)
    angles = np.arccos(np.clip(directions @ directions.T, -1, 1))
    close, wide = (softmax(np.maximum(-((angles / width) ** 2) / 2, -30)) for width in (0.1, 0.35))
    indices = (points / SPAN + 1) / 2 * (side - 1)
    return Star(
        places, radii, indices, np.abs(points).max(axis=0) > 1, rays * len(radii) + steps, close, wide
    )


def _directions(axes: int) -> Floats:
    """Evenly round a circle, or up a sphere by the golden angle."""
    steps = (np.arange(_RAYS[axes]) + 0.5) / _RAYS[axes]
    heights = (1 - 2 * steps) * (axes == 3)
    turns = 2 * np.pi * steps * (1 if axes == 2 else _RAYS[axes] * (3 - 5**0.5) / 2)
    girth = np.sqrt(1 - heights**2)
    directions = np.column_stack([girth * np.cos(turns), girth * np.sin(turns), heights])
    return directions[:, :axes].astype(np.float32)
