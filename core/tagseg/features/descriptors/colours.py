"""Colour histograms, of a picture, of a region, and of small patches."""

import numpy as np
from skimage.color import rgb2hsv

from tagseg.arrays import Floats, Rgb
from tagseg.features.descriptors import blur
from tagseg.features.descriptors.planes import hats, pyramid, resized

_PATCH_BINS = (11, 11, 3)
_PATCH_WEIGHT = 0.5
"""Beside geometric blur: colour says less than shape about what a thing is."""


def histogram(rgb: Rgb) -> Floats:
    return pyramid(_soft_bins(resized(rgb, 64), (7, 7, 4)), (1, 2))


def colour_histogram(region: Rgb) -> Floats:
    """75 square-rooted bins for a region of any size, of unit length."""
    return pyramid(_soft_bins(resized(region, 32), (5, 5, 3)), (1,))


def patches(rgb: Rgb) -> Floats:
    """(patches, 364): half the share of a small disc in each colour bin and, last, off the picture."""
    count, radius = blur.PATCHES["colour-patches"]
    picture = resized(rgb, blur.SIDE)
    disc = np.argwhere(np.hypot(*np.ogrid[-radius : radius + 1, -radius : radius + 1]) <= radius) - radius
    pixels = blur.centres(blur.edge_channels(rgb), count)[:, None] + disc
    inside = ((pixels >= 0) & (pixels < picture.shape[:2])).all(axis=2)
    cone = _cone(picture[tuple(pixels[inside].T)])
    off_picture = int(np.prod(_PATCH_BINS))
    bins = np.full(inside.shape, off_picture)
    steps = tuple((axis * n).astype(int) for axis, n in zip(cone, _PATCH_BINS, strict=True))
    bins[inside] = np.ravel_multi_index(steps, _PATCH_BINS, mode="clip")
    counts = np.array([np.bincount(row, minlength=off_picture + 1) for row in bins], np.float32)
    return counts * (_PATCH_WEIGHT / len(disc))


def _cone(rgb: Rgb) -> Floats:
    """(3, ...): S cos H, S sin H and V, each moved to 0..1."""
    hue, saturation, value = np.moveaxis(rgb2hsv(rgb), -1, 0)
    chroma = saturation * np.exp(2j * np.pi * hue)
    return np.stack([(1 + chroma.real) / 2, (1 + chroma.imag) / 2, value])


def _soft_bins(rgb: Rgb, counts: tuple[int, int, int]) -> Floats:
    first, second, third = (hats(axis, n) for axis, n in zip(_cone(rgb), counts, strict=True))
    return (first[:, None, None] * second[:, None] * third).reshape(-1, *rgb.shape[:2])
