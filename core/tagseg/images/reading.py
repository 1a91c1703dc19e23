"""The one reader. It goes by a file's content, never by its name."""

from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from PIL import ExifTags, Image, UnidentifiedImageError

from tagseg.arrays import Rgb
from tagseg.errors import TagSegError
from tagseg.images.display import to_rgb
from tagseg.images.geometry import Geometry
from tagseg.images.picture import TURNED, Picture, Pixels, Unusable, check_size, explained, upright
from tagseg.images.signatures import container_of, is_heic

if TYPE_CHECKING:
    from tagseg.images.large import LargePicture

Image.MAX_IMAGE_PIXELS = None  # check_size is the one limit, and it names itself

FORMATS = "JPEG, PNG, BMP, GIF, WebP, AVIF, HEIC, TIFF, NIfTI or DICOM"
_PILLOW_FORMATS = ("JPEG", "PNG", "BMP", "GIF", "WEBP", "AVIF")
_BAND = 128  # rows
_PNG_DEPTH = 24  # its offset in the file


class Draft(NamedTuple):
    rgb: Rgb
    shape: tuple[int, int]
    """Of the whole picture, upright."""


def read_image(path: str | Path, *, indices: bool = False) -> Picture:
    """Decode a picture or a volume, or raise a `TagSegError` that says why not.

    Any file of a DICOM series gives the whole series.
    A palette is looked up, unless `indices` asks for the stored numbers, as a label image needs.
    """
    return _read(Path(path), indices=indices)


def read_thumbnail(path: Path, size: int) -> Rgb:
    """The picture, or a volume's middle slice, scaled down to fit a square of `size` pixels."""
    large = large_picture(path)
    thumbnail = Image.fromarray(large.overview() if large else to_rgb(_read(path, draft=size)))
    thumbnail.thumbnail((size, size))
    return np.array(thumbnail)


def read_draft(path: Path, size: int) -> Draft | None:
    """A large JPEG decoded at a fraction of its size, at least `size` a side. None for any other file."""
    with explained(path):
        try:
            image = Image.open(path, formats=("JPEG",))
        except UnidentifiedImageError:
            return None
        with image:
            width, height = image.size
            turned = image.getexif().get(ExifTags.Base.Orientation) in TURNED
        check_size(height, width, 3)
    if min(width, height) < 2 * size:
        return None
    return Draft(to_rgb(_read(path, draft=size)), (width, height) if turned else (height, width))


def large_picture(path: Path) -> "LargePicture | None":
    """From the headers alone. None for a file that is read whole, and for one whose reading will fail."""
    if container_of(path) != "tiff":
        return None
    from tagseg.images.large import open_large

    try:
        status = path.stat()
        return open_large(path, (status.st_size, status.st_mtime_ns, status.st_ctime_ns))
    except (OSError, TagSegError):
        return None


def read_geometry(path: Path) -> Geometry | None:
    """`read_image(path).geometry`, from the headers alone."""
    with explained(path):
        match container_of(path):
            case "dicom":
                from tagseg.images.dicom import dicom_geometry

                return dicom_geometry(path)
            case "nifti":
                from tagseg.images.nifti import nifti_geometry

                return nifti_geometry(path)
            case "tiff":
                from tagseg.images.tiff import tiff_geometry

                return tiff_geometry(path)
    return None


def is_volume(path: Path) -> bool:
    """From the headers alone. A file that can't be used is not one; reading it will say why."""
    try:
        return read_geometry(path) is not None
    except TagSegError:
        return False


def _read(path: Path, *, indices: bool = False, draft: int | None = None) -> Picture:
    with explained(path):
        match container_of(path):
            case "dicom":
                from tagseg.images.dicom import read_dicom

                return read_dicom(path)
            case "nifti":
                from tagseg.images.nifti import read_nifti

                return read_nifti(path)
            case "tiff":
                from tagseg.images.tiff import read_tiff

                return read_tiff(path, indices=indices)
        if is_heic(path):
            from tagseg.images.heic import read_heic

            return read_heic(path)
        return _read_with_pillow(path, indices=indices, draft=draft)


def _read_with_pillow(path: Path, *, indices: bool, draft: int | None) -> Picture:
    try:
        with path.open("rb") as file:
            header = file.read(132)
    except OSError as error:
        raise Unusable(f"cannot be opened ({error.strerror}).") from error
    try:
        image = Image.open(path, formats=_PILLOW_FORMATS)
    except UnidentifiedImageError:
        raise Unusable(_why_unknown(header)) from None
    with image:
        if draft:
            image.draft(None, (draft, draft))
        check_size(image.height, image.width, len(image.getbands()))
        if image.format != "MPO" and getattr(image, "is_animated", False):  # MPO: a photo with previews
            raise Unusable("is an animation, and TagSeg reads single pictures. Save each frame as a file.")
        has_clear_grey = image.mode == "L" and image.has_transparency_data and not indices
        if image.format == "PNG" and (header[_PNG_DEPTH] == 16 or has_clear_grey):
            pixels = _by_libpng(path)
        else:
            pixels = _to_array(_plain(image, indices=indices))
        has_alpha = pixels.ndim == 3 and pixels.shape[2] != 3
        return upright(pixels, image.getexif().get(ExifTags.Base.Orientation), has_alpha=has_alpha)


def _to_array(image: Image.Image) -> Pixels:
    """In bands: taken whole, Pillow hands it over by way of two further copies."""
    row = np.asarray(image.crop((0, 0, image.width, 1)))
    pixels = np.empty((image.height, *row.shape[1:]), row.dtype)
    for top in range(0, image.height, _BAND):
        pixels[top : top + _BAND] = image.crop((0, top, image.width, min(top + _BAND, image.height)))
    return pixels


def _by_libpng(path: Path) -> Pixels:
    """Pillow would cut 16-bit colour to 8 bits, and misses the transparent grey of a 2- or 4-bit file."""
    import imagecodecs

    return imagecodecs.png_decode(path.read_bytes())


def _plain(image: Image.Image, *, indices: bool) -> Image.Image:
    """As grey or RGB, with alpha if it has any."""
    if indices and image.mode in ("P", "L"):
        return image
    mode = "L" if image.mode in ("1", "L", "LA") else "RGB"
    if image.has_transparency_data:
        mode += "A"
    return image if image.mode == mode else image.convert(mode)


def _why_unknown(header: bytes) -> str:
    if not header:
        return "is empty (0 bytes). Replace it with a sound copy, or remove it."
    return f"is damaged, or is not a {FORMATS} file. Replace or remove it."
