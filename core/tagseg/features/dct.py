"""Colour DCT coefficients of 8 x 8 patches: features that need no download."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from tagseg.arrays import Floats, Rgb

BLOCK = 8
_KEPT = 15
_CHROMA_WEIGHT = 2
_TO_YCBCR = np.array([[0.299, 0.587, 0.114], [-0.1687, -0.3313, 0.5], [0.5, -0.4187, -0.0813]])


def _basis() -> Floats:
    """(192, 45): from a block as (channel, row, column) to the lowest frequencies of Y, Cb and Cr."""
    steps = np.arange(BLOCK)
    waves = np.cos(np.pi * steps[:, None] * (steps + 0.5) / BLOCK)
    waves /= np.linalg.norm(waves, axis=1, keepdims=True)
    zigzag = sorted(np.ndindex(BLOCK, BLOCK), key=lambda uv: (sum(uv), uv[1 - sum(uv) % 2]))[:_KEPT]
    spatial = np.array([np.outer(waves[u], waves[v]).ravel() for u, v in zigzag])
    colour = _TO_YCBCR * np.array([[1], [_CHROMA_WEIGHT], [_CHROMA_WEIGHT]])
    return (np.kron(colour, spatial).T / 255).astype(np.float32)


_BASIS = _basis()


def coefficients(rgb: Rgb, stride: int = BLOCK) -> Floats:
    """(rows, columns, 45) for the blocks at every `stride`, with mid-grey as zero."""
    blocks = sliding_window_view(rgb, (BLOCK, BLOCK), axis=(0, 1))[::stride, ::stride]
    centred = np.subtract(blocks, 127.5, dtype=np.float32, order="C").reshape(-1, len(_BASIS))
    return (centred @ _BASIS).reshape(*blocks.shape[:2], -1)


def texture(rgb: Rgb) -> Floats:
    """Per 8 x 8 cell, its colour and how strong each frequency is around it."""
    dense = coefficients(np.pad(rgb, ((2, 2), (2, 2), (0, 0)), mode="reflect"), stride=4)
    strength = np.sqrt(np.abs(dense))
    strength[..., ::_KEPT] = dense[..., ::_KEPT] / 2
    cells = strength.reshape(len(dense) // 2, 2, -1, 2, dense.shape[2]).mean(axis=(1, 3))
    return np.dstack([cells, np.ones(cells.shape[:2], np.float32)])
