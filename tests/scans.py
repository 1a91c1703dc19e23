"""Small scans written for the tests, and a second library's opinion of where voxels lie."""

import nibabel
import numpy as np
import pydicom
import SimpleITK
from pydicom import uid
from scipy.spatial.transform import Rotation

from tagseg.images import read_image

VOXELS = np.random.default_rng(0).integers(0, 4000, (5, 16, 24)).astype(np.uint16)
ACROSS, DOWN, NORMAL = Rotation.from_euler("xyz", (20, -10, 30), degrees=True).as_matrix().T.round(6)
PATIENT = "Zoë Quixote"


def write_nifti(path, voxels, affine):
    path.parent.mkdir(parents=True, exist_ok=True)
    nibabel.save(nibabel.Nifti1Image(voxels, affine), path)
    return path


def dicom_slice(plane, index, **changes):
    header = pydicom.Dataset()
    header.set_pixel_data(plane, changes.pop("photometric", "MONOCHROME2"), 12)
    header.update(
        {
            "SpecificCharacterSet": "ISO_IR 100",
            "SOPClassUID": uid.MRImageStorage,
            "Modality": "MR",
            "PatientName": PATIENT,
            "PatientID": "Quixote-77",
            "StudyInstanceUID": "1.2.3",
            "SeriesInstanceUID": "1.2.3.4",
            "FrameOfReferenceUID": "1.2.3.5",
            "ImageOrientationPatient": [*ACROSS, *DOWN],
            "ImagePositionPatient": list(((10, -20, 30) + 3 * index * NORMAL).round(4)),
            "PixelSpacing": [0.5, 0.75],
        }
        | changes
    )
    return header


def write_series(folder, voxels=VOXELS, *, prefix="IM", edit=lambda header, index: None, **changes):
    """Oblique, and under shuffled names with no extension. Returns the files in slice order."""
    folder.mkdir(parents=True, exist_ok=True)
    files = [folder / f"{prefix}{number}" for number in np.random.default_rng(1).permutation(len(voxels))]
    for index, file in enumerate(files):
        header = dicom_slice(voxels[index], index, **changes)
        edit(header, index)
        header.save_as(file, enforce_file_format=True)
    return files


def itk_series(files):
    return SimpleITK.ReadImage([str(file) for file in files])


def assert_same_place(image, other):
    assert image.GetSize() == other.GetSize()
    for getter in ("GetOrigin", "GetSpacing", "GetDirection"):
        np.testing.assert_allclose(getattr(image, getter)(), getattr(other, getter)(), atol=1e-3)


def assert_matches_itk(path, image):
    """Each voxel has the value that ITK finds at the same point of the body."""
    picture = read_image(path)
    for index in list(np.ndindex(picture.shape))[::37]:
        point = (picture.geometry.affine @ (*index, 1))[:3] * (-1, -1, 1)
        assert image[image.TransformPhysicalPointToIndex(point)] == picture.pixels[index]
