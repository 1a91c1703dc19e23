"""A dictionary as a picture."""

import numpy as np
from numpy.typing import NDArray

from tagseg.arrays import Floats
from tagseg.restoration.recipe import SIDE

_ROW = 16
_GROUND = 40


def atom_sheet(atoms: Floats, zoom: int = 4) -> NDArray[np.uint8]:
    """Atoms (levels, members, atoms, 64) as grey tiles, 16 to a row, with members side by side.

    Levels run down the sheet. Each atom is at full contrast, with mid grey for zero.
    """
    if not atoms.size:
        return np.full((SIDE, SIDE), _GROUND, np.uint8)
    levels, members, count, _ = atoms.shape
    shades = 127.5 + 127.5 * atoms / np.maximum(np.abs(atoms).max(axis=3, keepdims=True), 1e-12)
    tiles = shades.astype(np.uint8).reshape(levels, members, -1, min(count, _ROW), SIDE, SIDE)
    tiles = tiles.repeat(zoom, axis=4).repeat(zoom, axis=5)
    tiles = np.pad(tiles, [(0, 0)] * 4 + [(1, 1)] * 2, constant_values=_GROUND)
    blocks = tiles.transpose(0, 2, 4, 1, 3, 5).reshape(-1, members, tiles.shape[3] * tiles.shape[5])
    blocks = np.pad(blocks, [(0, 0), (0, 0), (0, 3 * zoom * (members > 1))], constant_values=_GROUND)
    return blocks.reshape(len(blocks), -1)
