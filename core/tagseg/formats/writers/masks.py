"""Masks as label images, whose values are the class ids."""

from collections.abc import Callable
from pathlib import Path
from typing import BinaryIO

from tagseg.arrays import Labels
from tagseg.formats.class_lists import CLASS_TABLE, class_table
from tagseg.formats.dicom_seg import write_dicom_seg
from tagseg.formats.large_masks import write_png_by_rows, write_tiled_tiff
from tagseg.formats.png import narrowed, write_png
from tagseg.formats.volumes import write_nifti, write_tiff
from tagseg.formats.writers.format import Classes, Format, Result, Writer
from tagseg.images import MASK_MARK
from tagseg.tiles import TiledLabels


def class_legend(classes: Classes) -> dict[str, bytes]:
    return {CLASS_TABLE: class_table(classes)}


def _writer(suffix: str, write: Callable[[BinaryIO, Labels, Classes, Path], None]) -> Writer:
    return Writer(suffix, lambda file, result: write(file, result.mask, result.classes, result.source))


def _write_flat_tiff(file: BinaryIO, result: Result) -> None:
    import tifffile

    if isinstance(result.labels, TiledLabels):
        write_tiled_tiff(file, result.labels, result.classes)
    else:
        values = narrowed(result.labels, result.classes)
        tifffile.imwrite(file, values, compression="zlib", description=MASK_MARK, metadata=None)


def _write_flat_png(file: BinaryIO, result: Result) -> None:
    if isinstance(result.labels, TiledLabels):
        write_png_by_rows(file, result.labels, result.classes)
    else:
        write_png(file, result.labels, result.classes)


NIFTI_WRITER = _writer(".nii.gz", write_nifti)
_LIKE_THE_SOURCE = {
    "picture": Writer(".png", _write_flat_png),
    "huge": Writer(".png", _write_flat_png),
    "nifti": NIFTI_WRITER,
    "dicom": NIFTI_WRITER,
    "tiff": _writer(".tif", write_tiff),
}

PNG = Format("Palette PNG (NIfTI for scans)", _LIKE_THE_SOURCE, class_legend)
TIFF = Format(
    "TIFF",
    _LIKE_THE_SOURCE | dict.fromkeys(("picture", "huge"), Writer(".tif", _write_flat_tiff)),
    class_legend,
)
NIFTI = Format("NIfTI for every volume", _LIKE_THE_SOURCE | {"tiff": NIFTI_WRITER}, class_legend)
DICOM_SEG = Format("DICOM-SEG", {"dicom": _writer(".seg.dcm", write_dicom_seg)}, class_legend)
