import numpy as np
import pytest
from numpy.testing import assert_allclose

from tagseg.features.descriptors.sub_images import mixed


def test_a_mark_in_one_corner_changes_only_that_sub_image():
    picture = np.random.default_rng(0).integers(0, 256, (80, 120, 3), np.uint8)
    marked = picture.copy()
    marked[:20, -30:] = (255, 0, 0)
    assert np.flatnonzero((mixed(picture) != mixed(marked)).any(axis=1)).tolist() == [2]


@pytest.mark.parametrize("shape", [(1, 1), (2, 300), (65, 47)])
def test_any_picture_gives_nine_unit_rows(shape):
    rows = mixed(np.zeros((*shape, 3), np.uint8))
    assert rows.shape == (9, 242)
    assert_allclose(np.linalg.norm(rows, axis=1), 1, atol=1e-5)
