"""Masks as PNG: each pixel's value is its class id."""

from collections.abc import Sequence
from typing import BinaryIO

import numpy as np
from PIL import Image, PngImagePlugin

from tagseg.arrays import UNLABELLED, Labels
from tagseg.classes import LabelClass
from tagseg.images import MASK_MARK, palette

_BYTE_UNLABELLED = 255


def write_png(file: BinaryIO, mask: Labels, classes: Sequence[LabelClass]) -> None:
    """Indexed, in the classes' colours; or 16-bit grey if an id is too big, 255 being kept for unlabelled."""
    if max(label.id for label in classes) >= _BYTE_UNLABELLED:
        image = Image.fromarray(mask.astype(np.uint16))
    else:
        image = Image.fromarray(np.where(mask == UNLABELLED, _BYTE_UNLABELLED, mask).astype(np.uint8))
        # All 256 entries: with fewer, Pillow packs pixels into fewer bits and loses the high ids.
        image.putpalette(palette(classes)[:256].tobytes())
    mark = PngImagePlugin.PngInfo()
    mark.add_text("Software", MASK_MARK)
    image.save(file, "PNG", pnginfo=mark)
