"""Which DICOM files in a folder make up one volume. Nothing here reads who the patient is."""

import functools
import os
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pydicom

from tagseg.images.signatures import container_of

_OTHER_PARTS = {"P", "PHASE", "R", "REAL", "I", "IMAGINARY", "LOCALIZER"}
_SAME_DIRECTION = 1e-3
_IMAGE_CLASS = "Image Storage"

Stamp = tuple[int, int, int]


@dataclass(frozen=True)
class Frame:
    index: int
    position: tuple[float, ...]
    """The first pixel's centre in LPS millimetres. Like the next two, empty if the file doesn't say."""
    orientation: tuple[float, ...]
    """The directions along a row and down a column."""
    pixel_spacing: tuple[float, ...]
    slope: float
    intercept: float

    @property
    def is_placed(self) -> bool:
        is_whole = (len(self.position), len(self.orientation), len(self.pixel_spacing)) == (3, 6, 2)
        return is_whole and min(self.pixel_spacing) > 0

    def is_parallel(self, other: "Frame") -> bool:
        mine, theirs = self.orientation + self.pixel_spacing, other.orientation + other.pixel_spacing
        return all(abs(a - b) < _SAME_DIRECTION for a, b in zip(mine, theirs, strict=True))


@dataclass(frozen=True)
class Instance:
    """One file's header."""

    path: Path
    stamp: Stamp
    uid: str = ""
    kin: tuple[object, ...] = ()
    """What the files of one volume share, orientation aside."""
    size: tuple[int, ...] = ()
    frames: tuple[Frame, ...] = ()
    """Empty if the header is damaged."""
    is_image: bool = True
    """Reports, indexes and segmentations are not."""


Series = tuple[Instance, ...]


def series_of(path: Path) -> Series:
    """The files beside the DICOM file `path` that share its series, orientation, size and echo."""
    listing = (path.parent, path.parent.stat().st_mtime_ns, frozenset(os.listdir(path.parent)))  # noqa: PTH208
    series = _grouped(*listing).get(path.name)
    if series is None or any(_stamp(each.path) != each.stamp for each in series):  # rewritten in place
        _grouped.cache_clear()
        series = _grouped(*listing).get(path.name)
    return series or (_instance(path, _stamp(path)),)


def is_stack(series: Series) -> bool:
    """Whether it has several slices, copies of a file not counting."""
    return len({(each.uid, frame) for each in series for frame in each.frames}) > 1


@functools.lru_cache(maxsize=256)
def _grouped(folder: Path, modified: int, names: frozenset[str]) -> dict[str, Series]:
    paths = (folder / name for name in sorted(names) if not name.startswith("."))
    families: dict[object, list[list[Instance]]] = defaultdict(list)
    for path in (path for path in paths if path.is_file() and container_of(path) == "dicom"):
        new = _instance(path, _stamp(path))
        is_slice = new.is_image and len(new.frames) == 1 and new.frames[0].is_placed
        groups = families[new.kin if is_slice else path]
        if group := next((group for group in groups if group[0].frames[0].is_parallel(new.frames[0])), None):
            group.append(new)
        else:
            groups.append([new])
    every = [tuple(group) for groups in families.values() for group in groups]
    return {each.path.name: series for series in every for each in series}


def _stamp(path: Path) -> Stamp:
    status = path.stat()
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns


@functools.lru_cache(maxsize=1 << 16)
def _instance(path: Path, stamp: Stamp) -> Instance:
    try:
        header = pydicom.dcmread(path, stop_before_pixels=True, force=True)
        kind = header.get("SOPClassUID") or header.file_meta.get("MediaStorageSOPClassUID")
        if kind and _IMAGE_CLASS not in kind.name and ("Rows" not in header or not kind.is_private):
            return Instance(path, stamp, is_image=False)
        size = (int(header.Rows), int(header.Columns))
        echo = (str(header.get("EchoNumbers")), round(float(header.get("EchoTime") or 0), 1))
        parts = frozenset(_OTHER_PARTS.intersection(list(header.get("ImageType") or ())[2:]))
        kin = (header.get("SeriesInstanceUID"), size, echo, parts)
        # Frames that aren't described one by one can't be placed, and two of them show as much.
        count = len(header.get("PerFrameFunctionalGroupsSequence", ())) or min(
            int(header.get("NumberOfFrames") or 1), 2
        )
        frames = tuple(_frame(header, index) for index in range(count))
        return Instance(path, stamp, str(header.get("SOPInstanceUID")), kin, size, frames)
    except Exception:  # the reader names it as damaged
        return Instance(path, stamp)


def _frame(header: pydicom.Dataset, index: int) -> Frame:
    groups = [
        *header.get("PerFrameFunctionalGroupsSequence", [])[index : index + 1],
        *header.get("SharedFunctionalGroupsSequence", []),
    ]

    def value(sequence: str, keyword: str) -> Any:
        """Enhanced files keep in a sequence, per frame or shared, what classic ones keep at the top."""
        return next((group[sequence][0] for group in groups if group.get(sequence)), header).get(keyword)

    def numbers(sequence: str, keyword: str) -> tuple[float, ...]:
        return tuple(np.array(value(sequence, keyword) or (), float).ravel().tolist())

    return Frame(
        index,
        numbers("PlanePositionSequence", "ImagePositionPatient"),
        numbers("PlaneOrientationSequence", "ImageOrientationPatient"),
        numbers("PixelMeasuresSequence", "PixelSpacing"),
        float(value("PixelValueTransformationSequence", "RescaleSlope") or 1),
        float(value("PixelValueTransformationSequence", "RescaleIntercept") or 0),
    )
