"""TIFF, read by its axes and photometric tag: the array's shape alone takes three slices for RGB."""

import math
import re
from pathlib import Path

import numpy as np
import tifffile
from tifffile import COMPRESSION, EXTRASAMPLE, PHOTOMETRIC

from tagseg.images.geometry import Geometry
from tagseg.images.picture import TURNED, Picture, Pixels, Unusable, check_size, check_voxels, upright

_ORIENTATION = 274
_PICTURE_AXES = "YXCS"  # rows, columns, channels, samples
_ALPHAS = (EXTRASAMPLE.ASSOCALPHA, EXTRASAMPLE.UNASSALPHA)
_MILLIMETRES = {"nm": 1e-6, "mm": 1.0, "cm": 10.0, "m": 1e3} | dict.fromkeys(
    ("um", "\N{MICRO SIGN}m", "\N{GREEK SMALL LETTER MU}m", r"\u00B5m", "micron", "microns"), 1e-3
)


def tiff_geometry(path: Path) -> Geometry | None:
    with tifffile.TiffFile(path) as file:
        return _geometry(file)


def read_tiff(path: Path, *, indices: bool) -> Picture:
    with tifffile.TiffFile(path) as file:
        if geometry := _geometry(file):
            return Picture(_voxels(file, indices=indices), geometry=geometry)
        series = file.series[0]
        page = series.keyframe
        height, width = page.imagelength, page.imagewidth
        check_size(height, width, series.size // (height * width))
        front = [series.axes.index(axis) for axis in "YX"]
        pixels = np.moveaxis(series.asarray(), front, (0, 1)).reshape(height, width, -1)
        pixels = as_light(pixels, page, indices=indices)
        return upright(
            pixels[..., 0] if pixels.shape[2] == 1 else pixels,
            page.tags.valueof(_ORIENTATION),
            has_alpha=has_alpha(page),
        )


def has_alpha(page: tifffile.TiffPage) -> bool:
    return len(page.extrasamples) == 1 and page.extrasamples[0] in _ALPHAS


def is_one_picture(file: tifffile.TiffFile) -> bool:
    """One upright page, grey or in colour."""
    series = file.series[0]
    page = series.keyframe
    colours = page.samplesperpixel - has_alpha(page)
    return (
        series.size == page.size
        and (colours in (1, 3) or page.photometric == PHOTOMETRIC.SEPARATED)
        and page.tags.valueof(_ORIENTATION, 1) == 1
        and not _geometry(file)
    )


def _parts(file: tifffile.TiffFile) -> list[tifffile.TiffPageSeries]:
    """Pages that were appended one by one each count as a series. Previews are left out."""
    first, *others = file.series
    return [first, *(other for other in others if not other.keyframe.is_reduced)]


def _geometry(file: tifffile.TiffFile) -> Geometry | None:
    first, *others = _parts(file)
    sizes = list(zip(first.axes, first.shape, strict=True))
    depths = [size for axis, size in sizes if axis not in _PICTURE_AXES and size > 1]
    if not (depths or others):
        return None
    if any((other.shape, other.dtype) != (first.shape, first.dtype) for other in others):
        raise Unusable("is a stack of pages that differ in size or depth. Save each page as a file.")
    if len(depths) + bool(others) > 1 or any(axis in "CS" and size > 1 for axis, size in sizes):
        raise Unusable(
            "is a stack with colours, channels or time points, and TagSeg reads grey volumes. "
            "Save one channel at one time, or each page as a file."
        )
    page = first.keyframe
    shape: tuple[int, ...] = (math.prod(depths) * (1 + len(others)), page.imagelength, page.imagewidth)
    check_voxels(shape)
    order = (0, 2, 1) if page.tags.valueof(_ORIENTATION) in TURNED else (0, 1, 2)
    shape, spacing = tuple(shape[axis] for axis in order), _spacing(file)
    if all(0 < step < math.inf for step in spacing):
        return Geometry(shape, tuple(spacing[axis] for axis in order), is_measured=True)
    return Geometry(shape)


def pixel_size(path: Path) -> list[float]:
    """Of the upright picture's rows and columns, as `_spacing` gives it."""
    with tifffile.TiffFile(path) as file:
        steps = _spacing(file)[1:]
        return steps[::-1] if file.pages.first.tags.valueof(_ORIENTATION) in TURNED else steps


def _spacing(file: tifffile.TiffFile) -> list[float]:
    """In millimetres, as ImageJ or OME record it; 0 where they don't."""
    if imagej := file.imagej_metadata:
        x, y = file.pages.first.resolution
        steps = {
            "zunit": imagej.get("spacing", "slices" in imagej),
            "yunit": y and 1 / y,
            "unit": x and 1 / x,
        }
        return [
            float(step) * _MILLIMETRES.get(imagej.get(unit, imagej.get("unit", "")), 0)
            for unit, step in steps.items()
        ]
    ome = dict(re.findall(r'PhysicalSize(\w+)="([^"]+)"', file.ome_metadata or ""))
    return [float(ome.get(axis, 0)) * _MILLIMETRES.get(ome.get(f"{axis}Unit", "um"), 0) for axis in "ZYX"]


def _voxels(file: tifffile.TiffFile, *, indices: bool) -> Pixels:
    page = file.series[0].keyframe
    stored = np.concatenate([part.asarray().reshape(-1, page.imagewidth, 1) for part in _parts(file)])
    # A stack's palette only tints its measurements.
    light = as_light(stored, page, indices=indices or page.photometric == PHOTOMETRIC.PALETTE)
    planes = light.reshape(-1, page.imagelength, page.imagewidth)
    orientation = page.tags.valueof(_ORIENTATION)
    return np.stack([upright(plane, orientation, has_alpha=False).pixels for plane in planes])


def as_light(pixels: Pixels, page: tifffile.TiffPage, *, indices: bool) -> Pixels:
    """Stored samples, (H, W, C), as values that grow with brightness."""
    if pixels.dtype.kind not in "buif":
        raise Unusable(f"holds {pixels.dtype} values. Save it with integers or real numbers.")
    if page.photometric == PHOTOMETRIC.PALETTE and page.colormap is not None:
        if indices:
            return pixels.astype(np.uint16)
        # The format asks for 16-bit entries, but some programs write 8-bit ones.
        colors = page.colormap.T >> (8 if page.colormap.max() > 255 else 0)
        return np.dstack([colors.astype(np.uint8)[pixels[..., 0].astype(np.uint16)], pixels[..., 1:]])

    white = 2**page.bitspersample - 1
    if page.bitspersample < 8 and not indices:
        pixels, white = pixels.astype(np.uint8) * np.uint8(255 // white), 255
    match page.photometric:
        case PHOTOMETRIC.MINISBLACK | PHOTOMETRIC.RGB:
            return pixels
        case PHOTOMETRIC.YCBCR if page.compression in (COMPRESSION.JPEG, COMPRESSION.OJPEG):
            return pixels  # the JPEG decoder has made it RGB
        case PHOTOMETRIC.MINISWHITE:
            if pixels.dtype.kind == "u" and not indices:  # signed and real values are measurements
                pixels[..., 0] = white - pixels[..., 0]
            return pixels
        case PHOTOMETRIC.SEPARATED if pixels.dtype.kind == "u" and pixels.shape[2] >= 4:
            paper = white - pixels[..., :4].astype(np.float32)
            rgb = np.rint(paper[..., :3] * paper[..., 3:] / white).astype(pixels.dtype)
            return np.dstack([rgb, pixels[..., 4:]])
    raise Unusable(f"its colours are stored as {PHOTOMETRIC(page.photometric).name}. Save it as RGB or grey.")
