"""How large a picture's pixels are in the world, where its file says."""

import contextlib
import math
from pathlib import Path

from tagseg.images.picture import Picture
from tagseg.images.signatures import container_of


def millimetres_per_pixel(path: Path, picture: Picture) -> tuple[float, ...] | None:
    """Per axis, from NIfTI, DICOM, ImageJ or OME. Dots per inch describe a print, and don't count."""
    if picture.geometry:
        return picture.geometry.spacing if picture.geometry.is_measured else None
    steps: list[float] = []
    with contextlib.suppress(OSError, ValueError, TypeError):
        if container_of(path) == "tiff":
            from tagseg.images.tiff import pixel_size

            steps = pixel_size(path)
        elif container_of(path) == "dicom":
            from tagseg.images.series import series_of

            steps = [step for frame in series_of(path)[0].frames[:1] for step in frame.pixel_spacing]
    return tuple(steps) if len(steps) == 2 and all(0 < step < math.inf for step in steps) else None
