"""Restored pictures as files: lossless, at their own depth, and stamped with the settings that made them."""

import re
import struct
import zlib
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import numpy as np
from PIL import Image

from tagseg.errors import TagSegError
from tagseg.files import replacing
from tagseg.formats.names import folded
from tagseg.images import Picture, container_of, is_mask
from tagseg.images.signatures import unpacked_head

_MARK = "TagSeg restored"
_PNG_HEADER = 33  # bytes: the signature and the first chunk


def restored_suffix(source: Path) -> str:
    """TIFF for the formats that can hold what PNG cannot: signed or real values, or many channels."""
    return ".tif" if container_of(source) else ".png"


def write_restored(path: Path, picture: Picture, stamp: str, source: Path) -> None:
    """With the colour profile of the `source`."""
    pixels, text = picture.pixels, f"{_MARK} {stamp}"
    channels = np.atleast_3d(pixels).shape[2] - picture.has_alpha
    profile = _profile(source, b"RGB " if channels == 3 else b"GRAY")
    with replacing(path) as file:
        if path.suffix == ".png":
            import imagecodecs  # Pillow has no 16-bit colour

            encoded = memoryview(imagecodecs.png_encode(pixels))
            file.write(encoded[:_PNG_HEADER])
            file.write(_chunk(f"tEXtSoftware\0{text}".encode()))
            file.write(_chunk(b"iCCPICC\0\0" + zlib.compress(profile)) if profile else b"")
            file.write(encoded[_PNG_HEADER:])
            return
        import tifffile

        tifffile.imwrite(
            file,
            pixels,
            photometric="rgb" if channels == 3 else "minisblack",
            planarconfig="contig" if pixels.ndim == 3 else None,
            extrasamples=["unassalpha"] if picture.has_alpha else None,
            compression="zlib",
            description=text,
            iccprofile=profile,
            metadata=None,
        )


def stamp_of(path: Path) -> str | None:
    """None unless TagSeg wrote this file as a restored picture."""
    found = re.search(_MARK.encode() + rb" ([0-9a-f]{16})", unpacked_head(path))
    return found[1].decode() if found else None


def check_spared(inputs: Iterable[Path], outputs: Iterable[Path]) -> None:
    """No input may be replaced, by any of its names; nor may a picture of the user's that lies beside one."""
    names = {name for path in inputs for name in (path.resolve(), path.parent.resolve() / path.name)}
    files, folders = ({folded(str(each)) for each in group} for group in (names, (n.parent for n in names)))
    for path in outputs:
        real = path.parent.resolve() / path.name
        is_neighbour = folded(str(real.parent)) in folders and path.is_file() and not _is_ours(path)
        if is_neighbour or (folded(str(real)) in files and path.exists()):
            raise TagSegError(f"{path}: is one of your images, and would be replaced. Choose another place.")


def _is_ours(path: Path) -> bool:
    return bool(stamp_of(path)) or is_mask(path)


def _profile(source: Path, space: bytes) -> bytes | None:
    """If it is for this colour `space`: CMYK, for one, has become RGB by now."""
    with suppress(OSError, ValueError), Image.open(source) as image:
        profile = image.info.get("icc_profile")
        return profile if isinstance(profile, bytes) and profile[16:20] == space else None
    return None


def _chunk(content: bytes) -> bytes:
    return struct.pack(">I", len(content) - 4) + content + struct.pack(">I", zlib.crc32(content))
