"""NIfTI-1 and NIfTI-2, plain or gzipped, on the grid as stored."""

import gzip
import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import nibabel
import numpy as np
from nibabel.arrayproxy import ArrayProxy

from tagseg.images.geometry import Geometry
from tagseg.images.picture import Picture, Unusable, check_voxels
from tagseg.images.signatures import NIFTI_2, is_gzip, unpacked_head

_MILLIMETRES = {1: 1000.0, 3: 0.001}  # by unit code: metres, microns. Files that name none mean millimetres.


@contextmanager
def opened(path: Path) -> Iterator[Any]:
    """nibabel's image, its voxels still unread. `nibabel.load` would go by the file's name."""
    kind = nibabel.Nifti2Image if unpacked_head(path)[4:8] == NIFTI_2 else nibabel.Nifti1Image
    with gzip.open(path) if is_gzip(path) else path.open("rb") as file:
        yield kind.from_file_map(kind.make_file_map({"image": file}), mmap=False)


def nifti_geometry(path: Path) -> Geometry:
    with opened(path) as image:
        return _geometry(path, image.header)


def read_nifti(path: Path) -> Picture:
    with opened(path) as image:
        geometry, stored = _geometry(path, image.header), image.dataobj
        if stored.dtype.kind not in "uif":
            raise Unusable("holds colours or complex numbers. Save it with one real number per voxel.")
        # By the standard, an offset of 0 means just after the header. nibabel would read from byte 0.
        offset = max(stored.offset, image.header.single_vox_offset)
        layout = (stored.shape, stored.dtype, offset, stored.slope, stored.inter)
        stored = ArrayProxy(stored.file_like, layout, mmap=False)
        is_scaled = (stored.slope, stored.inter) != (1, 0)
        voxels = np.asarray(stored, np.float32 if is_scaled else stored.dtype.newbyteorder("="))
    return Picture(np.ascontiguousarray(voxels.reshape(geometry.shape)), geometry=geometry)


def _geometry(path: Path, header: Any) -> Geometry:
    sizes = (*map(int, header.get_data_shape()), 1, 1)
    if (count := math.prod(sizes[3:])) > 1:
        raise Unusable(
            f"is 4D, with {count} volumes (times, echoes or contrasts), and TagSeg reads one at a time. "
            "Save the one that you want as a file of its own."
        )
    shape = sizes[:3]
    check_voxels(shape)
    scale = _MILLIMETRES.get(int(header["xyzt_units"]) % 8, 1.0)
    for form in (header.get_sform, header.get_qform):
        affine, code = form(coded=True)
        if code and np.isfinite(affine).all() and np.linalg.matrix_rank(affine[:3, :3]) == 3:
            return Geometry.placed(shape, np.diag([scale, scale, scale, 1]) @ affine, stack_axis=2)
    # nibabel mends a voxel size of 0 to 1, which would pass for a measurement.
    unmended = type(header)(unpacked_head(path)[: header.sizeof_hdr], check=False)
    steps = np.where(np.equal(shape, 1), header["pixdim"][1:4], unmended["pixdim"][1:4])
    unplaced, spacing = Geometry(shape, stack_axis=2), tuple(scale * abs(float(step)) for step in steps)
    is_measured = all(0 < step < math.inf for step in spacing)
    return replace(unplaced, spacing=spacing, is_measured=True) if is_measured else unplaced
