"""Diffusion that stops at the picture's edges."""

import numpy as np

from tagseg.arrays import Floats, Indices
from tagseg.jit import compiled

_OFFSETS = np.array([(d * y, d * x) for d in (1, 2, 4, 8) for y in (-1, 0, 1) for x in (-1, 0, 1) if x or y])
_REACH = 8


def diffuse(maps: Floats, colours: Floats, *, rounds: int) -> Floats:
    """Average each of `maps` (K, H, W) over neighbours of like `colours` (C, H, W), again and again.

    After Araslanov and Roth's pixel-adaptive mask refinement, 2020.
    """
    affinity = _contrasts(_padded(colours), _OFFSETS)
    np.exp(affinity, out=affinity)
    affinity /= affinity.sum(axis=1, keepdims=True)
    for _ in range(rounds):
        maps = _spread(_padded(maps), affinity, _OFFSETS)
    return maps


def _padded(planes: Floats) -> Floats:
    return np.pad(planes, ((0, 0), (_REACH, _REACH), (_REACH, _REACH)), mode="edge")


@compiled
def _contrasts(colours: Floats, offsets: Indices) -> Floats:
    """(H, neighbours, W): minus each neighbour's colour difference, relative to the typical one there."""
    height, width = colours.shape[1] - 2 * _REACH, colours.shape[2] - 2 * _REACH
    contrasts = np.zeros((height, len(offsets), width), np.float32)
    for y in range(height):
        typical = np.full(width, 0.5, np.float32)
        for n in range(len(offsets)):
            out = contrasts[y, n]
            for plane in colours:
                here = plane[y + _REACH, _REACH:]
                there = plane[y + _REACH + offsets[n, 0], _REACH + offsets[n, 1] :]
                for x in range(width):
                    out[x] += abs(here[x] - there[x])
            for x in range(width):
                typical[x] += out[x] * np.float32(0.2 / len(offsets))
        for n in range(len(offsets)):
            out = contrasts[y, n]
            for x in range(width):
                out[x] = max(-out[x] / typical[x], np.float32(-30))
    return contrasts


@compiled
def _spread(padded: Floats, affinity: Floats, offsets: Indices) -> Floats:
    height, _, width = affinity.shape
    maps = np.zeros((len(padded), height, width), np.float32)
    for y in range(height):
        for k in range(len(padded)):
            out = maps[k, y]
            for n in range(len(offsets)):
                share = affinity[y, n]
                there = padded[k, y + _REACH + offsets[n, 0], _REACH + offsets[n, 1] :]
                for x in range(width):
                    out[x] += share[x] * there[x]
    return maps
