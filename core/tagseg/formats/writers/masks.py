"""Masks as label images, whose values are the class ids."""

from collections.abc import Callable
from pathlib import Path
from typing import BinaryIO

from tagseg.arrays import Labels
from tagseg.formats.class_lists import CLASS_TABLE, class_table
from tagseg.formats.dicom_seg import write_dicom_seg
from tagseg.formats.png import narrowed, write_png
from tagseg.formats.volumes import write_nifti, write_tiff
from tagseg.formats.writers.format import Classes, Format, Result, Writer
from tagseg.images import MASK_MARK


def class_legend(classes: Classes) -> dict[str, bytes]:
    return {CLASS_TABLE: class_table(classes)}


def _writer(suffix: str, write: Callable[[BinaryIO, Labels, Classes, Path], None]) -> Writer:
    return Writer(suffix, lambda file, result: write(file, result.mask, result.classes, result.source))


def _write_flat_tiff(file: BinaryIO, result: Result) -> None:
    import tifffile

    values = narrowed(result.mask, result.classes)
    tifffile.imwrite(file, values, compression="zlib", description=MASK_MARK, metadata=None)


NIFTI_WRITER = _writer(".nii.gz", write_nifti)
_LIKE_THE_SOURCE = {
    "picture": _writer(".png", write_png),
    "nifti": NIFTI_WRITER,
    "dicom": NIFTI_WRITER,
    "tiff": _writer(".tif", write_tiff),
}

PNG = Format("Palette PNG (NIfTI for scans)", _LIKE_THE_SOURCE, class_legend)
TIFF = Format("TIFF", _LIKE_THE_SOURCE | {"picture": Writer(".tif", _write_flat_tiff)}, class_legend)
NIFTI = Format("NIfTI for every volume", _LIKE_THE_SOURCE | {"tiff": NIFTI_WRITER}, class_legend)
DICOM_SEG = Format("DICOM-SEG", {"dicom": _writer(".seg.dcm", write_dicom_seg)}, class_legend)
