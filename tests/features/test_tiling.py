import numpy as np
import pytest

from tagseg.features.tiling import grid_shape, in_views


@pytest.mark.parametrize("shape", [(20, 30), (3, 700), (61, 85)])
def test_views_cover_every_patch_in_its_place(shape):
    rgb = np.random.default_rng(0).integers(256, size=(2 * shape[0], 2 * shape[1], 3), dtype=np.uint8)
    (found,) = in_views(lambda view: (view[::2, ::2].astype(np.float32),), rgb, 2)
    np.testing.assert_allclose(found, rgb[::2, ::2], atol=1e-3)


def test_views_that_disagree_fade_into_each_other():
    columns = np.indices((20, 100, 3))[1]
    (found,) = in_views(lambda view: (np.full(view.shape, view.min() // 24, np.float32),), columns, 1)
    assert found.max() == 3
    assert np.abs(np.diff(found, axis=1)).max() < 0.25


def test_fine_patches_are_small_enough_and_bounded_in_number():
    assert grid_shape((4000, 6000), "coarse") == (20, 30)
    assert grid_shape((4000, 6000), "fine") == (143, 214)
    assert np.prod(grid_shape((15000, 15000), "finest")) <= 160_000
