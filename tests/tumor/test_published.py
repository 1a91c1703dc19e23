import functools

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from tagseg.arrays import UNLABELLED
from tagseg.errors import TagSegError
from tagseg.tumor import published
from tagseg.tumor.scan import Case, Scan

METHODS = ["ksca", "spectral", "kscsa"]
IDS = [0, 7, 5, 3]


def phantom(axes, centre=14):
    """A head with a bright tumor (7) round a dark core (3)."""
    grid = np.indices((32,) * axes)
    radius = np.linalg.norm(grid - centre, axis=0)
    labels = np.select([radius < 3, radius < 6], [3, 7]).astype(np.uint16)
    head = np.linalg.norm(grid - 15.5, axis=0) < 15
    voxels = np.select([labels == 3, labels == 7, head], [50, 200, 100]).astype(np.float32)
    return Case(Scan(voxels, (1.0,) * axes), labels, ((slice(centre - 7, centre + 8),) * axes,))


@functools.cache
def model(method, axes=2):
    return published.fit([phantom(axes)], IDS, method)


@pytest.mark.parametrize("axes", [2, 3])
@pytest.mark.parametrize("method", METHODS)
def test_a_moved_phantom_on_another_scale_is_recovered_exactly(method, axes):
    case, arrays = phantom(axes, centre=16), model(method, axes)
    published.check(arrays, len(IDS), method)
    scan = Scan(case.scan.voxels * 37 - 1000, case.scan.spacing)
    assert_array_equal(published.apply(arrays, scan, case.boxes, IDS, method), case.labels)


@pytest.mark.parametrize("method", ["ksca", "spectral"])
def test_no_box_is_needed_and_a_blank_scan_stays_empty(method):
    case = phantom(2)
    assert_array_equal(published.apply(model(method), case.scan, (), IDS, method), case.labels)
    assert not published.apply(model(method), Scan(np.zeros((9, 9)), (1, 1)), (), IDS, method).any()


def test_spectral_clustering_drops_a_bright_vessel():
    case = phantom(2)
    case.scan.voxels[26, 10:22] = 200
    assert_array_equal(published.apply(model("spectral"), case.scan, (), IDS, "spectral"), case.labels)


def test_locality_tells_equally_bright_places_apart():
    case = phantom(2, centre=12)
    case.scan.voxels[23:27, 18:24] = 200
    arrays = published.fit([case], IDS, "ksca")
    assert_array_equal(published.apply(arrays, case.scan, (), IDS, "ksca"), case.labels)


def test_kscsa_keeps_to_its_box_and_needs_one():
    case, box = phantom(2), np.s_[0:14, 0:32]
    labels = published.apply(model("kscsa"), case.scan, [box], IDS, "kscsa")
    assert_array_equal(labels[box], case.labels[box])
    assert not labels[14:].any()
    with pytest.raises(TagSegError, match="box"):
        published.apply(model("kscsa"), case.scan, (), IDS, "kscsa")


def test_one_labelled_slice_of_a_volume_is_enough():
    case = phantom(3)
    labels = np.full_like(case.labels, UNLABELLED)
    labels[14] = case.labels[14]
    arrays = published.fit([Case(case.scan, labels)], IDS, "spectral")
    assert_array_equal(published.apply(arrays, case.scan, case.boxes, IDS, "spectral"), case.labels)


@pytest.mark.parametrize("label", [0, 7, UNLABELLED])
def test_training_needs_tumor_and_normal_tissue(label):
    with pytest.raises(TagSegError, match="both tumor and normal"):
        published.fit([Case(phantom(2).scan, np.full((32, 32), label, np.uint16))], IDS, "ksca")


@pytest.mark.parametrize(
    "damage", [{"part_classes": np.array([1, 4])}, {"in_box": np.zeros(3)}, {"anywhere": np.zeros(3)}]
)
def test_arrays_that_do_not_fit_are_refused(damage):
    with pytest.raises(ValueError, match=r"don't fit|not the arrays"):
        published.check(model("kscsa") | damage, len(IDS), "kscsa")
