"""A DICOM series as (slice, row, column), or a lone file as a picture."""

from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np
import pydicom
from pydicom.pixels.processing import apply_color_lut

from tagseg.images import dicom_codecs
from tagseg.images.geometry import Geometry
from tagseg.images.picture import Picture, Pixels, Unusable, check_size, check_voxels
from tagseg.images.series import Frame, Series, is_stack, series_of

Slices = list[tuple[Path, Frame]]

_LPS_TO_RAS = np.diag([-1.0, -1.0, 1.0, 1.0])
_UNEVEN = 0.15  # of a step: scanners round their positions
_SAME_PLACE = 1e-3  # mm
_CONVERT = "Convert it to NIfTI, with dcm2niix for one."
_DAMAGED = "is damaged or cut short. Replace it with a sound copy."


def dicom_geometry(path: Path) -> Geometry | None:
    return arranged(series_of(path))[1]


def read_dicom(path: Path) -> Picture:
    slices, geometry = arranged(series_of(path))
    if geometry is None:
        header, stored = _decoded(slices[0][0], path)
        return Picture(np.ascontiguousarray(_as_picture(header, stored, slices[0][1])))
    voxels = np.empty(geometry.shape, np.float32)
    for file, places in groupby(enumerate(slices), key=lambda place: place[1][0]):
        header, stored = _decoded(file, path)
        if not header.PhotometricInterpretation.startswith("MONOCHROME"):
            raise Unusable("is a series in colour, and TagSeg reads grey volumes. Use the original scan.")
        frames = stored.reshape(-1, *geometry.shape[1:])
        for place, (_, frame) in places:
            voxels[place] = _as_light(header, frames[frame.index], frame, slices[0][1])
    return Picture(voxels, geometry=geometry)


def arranged(series: Series) -> tuple[Slices, Geometry | None]:
    """The slices in order along their normal, and the even grid that they form if there are several."""
    if not series[0].is_image:
        raise Unusable("is a DICOM report, index or segmentation, not an image. Open the scan itself.")
    if not series[0].frames:
        raise Unusable(_DAMAGED)
    slices = list(
        {(each.uid, frame): (each.path, frame) for each in series for frame in each.frames}.values()
    )
    if not is_stack(series):
        check_size(series[0].size[0], series[0].size[1], 1)
        return slices, None
    shape, first = (len(slices), *series[0].size), slices[0][1]
    check_voxels(shape)
    if not all(frame.is_placed and frame.is_parallel(first) for _, frame in slices):
        raise Unusable(f"is a multi-frame DICOM whose frames are not parallel slices of a volume. {_CONVERT}")

    across, down = np.reshape(first.orientation, (2, 3))
    normal = np.cross(across, down)
    slices.sort(key=lambda each: float(normal @ each[1].position))
    positions = np.array([frame.position for _, frame in slices])
    step = _even_step(positions @ normal)
    drift = np.ptp(positions @ np.transpose([across, down]), axis=0).max()
    if not drift <= min(first.pixel_spacing) / 2:
        raise Unusable(f"its series is tilted: the slices shift sideways by {drift:.1f} mm. {_CONVERT}")
    affine = np.eye(4)
    affine[:3] = np.transpose(
        [step * normal, first.pixel_spacing[0] * down, first.pixel_spacing[1] * across, positions[0]]
    )
    return slices, Geometry.placed(shape, _LPS_TO_RAS @ affine, stack_axis=0)


def _even_step(depths: Pixels) -> float:
    steps = np.diff(depths)
    if steps.min() < _SAME_PLACE:
        raise Unusable(
            "its series has several images at one position (time points, echoes or diffusion directions). "
            f"Keep one volume to a folder. Or: {_CONVERT}"
        )
    step = float(steps.mean())
    if np.abs(depths - np.linspace(depths[0], depths[-1], len(depths))).max() > _UNEVEN * step:
        raise Unusable(
            f"its series has gaps: slices are from {steps.min():.3g} to {steps.max():.3g} mm apart, the most "
            f"after slice {steps.argmax() + 1} of {len(depths)}. Put all of its files in one folder, or "
            "resample it evenly."
        )
    return step


def _decoded(file: Path, entry: Path) -> tuple[pydicom.Dataset, Pixels]:
    """pydicom's errors may quote a header's values, so none of their text is passed on."""
    which = "" if file == entry else f"{file.name}, of its series, "
    try:
        header = pydicom.dcmread(file, force=True)
        syntax = header.file_meta.setdefault("TransferSyntaxUID", pydicom.uid.ImplicitVRLittleEndian).value
        if "MOSAIC" in (header.get("ImageType") or ()):
            raise Unusable(f"{which}is a mosaic of many slices. {_CONVERT}")
        if (plugin := dicom_codecs.plugin_for(syntax)) is None:
            raise Unusable(f"{which}is compressed as {syntax.name}, which TagSeg cannot decode. {_CONVERT}")
        stored = pydicom.pixel_array(header, decoding_plugin=plugin)
        return header, stored.astype(stored.dtype.newbyteorder("="), copy=False)
    except (Unusable, MemoryError):
        raise
    except Exception:
        raise Unusable(which + _DAMAGED) from None


def _as_picture(header: Any, stored: Pixels, frame: Frame) -> Pixels:
    if header.PhotometricInterpretation == "PALETTE COLOR":
        return apply_color_lut(stored, header)[..., :3]
    return stored if stored.ndim == 3 else _as_light(header, stored, frame, frame)


def _as_light(header: Any, stored: Pixels, frame: Frame, first: Frame) -> Pixels:
    """Rescaled, and growing with brightness. A whole series is inverted within its `first` slice's range."""
    is_inverted = header.PhotometricInterpretation == "MONOCHROME1"
    if (frame.slope, frame.intercept, is_inverted) == (1, 0, False):
        return stored
    values = stored * frame.slope + frame.intercept
    if is_inverted:
        least_plus_most = -1 if header.PixelRepresentation else 2**header.BitsStored - 1
        values = least_plus_most * first.slope + 2 * first.intercept - values
    return values.astype(np.float32)
