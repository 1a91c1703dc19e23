"""Any picture as 8-bit RGB, and masks drawn over it."""

import colorsys
import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from tagseg.arrays import UNLABELLED, Floats, Labels, Rgb
from tagseg.classes import BACKGROUND, LabelClass
from tagseg.images.picture import Picture, Pixels

_WINDOW = (0.1, 99.9)  # percentiles, so that a hot pixel doesn't set the scale
_FEW_LEVELS = 64
_CLEAR_SIGNAL = 32  # grains; noise alone spans about six
_SAMPLE_SIZE = 250_000
_LIGHT_INK = 200
_BAND = 128
_LUMA = np.array([0.299, 0.587, 0.114], np.float32)


def to_rgb(picture: Picture) -> Rgb:
    """What the screen shows and the encoders see.

    A picture looks the same at 8, 12 or 16 bits and as floats from 0 to 1. Deep data that would be
    crushed to a few levels on that scale is stretched between its percentiles instead. A volume is
    shown by its middle slice.
    """
    if geometry := picture.geometry:
        middle = windowed(
            geometry.slices(picture.pixels)[geometry.slice_count // 2], window_of(picture.pixels)
        )
        view = next(view for view in geometry.views if view.axis == geometry.slice_axis)
        return np.ascontiguousarray(view.shown(middle))
    pixels = np.atleast_3d(picture.pixels)
    light = pixels[..., :-1] if picture.has_alpha else pixels
    shown = _eight_bits(light) if light.shape[2] in (1, 3) else _composite(light)
    if picture.has_alpha:
        shown = _flatten(shown, pixels[..., -1:])
    return np.repeat(shown, 3, axis=2) if shown.shape[2] == 1 else np.ascontiguousarray(shown)


class Levels(NamedTuple):
    black: float
    white: float
    opaque: float
    """0 if nothing is transparent."""


def levels_of(picture: Picture) -> Levels:
    """Those that `to_rgb` finds in a grey or RGB picture, (H, W, C)."""
    pixels = _finite(picture.pixels)
    light, alpha = (pixels[..., :-1], pixels[..., -1]) if picture.has_alpha else (pixels, np.zeros(1))
    white, opaque = _white(light), _white(alpha) if alpha.min() < alpha.max() else 0
    if not (light.dtype == np.uint8 and white == 255) and _is_crushed(light, white):
        return Levels(*_full_span(light), opaque)
    return Levels(0, white, opaque)


def to_rgb_part(part: Picture, levels: Levels) -> Rgb:
    """`to_rgb` for a part of a picture, by the levels of the whole. What is transparent is laid on white."""
    pixels = part.pixels
    if pixels.dtype == np.uint8 and pixels.shape[2] == 3 and levels == Levels(0, 255, 0):
        return pixels
    rgb = np.empty((*pixels.shape[:2], 3), np.uint8)
    for top in range(0, len(pixels), _BAND):
        band = pixels[top : top + _BAND]
        shown = grey_levels(band[..., : band.shape[2] - part.has_alpha], levels[:2])
        if levels.opaque:
            cover = np.nan_to_num(np.divide(band[..., -1:], levels.opaque, dtype=np.float32))
            shown = _rounded(shown * cover + 255 * (1 - cover))
        rgb[top : top + _BAND] = shown
    return rgb


def to_grey(picture: Picture) -> Floats:
    """One finite value for each pixel or voxel. Grey data keeps its own scale."""
    if picture.pixels.shape == picture.shape:
        return _finite(picture.pixels).astype(np.float32)
    if picture.has_alpha or picture.pixels.shape[2] != 3:
        return np.asarray(to_rgb(picture) @ _LUMA)
    return np.asarray(_finite(picture.pixels).astype(np.float32) @ _LUMA)


def window_of(voxels: Pixels) -> tuple[float, float]:
    """The values to show as black and as white, whatever the scan's scale."""
    step = max(1, round((voxels.size / _SAMPLE_SIZE) ** (1 / 3)))
    sample = _finite(voxels[::step, ::step, ::step]).astype(np.float64)
    if sample.min() == sample.max():
        sample = _finite(voxels)
    # Most of a scan is air, which would leave an enhancing tumor among the few values that are clipped.
    body = sample[sample > sample.min()]
    if not body.size:
        return float(sample.min()), float(sample.min()) + 1
    low, high = float(np.percentile(sample, _WINDOW[0])), float(np.percentile(body, _WINDOW[1]))
    return (low if low < high else float(sample.min())), high


def windowed(plane: Pixels, window: tuple[float, float]) -> Rgb:
    return np.repeat(grey_levels(plane, window)[..., None], 3, axis=2)


def grey_levels(plane: Pixels, window: tuple[float, float]) -> NDArray[np.uint8]:
    low, high = window
    levels = np.subtract(plane, low, dtype=np.float32) * np.float32(255 / (high - low))
    return _rounded(np.nan_to_num(levels, posinf=0))


def halvings(rgb: Rgb, least: int) -> list[Rgb]:
    """The picture, then copies of half the size each, while their longer side is `least` or more."""
    levels = [rgb]
    while max(levels[-1].shape[:2]) >= 2 * least:
        # In bands, because Pillow holds the GIL while it takes an array in.
        bands = np.split(levels[-1], range(_BAND, len(levels[-1]), _BAND))
        levels.append(np.concatenate([np.asarray(Image.fromarray(band).reduce(2)) for band in bands]))
    return levels


def palette(classes: Iterable[LabelClass]) -> NDArray[np.uint8]:
    """The RGB colour of every possible id, black where there is no class."""
    colors = np.zeros((UNLABELLED + 1, 3), np.uint8)
    for label in classes:
        colors[label.id] = list(bytes.fromhex(label.color.removeprefix("#")))
    return colors


def overlay(rgb: Rgb, mask: Labels, classes: Iterable[LabelClass], opacity: float = 0.5) -> Rgb:
    """Tint each class with its colour. Background and unlabelled pixels stay as they are."""
    covered = (mask != BACKGROUND.id) & (mask != UNLABELLED)
    tinted = rgb.copy()
    tinted[covered] = np.rint((1 - opacity) * rgb[covered] + opacity * palette(classes)[mask[covered]])
    return tinted


def resized(plane: Floats, shape: tuple[int, ...]) -> Floats:
    """A map of values, smoothly, at the height and width that `shape` starts with."""
    return np.asarray(Image.fromarray(plane).resize((shape[1], shape[0]), Image.Resampling.BILINEAR))


def _eight_bits(pixels: Pixels) -> NDArray[np.uint8]:
    if pixels.dtype == np.uint8 and pixels.max() >= 16:
        return pixels
    finite = _finite(pixels)
    if _is_crushed(finite, white := _white(finite)):
        return _rounded(255 * _stretched(finite))
    return _rounded(np.multiply(finite, 255 / white, dtype=np.float32))


def _is_crushed(finite: Pixels, white: float) -> bool:
    sample = _sample(finite)
    low, high = np.percentile(sample, _WINDOW)
    shown_levels = 255 * (high - low) / white + 1
    # An 8-bit picture in a deeper file holds no more levels than it shows, so it is never stretched.
    held_levels = len(np.unique(sample[(low <= sample) & (sample <= high)]))
    return bool(finite.min() < -white / 255 or shown_levels < min(_FEW_LEVELS, held_levels / 2))


def _white(pixels: Pixels) -> float:
    """Full brightness, judged from the values, since 12-bit data usually comes in a 16-bit file.

    Depths go in steps of four bits, down as well as up: a very dark 16-bit picture can't be told from a
    12-bit one, so its 8-bit twin must brighten just as much.
    """
    unit = 1 / 255 if pixels.dtype.kind == "f" and pixels.max() <= 1 else 1.0
    bits = 4 * math.ceil(round(float(pixels.max()) / unit).bit_length() / 4)
    return unit * (2.0**bits - 1 if bits >= 8 else 255 / 16)


def _finite(pixels: Pixels) -> Pixels:
    """NaN and infinities become the darkest real value."""
    if pixels.dtype.kind != "f":
        return pixels
    real = np.isfinite(pixels)
    filled = np.where(real, pixels, pixels[real].min() if real.any() else 0)
    return filled.astype(np.promote_types(pixels.dtype, np.float32), copy=False)


def _sample(pixels: Pixels) -> NDArray[np.float64]:
    step = max(1, math.isqrt(pixels.size // _SAMPLE_SIZE))
    return pixels[::step, ::step].astype(np.float64)


def _grain(pixels: Pixels) -> float:
    """The typical difference between neighbours in a row, if the rows are long enough to tell."""
    rows = pixels[:: len(pixels) // 64 + 1].astype(np.float64)
    return float(np.median(np.abs(np.diff(rows, axis=1)))) if pixels.shape[1] >= 16 else 0


def _full_span(pixels: Pixels) -> tuple[float, float]:
    low, high = np.percentile(_sample(pixels), _WINDOW)
    if low == high:  # all but a few pixels are alike
        low, high = np.float64(pixels.min()), np.float64(pixels.max())
    return low, high if high > low else low + 1


def _stretched(pixels: Pixels, least_span: float = 0) -> Floats:
    low, high = _full_span(pixels)
    return np.asarray(np.clip((pixels - low) / max(high - low, least_span), 0, 1), np.float32)


def _rounded(levels: Pixels) -> NDArray[np.uint8]:
    return np.asarray(np.rint(levels).clip(0, 255), np.uint8)


def _composite(pixels: Pixels) -> Rgb:
    """A hue for each channel, at full contrast unless it is mere noise. Two are green and magenta."""
    count = pixels.shape[2]
    mixed = np.zeros((*pixels.shape[:2], 3), np.float32)
    for channel in range(count):
        hue = np.array(colorsys.hsv_to_rgb((1 / 3 + channel / count) % 1, 1, 1), np.float32)
        plane = _finite(pixels[..., channel, None])
        mixed += _stretched(plane, _CLEAR_SIGNAL * _grain(plane)) * hue
    return _rounded(mixed * (255 / max(mixed.max(), 1)))


def _flatten(shown: NDArray[np.uint8], alpha: Pixels) -> NDArray[np.uint8]:
    """On white, or on black if what is drawn is itself nearly white."""
    alpha = _finite(alpha)
    if alpha.min() == alpha.max():
        return shown
    cover = np.divide(alpha, _white(alpha), dtype=np.float32)
    ink = shown * cover
    backdrop = 0 if ink.mean() > _LIGHT_INK * cover.mean() else 255
    return _rounded(ink + backdrop * (1 - cover))
