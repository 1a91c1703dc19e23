"""Volumes' masks as NIfTI or TIFF, and label volumes brought onto their image's grid."""

import gzip
from collections.abc import Sequence
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from tagseg.arrays import Labels
from tagseg.classes import LabelClass
from tagseg.errors import TagSegError
from tagseg.formats.png import narrowed
from tagseg.images import MASK_MARK, Geometry, container_of, read_geometry

_FREE_TEXT = ("aux_file", "db_name", "data_type", "intent_name")  # converters put patients' names in these
_SAME_GRID = 0.25  # voxels


def grid_of(source: Path, mask: Labels) -> Geometry:
    geometry = read_geometry(source)
    if geometry is None or geometry.shape != mask.shape:
        raise TagSegError(f"{source}: has changed size since its mask was made. Segment it again.")
    return geometry


def write_nifti(file: BinaryIO, mask: Labels, classes: Sequence[LabelClass], source: Path) -> None:
    """A NIfTI source lends its whole header, since programs differ on which of its two affines counts."""
    import nibabel

    from tagseg.images.nifti import opened

    geometry, values = grid_of(source, mask), narrowed(mask, classes)
    image: Any
    if container_of(source) == "nifti":
        with opened(source) as original:
            image = type(original)(values.reshape(original.shape), None, original.header)
        image.header.extensions.clear()
        for field in set(_FREE_TEXT).intersection(image.header):
            image.header[field] = b""
    else:  # (column, row, slice), which is how viewers hold the series itself
        image = nibabel.Nifti1Image(values.T, None)
        image.header.set_zooms(geometry.spacing[::-1])
        image.header.set_xyzt_units("mm" if geometry.is_measured else "unknown")
        if geometry.affine is not None:
            image.set_sform(geometry.affine[:, [2, 1, 0, 3]], "scanner")
            image.set_qform(geometry.affine[:, [2, 1, 0, 3]], "scanner")
    image.set_data_dtype(values.dtype)
    image.header.set_slope_inter(1, 0)
    image.header.set_intent("label")
    image.header["descrip"], image.header["cal_min"], image.header["cal_max"] = MASK_MARK, 0, 0
    image.header["vox_offset"] = 0  # worked out afresh
    content = image.to_bytes()
    file.write(content if source.suffix.lower() == ".nii" else gzip.compress(content, 3, mtime=0))


def write_tiff(file: BinaryIO, mask: Labels, classes: Sequence[LabelClass], source: Path) -> None:
    """As ImageJ writes a stack."""
    import tifffile

    geometry = grid_of(source, mask)
    depth, height, width = geometry.spacing
    scale = {"spacing": depth, "unit": "mm"} if geometry.is_measured else {}
    tifffile.imwrite(
        file,
        narrowed(mask, classes),
        imagej=True,
        compression="zlib",
        resolution=(1 / width, 1 / height),
        metadata={"axes": "ZYX", "software": MASK_MARK, **scale},
    )


def on_grid(labels: NDArray[Any], own: Geometry, image: Geometry) -> NDArray[Any] | None:
    """The labels in the image's order and direction of axes, or None if they lie on another grid."""
    # Scripts that know no better save labels with the identity for an affine.
    if image.affine is None or own.affine is None or np.array_equal(own.affine, np.eye(4)):
        orders = (labels, labels.T) if own.stack_axis == image.stack_axis else (labels.T, labels)
        return next((order for order in orders if order.shape == image.shape), None)
    to_own = np.linalg.solve(own.affine, image.affine)
    axes = np.abs(to_own[:3, :3]).argmax(axis=0)
    if sorted(axes) != [0, 1, 2] or tuple(own.shape[axis] for axis in axes) != image.shape:
        return None
    signs, last = np.sign(to_own[axes, range(3)]), np.subtract(image.shape, 1)
    exact = np.zeros((3, 4))
    exact[axes, range(3)], exact[axes, 3] = signs, last * (signs < 0)
    if (np.abs(to_own[:3] - exact) @ [*last, 1]).max() > _SAME_GRID:
        return None
    return np.flip(labels.transpose(axes), tuple(np.flatnonzero(signs < 0)))
