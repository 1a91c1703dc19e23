"""Colour DCT coefficients of 8 x 8 patches: features that need no download."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from PIL import Image

from tagseg.arrays import Floats, Rgb
from tagseg.features.colour import TO_YCBCR, embed

BLOCK = 8
PATCH = 12
_KEPT = 15


def _basis() -> Floats:
    """(192, 45): from a block as (channel, row, column) to the lowest frequencies of Y, Cb and Cr."""
    steps = np.arange(BLOCK)
    waves = np.cos(np.pi * steps[:, None] * (steps + 0.5) / BLOCK)
    waves /= np.linalg.norm(waves, axis=1, keepdims=True)
    zigzag = sorted(np.ndindex(BLOCK, BLOCK), key=lambda uv: (sum(uv), uv[1 - sum(uv) % 2]))[:_KEPT]
    spatial = np.array([np.outer(waves[u], waves[v]).ravel() for u, v in zigzag])
    return (np.kron(TO_YCBCR, spatial).T / 255).astype(np.float32)


_BASIS = _basis()


def coefficients(rgb: Rgb, stride: int = BLOCK) -> Floats:
    """(rows, columns, 45) for the blocks at every `stride`, with mid-grey as zero."""
    blocks = sliding_window_view(rgb, (BLOCK, BLOCK), axis=(0, 1))[::stride, ::stride]
    centred = np.subtract(blocks, 127.5, dtype=np.float32, order="C").reshape(-1, len(_BASIS))
    return (centred @ _BASIS).reshape(*blocks.shape[:2], -1)


def describe(rgb: Rgb) -> tuple[Floats, Floats]:
    """Each 12 x 12 patch's own colour and texture, and those of its surroundings."""
    from scipy.ndimage import gaussian_filter

    half = np.asarray(Image.fromarray(rgb).reduce(2))
    own = np.dstack([_strengths(rgb, 4), _strengths(half, 2)])
    near, far = (gaussian_filter(own, (sigma, sigma, 0), mode="nearest") for sigma in (3, 16))
    height = np.broadcast_to(np.linspace(-1, 1, len(own), dtype=np.float32)[:, None], own.shape[:2])
    return embed(own, 192), embed(0.8 * np.dstack([near, far, height]), 384)


def _strengths(rgb: Rgb, stride: int) -> Floats:
    """Mean colour, and the log strength of each frequency, over the 3 x 3 blocks about each patch."""
    margin = (BLOCK - stride) // 2
    dense = coefficients(np.pad(rgb, ((margin, margin), (margin, margin), (0, 0)), mode="edge"), stride)
    cells = dense.reshape(len(dense) // 3, 3, -1, 3, dense.shape[2])
    strengths = 0.3 * np.log(np.abs(cells).mean(axis=(1, 3)) + 0.015)
    strengths[..., ::_KEPT] = cells[..., ::_KEPT].mean(axis=(1, 3)) * [0.17, 0.5, 0.5]
    return np.asarray(strengths, np.float32)
