"""Local binary patterns (Ojala, Pietikainen and Maenpaa, 2002) and GIST (Oliva and Torralba, 2001)."""

import functools

import numpy as np
from PIL import Image
from scipy import fft
from skimage.feature import local_binary_pattern

from tagseg.arrays import Floats, Rgb, unit
from tagseg.features.descriptors.planes import blurred, grey, layout, pyramid

_PATTERNS = 59
_GIST_SIDE, _MARGIN = 112, 8
_WAVELENGTHS, _ORIENTATIONS = (3, 6, 12, 24), 8


def binary_patterns(rgb: Rgb) -> Floats:
    return unit(np.concatenate([layout(_patterns(rgb, side), (5,)) for side in (160, 80)]))


def texture_histogram(region: Rgb) -> Floats:
    """59 square-rooted bins for a region of any size, of unit length."""
    return pyramid(_patterns(region, 64), (1,))


def _patterns(rgb: Rgb, side: int) -> Floats:
    """A plane for each uniform pattern of 8 neighbours, and one for all the rest."""
    codes = local_binary_pattern((grey(rgb, side) * 255).round().astype(np.uint8), 8, 1, "nri_uniform")
    inner = codes[1:-1, 1:-1].astype(np.uint8)
    return np.asarray(np.equal.outer(np.arange(_PATTERNS, dtype=np.uint8), inner), np.float32)


def gist(rgb: Rgb) -> Floats:
    """The energy of Gabor filters on a grid, once lighting and contrast are evened out."""
    square = Image.fromarray(rgb).convert("L").resize((_GIST_SIDE, _GIST_SIDE))
    light = np.pad(np.asarray(square, np.float32) / 255, _MARGIN, mode="symmetric")
    light -= light[0, 0]  # so that a flat picture is exactly zero
    detail = light - blurred(light, 6) / blurred(np.ones_like(light), 6)
    detail /= np.sqrt(blurred(detail**2, 6)) + 0.04
    energy = np.abs(fft.ifft2(fft.fft2(detail) * _gabors(len(detail))))
    return layout(energy[:, _MARGIN:-_MARGIN, _MARGIN:-_MARGIN], (4, 8))


@functools.cache
def _gabors(side: int) -> Floats:
    """Their transfer functions: a bell in log frequency times a bell in angle."""
    frequency = np.add.outer(1j * fft.fftfreq(side), fft.fftfreq(side))
    octaves = np.log2(np.multiply.outer(_WAVELENGTHS, np.abs(frequency)) + 1e-9)
    turns = np.exp(-1j * np.pi * np.arange(_ORIENTATIONS) / _ORIENTATIONS)
    steps = np.angle(np.multiply.outer(turns, frequency)) * _ORIENTATIONS / np.pi
    bells = np.exp(-2 * octaves[:, None] ** 2 - 2 * steps**2).round(6)
    return np.asarray(bells.reshape(-1, side, side), np.float32)
