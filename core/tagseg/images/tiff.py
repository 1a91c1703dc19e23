"""TIFF, read by its axes and photometric tag: the array's shape alone takes three slices for RGB."""

import math
from pathlib import Path

import numpy as np
import tifffile
from tifffile import COMPRESSION, EXTRASAMPLE, PHOTOMETRIC

from tagseg.images.picture import Picture, Pixels, Unusable, check_size, upright

_ORIENTATION = 274
_PICTURE_AXES = "YXCS"  # rows, columns, channels, samples
_ALPHAS = (EXTRASAMPLE.ASSOCALPHA, EXTRASAMPLE.UNASSALPHA)


def read_tiff(path: Path, *, indices: bool) -> Picture:
    with tifffile.TiffFile(path) as file:
        series, *others = file.series
        page, sizes = series.keyframe, list(zip(series.axes, series.shape, strict=True))
        planes = math.prod(size for axis, size in sizes if axis not in _PICTURE_AXES)
        if planes > 1 or any(not other.keyframe.is_reduced for other in others):
            raise Unusable(
                f"is a stack of {max(planes, len(file.pages))} pages, and TagSeg reads single pictures. "
                "Save each page as a file."
            )
        height, width = page.imagelength, page.imagewidth
        check_size(height, width, series.size // (height * width))
        front = [series.axes.index(axis) for axis in "YX"]
        pixels = np.moveaxis(series.asarray(), front, (0, 1)).reshape(height, width, -1)
        pixels = _as_light(pixels, page, indices=indices)
        return upright(
            pixels[..., 0] if pixels.shape[2] == 1 else pixels,
            page.tags.valueof(_ORIENTATION),
            has_alpha=len(page.extrasamples) == 1 and page.extrasamples[0] in _ALPHAS,
        )


def _as_light(pixels: Pixels, page: tifffile.TiffPage, *, indices: bool) -> Pixels:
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
