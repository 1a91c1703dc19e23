import shutil

import imagecodecs
import nibabel
import numpy as np
import pydicom
import pytest
from pydicom import uid
from pydicom.encaps import encapsulate

from tagseg.errors import TagSegError
from tagseg.images import find_images, fingerprint, read_image
from tagseg.images.scale import millimetres_per_pixel
from tests.scans import ACROSS, VOXELS, assert_matches_itk, dicom_slice, itk_series, write_series


@pytest.mark.parametrize("case", ["hitachi_shoulder_double_oblique", "siemens_phantom_2echo"])
def test_real_series_match_their_reference_voxel_for_voxel(data, case):
    folder = data / "dicom" / case
    references = sorted(folder.glob("*.nii*"))
    assert references
    for entry, reference in zip(find_images(folder / "dcm"), references, strict=True):
        picture = read_image(entry)
        ours, theirs = (
            nibabel.as_closest_canonical(image)
            for image in (
                nibabel.Nifti1Image(picture.pixels, picture.geometry.affine),
                nibabel.load(reference),
            )
        )
        np.testing.assert_array_equal(ours.get_fdata(), theirs.get_fdata())
        np.testing.assert_allclose(ours.affine, theirs.affine, atol=1e-3)


def test_echoes_localizers_copies_and_reports_are_told_apart(tmp_path):
    first = write_series(tmp_path, prefix="a", EchoNumbers=1)
    write_series(tmp_path, VOXELS // 2, prefix="b", EchoNumbers=2)
    write_series(tmp_path, VOXELS[:1], prefix="c", EchoNumbers=1, ImageOrientationPatient=[0, 1, 0, 0, 0, -1])
    write_series(tmp_path, VOXELS[:1], prefix="d", SOPClassUID=uid.BasicTextSRStorage)
    shutil.copy(first[2], tmp_path / "copy.dcm")
    entries = find_images(tmp_path)
    assert [entry.name for entry in entries] == ["a0", "b0", "c0"]
    for entry, expected in zip(entries, (VOXELS, VOXELS // 2, VOXELS[0]), strict=True):
        np.testing.assert_array_equal(read_image(entry).pixels, expected)
    assert_matches_itk(first[3], itk_series(first))


def test_each_slice_has_its_own_rescale(tmp_path):
    files = write_series(
        tmp_path, edit=lambda h, i: h.update({"RescaleSlope": i + 0.5, "RescaleIntercept": -i})
    )
    index = np.arange(5)[:, None, None]
    np.testing.assert_array_equal(read_image(files[0]).pixels, VOXELS * (index + 0.5) - index)


def test_monochrome_1_is_inverted(tmp_path):
    files = write_series(tmp_path, 4095 - VOXELS, photometric="MONOCHROME1")
    np.testing.assert_array_equal(read_image(files[0]).pixels, VOXELS)


@pytest.mark.parametrize("voxels", [VOXELS, VOXELS.astype(np.int16) - 2000], ids=["unsigned", "signed"])
@pytest.mark.parametrize(
    ("syntax", "encode"),
    [
        (uid.JPEGLosslessSV1, lambda plane: imagecodecs.ljpeg_encode(plane, bitspersample=12)),
        (uid.JPEGLSLossless, imagecodecs.jpegls_encode),
        (
            uid.JPEG2000Lossless,
            lambda plane: imagecodecs.jpeg2k_encode(plane, codecformat="j2k", bitspersample=12),
        ),
    ],
)
def test_compressed_series(tmp_path, voxels, syntax, encode):
    voxels = voxels // 2

    def compress(header, index):
        header.file_meta.TransferSyntaxUID = syntax
        header.PixelData = encapsulate([bytes(encode(voxels[index].view(np.uint16) & 4095))])

    np.testing.assert_array_equal(read_image(write_series(tmp_path, voxels, edit=compress)[0]).pixels, voxels)


def test_enhanced_frames_are_sorted_by_position(tmp_path):
    def group(sequence, **values):
        outer, inner = pydicom.Dataset(), pydicom.Dataset()
        inner.update(values)
        setattr(outer, sequence, [inner])
        return outer

    order = [3, 0, 4, 1, 2]
    header = dicom_slice(VOXELS[order], 0, SOPClassUID=uid.EnhancedMRImageStorage)
    header.save_as(tmp_path / "cine.dcm", enforce_file_format=True)
    positions = [dicom_slice(VOXELS[0], index).ImagePositionPatient for index in order]
    header.PerFrameFunctionalGroupsSequence = [
        group("PlanePositionSequence", ImagePositionPatient=p) for p in positions
    ]
    header.SharedFunctionalGroupsSequence = [group("PixelValueTransformationSequence", RescaleSlope=2)]
    header.save_as(tmp_path / "x.dcm", enforce_file_format=True)
    np.testing.assert_array_equal(read_image(tmp_path / "x.dcm").pixels, 2 * VOXELS)
    with pytest.raises(TagSegError, match="several images at one position"):
        read_image(tmp_path / "cine.dcm")


def tilt(header, index):
    header.ImagePositionPatient = list((header.ImagePositionPatient + index * ACROSS).round(4))


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda files: files[2].unlink(), "has gaps.*after slice 2 of 4"),
        (lambda files: write_series(files[0].parent, prefix="later"), "several images at one position"),
        (lambda files: write_series(files[0].parent, edit=tilt), "tilted"),
        (lambda files: files[4].write_bytes(files[4].read_bytes()[:-99]), "of its series, is damaged"),
        (lambda files: write_series(files[0].parent, Rows=30000, Columns=30000), "above the limit"),
    ],
)
def test_a_faulty_series_is_named_but_its_patient_is_not(tmp_path, spoil, cause):
    files = write_series(tmp_path)
    before = fingerprint(files[0])
    spoil(files)
    assert fingerprint(files[0]) != before
    with pytest.raises(TagSegError, match=cause) as raised:
        read_image(files[0])
    assert "Quixote" not in str(raised.value)


def test_slices_of_no_size_are_pictures_of_unknown_scale(tmp_path):
    file = write_series(tmp_path, PixelSpacing=[0, 0])[0]
    picture = read_image(file)
    assert (picture.geometry, millimetres_per_pixel(file, picture)) == (None, None)


def test_a_lone_enhanced_frame_has_its_pixel_spacing(tmp_path):
    def enhance(header, index):
        measures, shared = pydicom.Dataset(), pydicom.Dataset()
        measures.add(header.pop("PixelSpacing"))
        shared.PixelMeasuresSequence = [measures]
        header.SharedFunctionalGroupsSequence = [shared]

    (file,) = write_series(tmp_path, VOXELS[:1], edit=enhance)
    assert millimetres_per_pixel(file, read_image(file)) == (0.5, 0.75)
