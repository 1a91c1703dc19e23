"""Which files are a folder's images, and how each is known again."""

import functools
import hashlib
import os
import re
from collections.abc import Iterator
from pathlib import Path

from tagseg.errors import TagSegError

MASK_MARK = "TagSeg mask"
"""A text chunk at the start of each mask that we write, which keeps it from being taken for an image."""

_READABLE = (".avif", ".bmp", ".gif", ".jfif", ".jpe", ".jpeg", ".jpg", ".png", ".tif", ".tiff", ".webp")
_EXPLAINED = (".dcm", ".heic", ".heif", ".nii", ".nii.gz")  # listed so that the reader can say why not
_LITTER = (".", "__MACOSX", "@eaDir", "$RECYCLE.BIN")


def find_images(root: Path, *, masks: bool = False) -> list[Path]:
    """The file `root`, or the images beneath it, with `2.jpg` before `10.jpg`.

    Hidden files and what operating systems leave behind are ignored, as are TagSeg's own masks unless
    `masks` asks for them.
    """
    if root.is_file():
        return [root]
    try:
        os.scandir(root).close()
    except OSError as error:
        raise TagSegError(f"{root}: cannot be opened ({error.strerror}). Check the path.") from error
    return sorted((path for path in _walk(root) if masks or not is_mask(path)), key=_natural)


def relative_name(path: Path, root: Path) -> str:
    """What tag files and mask folders call an image that `find_images(root)` found."""
    return path.name if path == root else path.relative_to(root).as_posix()


def is_image_name(name: str) -> bool:
    return name.lower().endswith(_READABLE + _EXPLAINED)


def is_mask(path: Path) -> bool:
    """Whether TagSeg wrote this file as a mask."""
    if path.suffix.lower() != ".png":
        return False
    try:
        with path.open("rb") as file:
            return MASK_MARK.encode() in file.read(96)
    except OSError:
        return False


def fingerprint(path: Path) -> str:
    """A digest of the file's content, which is read again only when its size or time has changed."""
    try:
        status = path.stat()
        return _digest(path.absolute(), status.st_size, status.st_mtime_ns, status.st_ctime_ns)
    except OSError as error:
        raise TagSegError(f"{path}: cannot be opened ({error.strerror}).") from error


@functools.lru_cache(maxsize=1 << 17)
def _digest(path: Path, *version: int) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:32]


def _walk(root: Path) -> Iterator[Path]:
    for name, subfolders, files in os.walk(root, followlinks=True):
        folder = Path(name)
        # Data sets are often assembled from links; only one that leads back up must not be followed.
        above = {parent.resolve() for parent in (folder, *folder.parents)}
        subfolders[:] = [
            sub for sub in subfolders if not sub.startswith(_LITTER) and (folder / sub).resolve() not in above
        ]
        for file in files:
            if is_image_name(file) and not file.startswith("."):
                yield folder / file


def _natural(path: Path) -> tuple[list[list[str | int]], str]:
    pieces = (enumerate(re.split(r"(\d+)", part.casefold())) for part in path.parts)
    return [[int(piece) if index % 2 else piece for index, piece in part] for part in pieces], str(path)
