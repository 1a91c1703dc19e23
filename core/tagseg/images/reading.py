"""The one reader. It goes by a file's content, never by its name."""

from pathlib import Path

import numpy as np
from PIL import ExifTags, Image, UnidentifiedImageError

from tagseg.arrays import Rgb
from tagseg.errors import TagSegError
from tagseg.images.display import to_rgb
from tagseg.images.picture import Picture, Pixels, Unusable, check_size, upright

Image.MAX_IMAGE_PIXELS = None  # check_size is the one limit, and it names itself

_PILLOW_FORMATS = ("JPEG", "PNG", "BMP", "GIF", "WEBP", "AVIF")
_TIFF_SIGNATURES = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
_HEIC_BRANDS = (b"heic", b"heix", b"heim", b"heis", b"hevc", b"hevx")
_PNG_DEPTH = 24  # its offset in the file


def read_image(path: str | Path, *, indices: bool = False) -> Picture:
    """Decode a JPEG, PNG, BMP, GIF, WebP, AVIF or TIFF file, or raise a `TagSegError` that says why not.

    A palette is looked up, unless `indices` asks for the stored numbers, as a label image needs.
    """
    return _read(Path(path), indices=indices)


def read_thumbnail(path: Path, size: int) -> Rgb:
    """The picture, scaled down to fit a square of `size` pixels."""
    thumbnail = Image.fromarray(to_rgb(_read(path, draft=size)))
    thumbnail.thumbnail((size, size))
    return np.array(thumbnail)


def _read(path: Path, *, indices: bool = False, draft: int | None = None) -> Picture:
    try:
        with path.open("rb") as file:
            header = file.read(132)
    except OSError as error:
        raise TagSegError(f"{path}: cannot be opened ({error.strerror}).") from error
    try:
        if header.startswith(_TIFF_SIGNATURES):
            from tagseg.images.tiff import read_tiff

            return read_tiff(path, indices=indices)
        with Image.open(path, formats=_PILLOW_FORMATS) as image:
            if draft:
                image.draft(None, (draft, draft))
            check_size(image.height, image.width, len(image.getbands()))
            if image.format != "MPO" and getattr(image, "is_animated", False):  # MPO: a photo with previews
                raise Unusable(
                    "is an animation, and TagSeg reads single pictures. Save each frame as a file."
                )
            if image.format == "PNG" and header[_PNG_DEPTH] == 16:
                pixels = _deep_png(path)
            else:
                pixels = np.array(_plain(image, indices=indices))
            has_alpha = pixels.ndim == 3 and pixels.shape[2] != 3
            return upright(pixels, image.getexif().get(ExifTags.Base.Orientation), has_alpha=has_alpha)
    except Unusable as error:
        raise TagSegError(f"{path}: {error}") from None
    except UnidentifiedImageError:
        raise TagSegError(f"{path}: {_why_unknown(path, header)}") from None
    except Exception as error:  # decoders meet damage with every kind of exception
        raise TagSegError(
            f"{path}: is damaged or cut short ({error}). Replace it with a sound copy, or remove it."
        ) from error


def _deep_png(path: Path) -> Pixels:
    """Pillow would cut 16-bit colour to 8 bits."""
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


def _why_unknown(path: Path, header: bytes) -> str:
    if not header:
        return "is empty (0 bytes). Replace it with a sound copy, or remove it."
    if header[4:8] == b"ftyp" and any(brand in header for brand in _HEIC_BRANDS):
        return "is a HEIC photo, which TagSeg cannot decode. Convert it to JPEG."
    if header[128:] == b"DICM" or ".nii" in path.suffixes:
        return "is a medical scan, and TagSeg reads single pictures. Save its slices as PNG or TIFF."
    return "is damaged, or is not a JPEG, PNG, BMP, GIF, WebP, AVIF or TIFF picture. Replace or remove it."
