"""Masks as PNG: each pixel's value is its class id."""

from collections.abc import Sequence
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray
from PIL import Image, PngImagePlugin

from tagseg.arrays import UNLABELLED, Labels
from tagseg.classes import LabelClass
from tagseg.images import MASK_MARK, palette

_BYTE_UNLABELLED = 255


def narrowed(mask: Labels, classes: Sequence[LabelClass]) -> NDArray[Any]:
    """In 8 bits, with 255 kept for unlabelled, unless an id is too big."""
    if max(label.id for label in classes) >= _BYTE_UNLABELLED:
        return mask.astype(np.uint16)
    return np.where(mask == UNLABELLED, _BYTE_UNLABELLED, mask).astype(np.uint8)


def write_png(file: BinaryIO, mask: Labels, classes: Sequence[LabelClass]) -> None:
    """Indexed, in the classes' colours, or else 16-bit grey."""
    image = Image.fromarray(narrowed(mask, classes))
    if image.mode == "L":
        # All 256 entries: with fewer, Pillow packs pixels into fewer bits and loses the high ids.
        image.putpalette(palette(classes)[:256].tobytes())
    save_marked(file, image)


def save_marked(file: BinaryIO, image: Image.Image, *, compression: int = 6) -> None:
    """As a PNG that is never taken for a source image."""
    mark = PngImagePlugin.PngInfo()
    mark.add_text("Software", MASK_MARK)
    image.save(file, "PNG", pnginfo=mark, compress_level=compression)
