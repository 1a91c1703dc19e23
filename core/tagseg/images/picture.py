"""What every decoder returns."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tagseg.errors import TagSegError
from tagseg.images.geometry import Geometry

Pixels = NDArray[Any]

MAX_PIXELS = 250_000_000
"""Width times height. A file may hold four values for each of these, however it splits them in channels."""
LARGE_PIXELS = 50_000_000
"""Above this, a tiled TIFF is worked on in parts."""
MAX_TILED_PIXELS = 16 * 10**9
OVERVIEW_PIXELS = 4096**2
MAX_VOXELS = 500_000_000
TURNED = (5, 6, 7, 8)
"""The orientations that swap rows and columns."""


@dataclass(frozen=True, eq=False)
class Picture:
    pixels: Pixels
    """(H, W) or (H, W, C): upright, at the file's own depth, contiguous and in native byte order.

    A volume has three axes, as stored: (i, j, k) for NIfTI, (slice, row, column) for DICOM and TIFF.
    """
    has_alpha: bool = False
    """Whether the last channel is opacity rather than a measurement."""
    geometry: Geometry | None = None
    """Set for a volume, and only for a volume."""

    @property
    def shape(self) -> tuple[int, ...]:
        """That of its mask."""
        return self.pixels.shape if self.geometry else self.pixels.shape[:2]


class Unusable(Exception):
    """A sound file that we can't use. The reader puts the file's name before the message."""


@contextmanager
def explained(path: Path) -> Iterator[None]:
    try:
        yield
    except Unusable as error:
        raise TagSegError(f"{path}: {error}") from None
    except MemoryError:
        raise TagSegError(
            f"{path}: does not fit in memory. Close other programs, or scale it down."
        ) from None
    except Exception as error:  # decoders meet damage with every kind of exception
        cause = str(error).partition("\n")[0]
        raise TagSegError(
            f"{path}: is damaged or cut short ({cause}). Replace it with a sound copy, or remove it."
        ) from error


def check_size(height: int, width: int, channels: int) -> None:
    if height * width * max(channels, 4) > 4 * MAX_PIXELS:
        depth = f" in {channels} channels" if channels > 4 else ""
        raise Unusable(
            f"{width} x {height} pixels{depth} is above the limit of {MAX_PIXELS // 10**6} megapixels. "
            f"Up to {MAX_TILED_PIXELS // 10**9} gigapixels can be shown and segmented as an upright, "
            "grey or RGB tiled TIFF. Save it as that, scale it down, or cut it up."
        )


def check_voxels(shape: tuple[int, ...]) -> None:
    size = " x ".join(map(str, shape))
    if min(shape) < 1:
        raise Unusable(f"is empty ({size} voxels). Replace it with a sound copy, or remove it.")
    if math.prod(shape) > MAX_VOXELS:
        raise Unusable(
            f"{size} voxels is above the limit of {MAX_VOXELS // 10**6} million. Crop it, or scale it down."
        )


def upright(pixels: Pixels, orientation: object, *, has_alpha: bool) -> Picture:
    """Apply an EXIF or TIFF orientation, which numbers the eight ways to lay a picture down."""
    if orientation in TURNED:
        pixels = pixels.swapaxes(0, 1)
    if orientation in (2, 3, 6, 7):
        pixels = pixels[:, ::-1]
    if orientation in (3, 4, 7, 8):
        pixels = pixels[::-1]
    return Picture(np.ascontiguousarray(pixels, pixels.dtype.newbyteorder("=")), has_alpha)
