"""Masks as DICOM Segmentation objects, which belong to the source's patient and study."""

from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from tagseg.arrays import UNLABELLED, Labels
from tagseg.classes import BACKGROUND, LabelClass
from tagseg.errors import TagSegError
from tagseg.formats.volumes import grid_of
from tagseg.images import MASK_MARK

_PATIENT = 0x0010
_MAY_BE_BLANK = ("PatientID", "PatientName", "PatientBirthDate", "PatientSex")
_OFTEN_REMOVED = ("AccessionNumber", "StudyID", "StudyDate", "StudyTime", "SliceThickness")
_LABEL_BYTES = 64


def write_dicom_seg(file: BinaryIO, mask: Labels, classes: Sequence[LabelClass], source: Path) -> None:
    """Segments are the classes in order, numbered from 1."""
    import pydicom

    from tagseg.images.dicom import arranged
    from tagseg.images.series import series_of

    spacing, slices = grid_of(source, mask).spacing, arranged(series_of(source))[0]
    parts = [label for label in classes if label.id != BACKGROUND.id]
    numbers = np.zeros(UNLABELLED + 1, np.uint16)
    numbers[[label.id for label in parts]] = range(1, len(parts) + 1)
    in_source_order = np.argsort([frame.index for _, frame in slices], kind="stable")
    try:
        # Warnings and errors quote the values that they object to, so none may be about the patient.
        with pydicom.config.disable_value_validation():
            files = dict.fromkeys(path for path, _ in slices)
            headers = [pydicom.dcmread(path, stop_before_pixels=True, force=True) for path in files]
            patient = list(headers[0].group_dataset(_PATIENT))
            segmentation = _segmentation(
                [_nameless(header) for header in headers], numbers[mask[in_source_order]], parts, spacing
            )
            for element in patient:
                if element.VR == "PN":
                    element.value = str(element.value)  # or it would keep the source's encoding
                segmentation.add(element)
    except MemoryError:
        raise
    except Exception:
        raise TagSegError(
            f"{source}: its series lacks what DICOM-SEG must refer to, such as its study's UID. "
            "Write its mask as NIfTI."
        ) from None
    segmentation.file_meta.ImplementationVersionName = MASK_MARK
    segmentation.save_as(file)


def _nameless(header: Any) -> Any:
    from pydicom.uid import generate_uid

    del header[_PATIENT << 16 : (_PATIENT + 1) << 16]
    for keyword in _MAY_BE_BLANK + _OFTEN_REMOVED:
        header.setdefault(keyword, None)
    if not header.get("FrameOfReferenceUID"):  # stripped by an anonymiser; the positions still hold
        header.FrameOfReferenceUID = generate_uid(entropy_srcs=[header.SeriesInstanceUID])
    return header


def _segmentation(
    headers: list[Any], numbers: Labels, parts: list[LabelClass], spacing: Sequence[float]
) -> Any:
    import highdicom
    from pydicom.sr.coding import Code

    tissue, release = Code("85756007", "SCT", "Tissue"), version("tagseg")
    maker = highdicom.AlgorithmIdentificationSequence(
        "TagSeg", Code("123110", "DCM", "Artificial Intelligence"), release
    )
    descriptions = [
        highdicom.seg.SegmentDescription(
            number,
            label.name.replace("\\", "/").encode()[:_LABEL_BYTES].decode(errors="ignore"),
            tissue,
            tissue,
            "SEMIAUTOMATIC",
            maker,
            display_color=highdicom.color.CIELabColor.from_string(label.color),
        )
        for number, label in enumerate(parts, 1)
    ]
    return highdicom.seg.Segmentation(
        headers,
        numbers,
        "BINARY",
        descriptions,
        series_instance_uid=highdicom.UID(),
        series_number=1000,
        sop_instance_uid=highdicom.UID(),
        instance_number=1,
        manufacturer="TagSeg",
        manufacturer_model_name="TagSeg",
        software_versions=release,
        device_serial_number="0",
        series_description="TagSeg, for research only",
        specific_character_set="ISO_IR 192",
        pixel_measures=highdicom.PixelMeasuresSequence(spacing[1:], spacing[0], spacing[0]),
        omit_empty_frames=False,  # so that a reader gets the series' whole grid
    )
