from itertools import permutations, product

import nibabel
import numpy as np
import pytest
import SimpleITK
import tifffile

from tagseg.errors import TagSegError
from tagseg.images import Geometry, is_volume, read_image, read_slice, read_thumbnail
from tests.scans import VOXELS, assert_matches_itk, write_nifti

AFFINE = np.array([[0, 0, -2, 40], [3, 0, 0, -7], [0, 1.5, 0, 9], [0, 0, 0, 1]])


@pytest.mark.parametrize("name", ["x.nii", "x.nii.gz"])
def test_nifti_stays_on_its_stored_grid(tmp_path, name):
    path = write_nifti(tmp_path / name, VOXELS[..., None], AFFINE)
    picture = read_image(path)
    np.testing.assert_array_equal(picture.pixels, VOXELS, strict=True)
    assert (picture.geometry.spacing, picture.geometry.slice_axis) == ((3, 1.5, 2), 1)
    assert_matches_itk(path, SimpleITK.ReadImage(path))


def test_nifti_2_with_a_slope_a_qform_and_metres(tmp_path):
    image = nibabel.Nifti2Image(VOXELS, None)
    image.set_qform(np.diag([0.001, 0.001, 0.001, 1]) @ AFFINE, 1)
    image.header.set_xyzt_units("meter")
    image.header.set_slope_inter(0.5, -3)
    nibabel.save(image, tmp_path / "x.nii")
    picture = read_image(tmp_path / "x.nii")
    np.testing.assert_array_equal(picture.pixels, VOXELS / 2 - 3)
    np.testing.assert_allclose(picture.geometry.affine, AFFINE, atol=1e-5)


@pytest.mark.parametrize(
    ("shape", "cause"),
    [((4, 4, 4, 2), "4D, with 2"), ((9000,) * 3, "above the limit"), ((4, 4, 4), "cut short")],
)
def test_a_nifti_header_is_enough_to_refuse_it(tmp_path, shape, cause):
    header = nibabel.Nifti1Header()
    header.set_data_shape(shape)
    (tmp_path / "x.nii").write_bytes(header.binaryblock + bytes(4))
    with pytest.raises(TagSegError, match=f"x.nii: .*{cause}"):
        read_image(tmp_path / "x.nii")


def test_every_way_of_storing_a_head_looks_the_same():
    ras = nibabel.Nifti1Image(VOXELS, np.eye(4))
    expected = [VOXELS.max(axis=axis).T[::-1, ::-1] for axis in (2, 1, 0)]
    for axes, signs in product(permutations(range(3)), product((1, -1), repeat=3)):
        stored = ras.as_reoriented(np.transpose([axes, signs]))
        views = Geometry.placed(stored.shape, stored.affine, stack_axis=2).views
        assert ["".join(view.marks) for view in views] == ["RLAP", "RLSI", "APSI"]
        for view, seen in zip(views, expected, strict=True):
            plane = stored.get_fdata().max(axis=view.axis)
            np.testing.assert_array_equal(view.shown(plane), seen)
            np.testing.assert_array_equal(view.stored(seen), plane)


@pytest.mark.parametrize(
    "options",
    [
        {"imagej": True, "resolution": (4, 2), "metadata": {"axes": "ZYX", "spacing": 3, "unit": "um"}},
        {
            "ome": True,
            "metadata": {"axes": "ZYX", "PhysicalSizeX": 0.25, "PhysicalSizeY": 0.5, "PhysicalSizeZ": 3},
        },
    ],
)
def test_a_tiff_stack_has_its_spacing(tmp_path, options):
    tifffile.imwrite(tmp_path / "x.tif", VOXELS, **options)
    picture = read_image(tmp_path / "x.tif")
    np.testing.assert_array_equal(picture.pixels, VOXELS)
    assert picture.geometry.spacing == pytest.approx((0.003, 0.0005, 0.00025))


def test_appended_pages_are_a_stack_of_unknown_spacing(tmp_path):
    for plane in VOXELS:
        tifffile.imwrite(tmp_path / "x.tif", plane, append=True)
    picture = read_image(tmp_path / "x.tif")
    np.testing.assert_array_equal(picture.pixels, VOXELS)
    assert is_volume(tmp_path / "x.tif")
    assert not picture.geometry.is_measured


def test_slices_share_one_window_whatever_the_scale(tmp_path):
    fading = (VOXELS * np.arange(1, 25)).astype(np.float32)
    fading[0, 0, 0] = np.nan
    one, other = (write_nifti(tmp_path / f"{k}.nii", k * fading, np.eye(4)) for k in (1, 64))
    assert read_slice(one, 0).max() < 20 < 200 < read_slice(one, 23).max()
    np.testing.assert_array_equal(read_slice(one, 9), read_slice(other, 9))
    assert read_thumbnail(one, 64).shape == (16, 5, 3)


def test_nifti_with_no_offset_and_no_voxel_size(tmp_path):
    """The standard reads an offset of 0 as 352. A size of 0 is unknown, though nibabel makes it 1."""
    header = nibabel.Nifti1Header()
    header.set_data_shape(VOXELS.shape)
    header.set_data_dtype(VOXELS.dtype)
    header["pixdim"][1:4] = header["vox_offset"] = 0
    (tmp_path / "x.nii").write_bytes(header.binaryblock + bytes(4) + VOXELS.tobytes("F"))
    picture = read_image(tmp_path / "x.nii")
    np.testing.assert_array_equal(picture.pixels, VOXELS)
    assert not picture.geometry.is_measured


def test_a_sheared_sform_keeps_the_true_volume_of_a_voxel(tmp_path):
    affine = np.diag([0.5, 0.5, 4, 1])
    affine[1, 2] = 3
    geometry = read_image(write_nifti(tmp_path / "x.nii", VOXELS, affine)).geometry
    assert geometry.spacing == pytest.approx((0.5, 0.5, 4))


def test_a_thin_sagittal_stack_is_sliced_as_it_was_acquired(tmp_path):
    nibabel.save(
        nibabel.Nifti1Image(np.zeros((5, 64, 48), np.uint8), np.diag([5.0, 1, 1, 1])), tmp_path / "x.nii"
    )
    assert read_image(tmp_path / "x.nii").geometry.slice_axis == 0
