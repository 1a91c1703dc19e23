import numpy as np
import pytest
from scipy import ndimage
from skimage.measure import points_in_poly

from tagseg.arrays import UNLABELLED
from tagseg.correction import (
    Selection,
    grow,
    holes,
    overlaid,
    polygon,
    region_at,
    specks,
    stroke,
    within_edges,
)


def whole(selection, shape):
    flags = np.zeros(shape, bool)
    flags[selection.box] = selection.where
    return flags


def two_discs(height, width):
    """A noisy picture of two discs of one colour, and the left one's pixels."""
    rows, columns = np.ogrid[:height, :width]
    left, right = (np.hypot(rows - height / 2, columns - width * at) < height / 4 for at in (0.25, 0.75))
    rgb = np.where((left | right)[..., None], [200, 70, 60], [60, 120, 70])
    return (rgb + np.random.default_rng(0).integers(-8, 9, rgb.shape)).astype(np.uint8), left


def overlap(one, other):
    return (one & other).sum() / (one | other).sum()


@pytest.mark.parametrize("seed", range(5))
def test_a_polygon_holds_the_pixel_centres_inside_it_even_past_the_frame(seed):
    rng = np.random.default_rng(seed)
    angles = (np.arange(9) + rng.random(9)) * 2 * np.pi / 9
    corners = (20, 25) + rng.uniform(5, 40, (9, 1)) * np.column_stack([np.sin(angles), np.cos(angles)])
    expected = points_in_poly(np.indices((40, 50)).reshape(2, -1).T + 0.5, corners).reshape(40, 50)
    assert (whole(polygon((40, 50), corners), (40, 50)) == expected).all()


def test_a_lasso_that_goes_round_twice_leaves_no_gap_and_a_line_holds_nothing():
    square = [(2, 2), (2, 12), (12, 12), (12, 2)]
    assert polygon((20, 20), square * 2).where.sum() == 100
    assert not polygon((20, 20), square[:2])
    assert not polygon((20, 20), np.add(square, 50))


def test_a_diagonal_line_bounds_a_region_and_a_click_outside_takes_none():
    labels = np.eye(8, dtype=np.uint16)
    assert (whole(region_at(labels, (0.5, 7.5)), (8, 8)) == np.triu(np.ones((8, 8)), 1)).all()
    assert not region_at(labels, (-0.5, 3))


def test_specks_join_their_surroundings_and_larger_islands_stay():
    clean = np.zeros((30, 30), np.uint16)
    clean[:, 15:], clean[20:25, 2:7], clean[20, 20] = 1, 2, 0
    mask = clean.copy()
    mask[2:4, 2:4], mask[5:8, 14:17] = 1, 2
    clean[5:8, 14] = 1
    assert (overlaid(specks(mask, 9), mask) == clean).all()


def test_holes_agree_with_scipy_but_a_gap_between_two_classes_is_none():
    mask = (np.random.default_rng(0).random((40, 40)) < 0.6).astype(np.uint16)
    assert (overlaid(holes(mask), mask) == ndimage.binary_fill_holes(mask)).all()
    between = np.array([[1, 1, 2], [1, 0, 2], [1, 2, 2]], np.uint16)
    assert (holes(between) == UNLABELLED).all()
    assert (specks(between * 0, 100) == UNLABELLED).all()


def test_a_lock_goes_by_what_is_seen():
    mask, strokes = np.array([[[1, 1, 2, 2]], [[UNLABELLED, 2, 1, UNLABELLED]]], np.uint16)
    everything = Selection((0, 0), np.ones((1, 4), bool))
    assert everything.sparing({1}, strokes, mask).where.tolist() == [[False, True, False, True]]
    assert everything.sparing({1}, strokes, None).where.tolist() == [[True, True, False, True]]


@pytest.mark.parametrize("grey", [False, True])
@pytest.mark.parametrize("shape", [(80, 160), (600, 1200)])
def test_the_wand_takes_one_disc_and_more_as_its_reach_grows(shape, grey):
    rgb, disc = two_discs(*shape)
    growth = grow(rgb[..., 0] if grey else rgb, (shape[0] / 2, shape[1] / 4))
    assert overlap(whole(growth.select(), shape), disc) > 0.98
    assert growth.select(0).where.sum() < disc.sum() < growth.select(1).where.sum() == disc.size


def test_features_carry_the_wand_over_stripes_and_it_still_ends_on_the_edge():
    rgb = np.full((112, 112, 3), (40, 150, 60), np.uint8)
    rgb[:, :53] = np.where(np.arange(112) // 8 % 2, 20, 235)[:, None, None]
    zebra = np.broadcast_to(np.arange(112) < 53, (112, 112))
    features = np.eye(2, dtype=np.float32)[np.broadcast_to(np.arange(8) // 4, (8, 8))]
    assert overlap(whole(grow(rgb, (60, 20), features).select(), zebra.shape), zebra) > 0.98
    assert overlap(whole(grow(rgb, (60, 20)).select(), zebra.shape), zebra) < 0.2


@pytest.mark.parametrize("height", [80, 800])
def test_the_smart_brush_keeps_to_the_side_of_the_edge_that_it_is_on(height):
    rgb, disc = two_discs(height, 2 * height)
    line = ((0.4 * height, 0.65 * height), (0.6 * height, 0.65 * height), height / 2)
    plain = whole(stroke(disc.shape, *line), disc.shape)
    assert (
        overlap(whole(within_edges(rgb, *line), disc.shape), plain & disc)
        > 0.97
        > overlap(plain, plain & disc)
    )
    assert not within_edges(rgb, (-height / 5, 5), (-height / 5, 5), height / 2)
