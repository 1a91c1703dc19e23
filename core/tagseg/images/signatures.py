"""What a file is, by its first bytes. No decoder is imported to find out."""

import zlib
from pathlib import Path
from typing import Literal

Container = Literal["dicom", "nifti", "tiff"]

DICOM_SUFFIXES = (".dcm", ".dicom", ".ima")
NIFTI_2 = b"n+2\0"
_TIFF = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
_FIRST_DICOM_GROUPS = (b"\x02\0", b"\x08\0")  # old files start with these, and have no preamble
_HEIC_BRANDS = (b"heic", b"heix", b"heim", b"heis", b"hevc", b"hevx")
_GZIP = b"\x1f\x8b"
_HEAD = 1024


def container_of(path: Path) -> Container | None:
    """The format, if it is one that can hold a volume."""
    head = unpacked_head(path)
    if head[128:132] == b"DICM" or (
        path.suffix.lower() in DICOM_SUFFIXES and head.startswith(_FIRST_DICOM_GROUPS)
    ):
        return "dicom"
    if head[344:348] == b"n+1\0" or head[4:8] == NIFTI_2:
        return "nifti"
    return "tiff" if head.startswith(_TIFF) else None


def is_heic(path: Path) -> bool:
    head = _head(path)
    brands = head[8 : int.from_bytes(head[:4])]
    return head[4:8] == b"ftyp" and any(brand in brands for brand in _HEIC_BRANDS)


def is_gzip(path: Path) -> bool:
    return _head(path).startswith(_GZIP)


def unpacked_head(path: Path) -> bytes:
    """The first kilobyte of the content, or nothing if it can't be read."""
    head = _head(path)
    try:
        return (
            zlib.decompressobj(wbits=31).decompress(head, _HEAD) if head.startswith(_GZIP) else head[:_HEAD]
        )
    except zlib.error:
        return b""


def _head(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(4 * _HEAD)
    except OSError:
        return b""
