"""Which files are a folder's images, and how each is known again."""

import functools
import hashlib
import os
import re
from collections.abc import Iterator
from pathlib import Path

from tagseg.errors import TagSegError
from tagseg.images.signatures import DICOM_SUFFIXES, container_of, unpacked_head

MASK_MARK = "TagSeg mask"
"""Text in the header of each mask that we write, which keeps it from being taken for an image."""

_JPEG = (".jfif", ".jpe", ".jpeg", ".jpg")
_READABLE = (*_JPEG, ".avif", ".bmp", ".gif", ".heic", ".heif", ".png", ".tif", ".tiff", ".webp")
NIFTI_SUFFIXES = (".nii", ".nii.gz")
_MASK_SUFFIXES = (".png", ".tif", ".dcm", *NIFTI_SUFFIXES)
_DIGITS = re.compile("[0-9]+")
_LONGEST_NUMBER = 64  # digits, as in a DICOM UID
_LITTER = (".", "__MACOSX", "@eaDir", "$RECYCLE.BIN")


def find_images(root: Path, *, masks: bool = False) -> list[Path]:
    """The file `root`, or the images beneath it, with `2.jpg` before `10.jpg`.

    Hidden files and what operating systems leave behind are ignored, as are TagSeg's own masks unless
    `masks` asks for them. A DICOM series is listed once, by its first file.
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
    return name.lower().endswith(_READABLE + NIFTI_SUFFIXES + DICOM_SUFFIXES)


def is_mask(path: Path) -> bool:
    """Whether TagSeg wrote this file as a mask."""
    return path.name.lower().endswith(_MASK_SUFFIXES) and MASK_MARK.encode() in unpacked_head(path)


def files_of(path: Path) -> list[Path]:
    """The files that hold the image: all of its series, if it is DICOM."""
    if not _is_dicom(path):
        return [path]
    from tagseg.images.series import series_of

    return [each.path for each in series_of(path)]


def fingerprint(path: Path) -> str:
    """A digest of the image's content. A file is read again only when its size or time has changed."""
    try:
        digests = []
        for file in files_of(path):
            status = file.stat()
            digests.append(_digest(file.absolute(), status.st_size, status.st_mtime_ns, status.st_ctime_ns))
    except OSError as error:
        raise TagSegError(f"{path}: cannot be opened ({error.strerror}).") from error
    whole = "".join(sorted(set(digests)))
    return whole if whole == digests[0] else hashlib.sha256(whole.encode()).hexdigest()[:32]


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
        yield from _entries([folder / file for file in files if not file.startswith(".")])


def _entries(files: list[Path]) -> Iterator[Path]:
    dicoms = {path for path in files if _is_dicom(path)}
    yield from (path for path in files if path not in dicoms and is_image_name(path.name))
    for path in sorted(dicoms, key=_natural):
        if path in dicoms:
            from tagseg.images.series import series_of

            series = series_of(path)
            dicoms -= {each.path for each in series}
            if series[0].is_image:
                yield path


def _is_dicom(path: Path) -> bool:
    """Scanners give their files any extension, or none."""
    is_named_otherwise = path.name.lower().endswith(_READABLE + NIFTI_SUFFIXES)
    return not is_named_otherwise and path.is_file() and container_of(path) == "dicom"


def _natural(path: Path) -> str:
    """One string, because a sort holds the GIL throughout, and nested lists compare slowly."""
    # The controls sort below any character of a name: a folder's files stay together, and numbers come first.
    parts = "\1".join(path.parts).casefold()
    return _DIGITS.sub(lambda run: "\2" + run[0].zfill(_LONGEST_NUMBER), parts) + f"\0{path}"
