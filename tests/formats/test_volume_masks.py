import gzip

import nibabel
import numpy as np
import pydicom
import pytest
import SimpleITK
import tifffile

from tagseg.classes import LabelClass
from tagseg.errors import TagSegError
from tagseg.formats import MaskFolder, load_labels
from tagseg.images import find_images, read_image
from tests.scans import PATIENT, VOXELS, assert_same_place, itk_series, write_nifti, write_series

CLASSES = [LabelClass(1, "active", "#ff0000"), LabelClass(4, "nécrose", "#00ff00")]
MASK = np.array([0, 1, 4], np.uint16)[VOXELS % 3]
IDS = {0: 0, 1: 1, 4: 4}


def export(source, folder, mask=MASK, classes=CLASSES, **options):
    path = MaskFolder(folder, {source.name: source}, classes, **options).write(source.name, mask)
    assert path not in find_images(folder)
    return path


@pytest.mark.parametrize("name", ["x.nii", "x.nii.gz"])
def test_a_nifti_mask_takes_both_affines_but_no_slope_or_text(tmp_path, name):
    image = nibabel.Nifti1Image(VOXELS, None)
    image.set_sform(nibabel.affines.from_matvec(np.diag([-2, 1, 3]), [50, 0, 0]), 2)
    image.set_qform(nibabel.affines.from_matvec(np.diag([-2, 1, 3]), [0, 7, 0]), 1)
    image.header.set_slope_inter(1.18, 5)
    image.header["db_name"] = "Quixote"
    image.header.extensions.append(nibabel.nifti1.Nifti1Extension("comment", b"Quixote"))
    nibabel.save(image, tmp_path / name)
    path = export(tmp_path / name, tmp_path / "masks")
    assert path.name == name
    assert b"Quixote" not in (gzip.decompress if name.endswith("gz") else bytes)(path.read_bytes())
    assert_same_place(SimpleITK.ReadImage(path), SimpleITK.ReadImage(tmp_path / name))
    np.testing.assert_array_equal(SimpleITK.GetArrayFromImage(SimpleITK.ReadImage(path)).T, MASK)
    with pytest.raises(TagSegError, match="a mask would replace it"):
        export(tmp_path / name, tmp_path, overwrite=True)


def test_a_series_mask_lies_on_the_series_and_reads_back_as_labels(tmp_path):
    files = write_series(tmp_path)
    path = export(files[0], tmp_path)
    assert_same_place(SimpleITK.ReadImage(path), itk_series(files))
    np.testing.assert_array_equal(SimpleITK.GetArrayFromImage(SimpleITK.ReadImage(path)), MASK)
    np.testing.assert_array_equal(load_labels(path, IDS, files[0]), MASK)


@pytest.mark.parametrize("frame", ["1.2.3.5", ""])
def test_dicom_seg_lies_on_the_series(tmp_path, frame):
    files = write_series(tmp_path, FrameOfReferenceUID=frame)
    whole = (MASK > 0).astype(np.uint16)
    image = SimpleITK.ReadImage(export(files[0], tmp_path, whole, CLASSES[:1], format="dicom-seg"))
    series = itk_series(files)
    placed = SimpleITK.Resample(image, series, interpolator=SimpleITK.sitkNearestNeighbor)
    np.testing.assert_array_equal(SimpleITK.GetArrayFromImage(placed) > 0, whole)


def test_dicom_seg_refers_to_its_slices_and_warns_of_no_patient(tmp_path, recwarn, caplog):
    files = write_series(tmp_path)
    seg = pydicom.dcmread(export(files[0], tmp_path, format="dicom-seg"))
    assert [(each.SegmentNumber, each.SegmentLabel) for each in seg.SegmentSequence] == [
        (1, "active"),
        (2, "nécrose"),
    ]
    assert (seg.PatientName, len(seg.pixel_array)) == (PATIENT, 10)
    uids = [pydicom.dcmread(file).SOPInstanceUID for file in files]
    for frame, plane in zip(seg.PerFrameFunctionalGroupsSequence, seg.pixel_array, strict=True):
        index = uids.index(frame.DerivationImageSequence[0].SourceImageSequence[0].ReferencedSOPInstanceUID)
        label = CLASSES[frame.SegmentIdentificationSequence[0].ReferencedSegmentNumber - 1]
        np.testing.assert_array_equal(plane, MASK[index] == label.id)
    assert "Quixote" not in caplog.text + str([str(warning.message) for warning in recwarn])


@pytest.mark.parametrize(("format", "name"), [("auto", "x.tif"), ("nifti", "x.nii.gz")])
def test_a_stacks_mask_keeps_its_spacing(tmp_path, format, name):
    source = tmp_path / "x.tif"
    tifffile.imwrite(source, VOXELS, imagej=True, metadata={"axes": "ZYX", "spacing": 3, "unit": "mm"})
    path = export(source, tmp_path / "masks", format=format)
    assert (path.name, sorted(read_image(path).geometry.spacing)) == (name, [1, 1, 3])
    np.testing.assert_array_equal(SimpleITK.GetArrayFromImage(SimpleITK.ReadImage(path)), MASK)
    np.testing.assert_array_equal(load_labels(path, IDS, source), MASK)
    with pytest.raises(TagSegError, match="not a DICOM series"):
        export(source, tmp_path / "seg", format="dicom-seg")


def test_labels_follow_their_affine(tmp_path):
    affine = np.diag([2.0, 1, 3, 1])
    scan, labels = write_nifti(tmp_path / "x.nii", VOXELS, affine), tmp_path / "labels.nii"
    nibabel.save(nibabel.Nifti1Image(MASK, affine).as_reoriented([[2, -1], [0, 1], [1, -1]]), labels)
    np.testing.assert_array_equal(load_labels(labels, IDS, scan), MASK)
    np.testing.assert_array_equal(load_labels(write_nifti(labels, MASK, np.eye(4)), IDS, scan), MASK)
    affine[0, 3] = 4
    with pytest.raises(TagSegError, match="does not lie on the grid"):
        load_labels(write_nifti(labels, MASK, affine), IDS, scan)
