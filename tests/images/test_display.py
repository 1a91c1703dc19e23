import numpy as np
import pytest

from tagseg.arrays import UNLABELLED
from tagseg.classes import LabelClass
from tagseg.images import Picture, overlay, to_rgb


def noise(low, high, shape=(64, 64)):
    return np.random.default_rng(0).integers(low, high + 1, shape)


def test_an_ordinary_picture_passes_untouched():
    pixels = noise(40, 90, (8, 8, 3)).astype(np.uint8)
    assert np.shares_memory(to_rgb(Picture(pixels)), pixels)


@pytest.mark.parametrize(
    "span", [(0, 255), (0, 100), (120, 135), (0, 16), (0, 15), (0, 2), (255, 255), (0, 0)]
)
@pytest.mark.parametrize("shape", [(64, 64), (64, 64, 2), (64, 64, 3), (64, 64, 5)])
def test_depth_makes_no_difference(span, shape):
    levels = noise(*span, shape)
    expected = to_rgb(Picture(levels.astype(np.uint8)))
    deep = [levels * 257, levels << 8, levels << 4, np.rint(levels * 4095 / 255)]
    for pixels in [*(each.astype(np.uint16) for each in deep), levels / 255, levels.astype(np.float32)]:
        np.testing.assert_allclose(to_rgb(Picture(pixels)).astype(int), expected, atol=1)


@pytest.mark.parametrize(
    "pixels",
    [
        noise(100, 400).astype(np.uint16),
        noise(30_000, 30_500).astype(np.uint16),
        np.where(np.arange(64**2).reshape(64, 64) == 9, 65535, noise(0, 200)).astype(np.uint16),
        noise(-1000, 400).astype(np.int16),
        noise(0, 1000) * 1e-9,
        np.where(np.eye(64), np.nan, noise(0, 1000) * 1e-5),
        np.where(np.eye(64), np.inf, noise(0, 1000) * 1e20),
    ],
    ids=["dim", "offset", "hot pixel", "signed", "tiny", "nan", "huge"],
)
@pytest.mark.filterwarnings("error")
def test_deep_data_keeps_its_contrast(pixels):
    assert len(np.unique(to_rgb(Picture(pixels)))) >= 64


@pytest.mark.parametrize("ink", [0, 255])
def test_a_drawing_held_in_alpha_shows(ink):
    alpha = 255 * np.eye(8)
    pixels = np.dstack([np.full((8, 8, 3), ink), alpha]).astype(np.uint8)
    np.testing.assert_array_equal(
        to_rgb(Picture(pixels, has_alpha=True))[..., 0], np.where(alpha, ink, 255 - ink)
    )


@pytest.mark.parametrize("count", [2, 4, 7])
def test_every_channel_has_a_bright_colour_of_its_own(count):
    spots = np.eye(count)[None] * np.geomspace(20, 60_000, count)
    colors = to_rgb(Picture(spots.astype(np.uint16)))[0]
    assert len(np.unique(colors, axis=0)) == count
    assert colors.max(axis=1).min() == 255


def test_overlay_tints_only_classes():
    mask = np.array([[0, 300, UNLABELLED]], np.uint16)
    tinted = overlay(np.full((1, 3, 3), 100, np.uint8), mask, [LabelClass(300, "cow", "#c80000")], 0.5)
    assert tinted.tolist() == [[[100] * 3, [150, 50, 50], [100] * 3]]
