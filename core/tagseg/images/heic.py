"""HEIC photos, through libheif."""

from pathlib import Path

import numpy as np
import pi_heif

from tagseg.images.picture import Picture, check_size


def read_heic(path: Path) -> Picture:
    """The primary image; 10 and 12 bits are scaled to 16.

    libheif turns it by the container's own rotation and mirror, which an EXIF orientation only repeats.
    """
    file = pi_heif.open_heif(path, convert_hdr_to_8bit=False)
    width, height = file.size
    check_size(height, width, 4)
    return Picture(np.array(file), file.has_alpha)
