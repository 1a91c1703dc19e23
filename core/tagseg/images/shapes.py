"""How large an image is, without decoding it."""

import math
from contextlib import suppress
from pathlib import Path

from PIL import ExifTags, Image

from tagseg.errors import TagSegError
from tagseg.images.picture import TURNED
from tagseg.images.reading import read_geometry, read_image
from tagseg.images.signatures import container_of
from tagseg.images.slices import Crop, Slice, Source

_USUAL_SLICE, _USUAL_PHOTO = (512, 512), (3000, 4000)
_BYTES_A_PIXEL = 12


def read_shape(path: Path) -> tuple[int, ...]:
    """`read_image(path).shape` of a flat picture, from its header wherever that settles it."""
    with suppress(Exception):  # the reader will say what is wrong
        (height, width), orientation = _header(path)
        if not _may_end_with_orientation(path):
            return (width, height) if orientation in TURNED else (height, width)
    return read_image(path).shape


def likely_shape(source: Source) -> tuple[int, int]:
    """Good enough to plan memory by. It never decodes, and never fails."""
    if isinstance(source, Crop):
        return source.side, source.side
    if isinstance(source, Slice):
        return _USUAL_SLICE
    with suppress(Exception):
        return _header(source)[0]
    return _USUAL_SLICE if container_of(source) else _USUAL_PHOTO


def decoding_memory(path: Path) -> int:
    """About the most bytes that a picture, or a whole volume, takes on its way to RGB."""
    with suppress(TagSegError):  # the reader will say what is wrong
        if geometry := read_geometry(path):
            return _BYTES_A_PIXEL * math.prod(geometry.shape)
    return _BYTES_A_PIXEL * math.prod(likely_shape(path))


def _header(path: Path) -> tuple[tuple[int, int], object]:
    """The shape as stored, and the orientation."""
    if container_of(path) == "tiff":
        import tifffile

        with tifffile.TiffFile(path) as file:
            page = file.series[0].keyframe
            return (page.imagelength, page.imagewidth), page.tags.valueof(ExifTags.Base.Orientation)
    with Image.open(path, formats=("JPEG", "PNG", "BMP", "GIF", "WEBP", "AVIF")) as image:
        exif = Image.Image.getexif(image)  # a PNG's own method would decode it
        return (image.height, image.width), exif.get(ExifTags.Base.Orientation)


def _may_end_with_orientation(path: Path) -> bool:
    """A PNG may keep its metadata after its pixels."""
    with path.open("rb") as file:
        content = file.read() if file.read(4) == b"\x89PNG" else b""
    return any(mark in content for mark in (b"eXIf", b"exif", b"adobe.xmp"))
