from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from scipy import ndimage
from skimage.filters import gabor

from tagseg.features.descriptors import CLASSIC, DESCRIPTORS, blur, colours, edges, planes, sift, textures
from tagseg.features.descriptors.vocabulary import Vocabulary, dead_leaves


def scene(seed):
    rng = np.random.RandomState(seed)
    return (dead_leaves(rng)[:180] * rng.uniform(0.3, 1, 3)).astype(np.uint8)


SCENE, OTHER = scene(5), scene(6)
ODD = [np.zeros((1, 1, 3), np.uint8), np.full((320, 2, 3), 200, np.uint8), SCENE[:1]]
REGION_HISTOGRAMS = (colours.colour_histogram, textures.texture_histogram, edges.edge_histogram)


@pytest.mark.parametrize(
    "describe", [*(DESCRIPTORS[n] for n in (*CLASSIC, *blur.PATCHES)), *REGION_HISTOGRAMS]
)
def test_any_picture_gives_the_same_shape_in_half_precision(describe):
    usual = describe(SCENE)
    np.testing.assert_allclose(usual.astype(np.float16), usual, atol=1e-3)
    for picture in ODD:
        odd = describe(picture)
        assert odd.shape == usual.shape
        assert np.abs(odd).max() <= 1 + 1e-5


@pytest.mark.parametrize("name", CLASSIC)
def test_a_shifted_copy_is_nearer_than_another_scene(name):
    first, shifted, other = map(DESCRIPTORS[name], (SCENE[:-3, :-3], SCENE[3:, 3:], OTHER))
    assert np.linalg.norm(first - shifted) < 0.7 * np.linalg.norm(first - other)


def test_the_blur_by_matrices_agrees_with_scipy():
    stack = np.random.default_rng(0).random((2, 30, 41), np.float32)
    expected = ndimage.gaussian_filter(stack, 2.5, mode="constant", axes=(1, 2))
    np.testing.assert_allclose(planes.blurred(stack, 2.5), expected, atol=1e-3)


def test_gradients_share_their_length_between_two_directions():
    rows, columns = np.mgrid[:5, :5].astype(np.float32)
    ramp = columns * np.cos(np.pi / 8) - rows * np.sin(np.pi / 8)
    np.testing.assert_allclose(planes.gradients(ramp, 8)[:, 2, 2], [0.5, 0, 0, 0, 0, 0, 0, 0.5], atol=1e-5)


def test_gist_finds_the_direction_that_scikit_image_does():
    rows, columns = np.mgrid[:112, :112]
    waves = np.sin((rows + columns) / np.sqrt(2) * 2 * np.pi / 6)
    energies = [np.hypot(*gabor(waves[:32, :32], 1 / 6, np.pi * n / 8)).sum() for n in range(8)]
    found = textures.gist(np.dstack([128 + 100 * waves] * 3).astype(np.uint8)).reshape(-1, 4, 8).sum(axis=0)
    assert np.unravel_index(found.argmax(), found.shape) == (1, np.argmax(energies))


def test_geometric_blur_agrees_with_blurring_each_ring_in_full():
    channels, point = blur.edge_channels(SCENE), np.array([30, 150])
    rings = []
    for radius, count in zip((0, 5.6, 11.2, 22.4, 44.8, 70), (1, 8, 8, 10, 12, 12), strict=True):
        smooth = ndimage.gaussian_filter(channels, 0.5 * radius + 1, mode="constant", axes=(1, 2))
        angles = 2 * np.pi * np.arange(count) / count
        places = point[:, None] + radius * np.array([np.sin(angles), np.cos(angles)])
        rings.append([ndimage.map_coordinates(s, places, order=1) * (radius**0.5 or 1) for s in smooth])
    expected = np.hstack(rings).ravel()
    assert blur.sample(channels, point[None], 70)[0] @ expected / np.linalg.norm(expected) > 0.995


def test_patches_lie_apart_and_first_on_the_edge():
    picture = np.zeros((200, 300, 3), np.uint8)
    picture[:, 75:] = 255
    places = blur.patch_places(picture, "large-blur")
    np.testing.assert_allclose(places[:15, 1:], [[0.25, 70 / 300]] * 15, atol=0.01)
    pixels = places[:, :2] * (200, 300)
    assert np.sort(np.linalg.norm(pixels[:, None] - pixels, axis=2))[:, 1].min() > 4.99


def test_colour_patches_count_the_pixels_off_the_picture():
    red = np.full((200, 300, 3), (255, 0, 0), np.uint8)
    patches, places = colours.patches(red), blur.patch_places(red, "colour-patches")
    assert np.flatnonzero(patches.any(axis=0)).tolist() == [
        np.ravel_multi_index((10, 5, 2), (11, 11, 3)),
        363,
    ]
    np.testing.assert_allclose(patches.sum(axis=1), 0.5, atol=1e-6)
    margins = np.minimum(places[:, :2], 1 - places[:, :2]) * (200, 300)
    assert ((patches[:, -1] > 0) == (margins.min(axis=1) < 8)).all()


def test_a_vocabulary_is_built_once_and_always_the_same(tmp_path, monkeypatch):
    seen = []

    def local(rgb):
        seen.append(rgb)
        return sift.dense(rgb)[::4, ::4]

    vocabulary = Vocabulary("sift", local)
    with ThreadPoolExecutor(2) as pool:
        first, second = pool.map(lambda _: vocabulary.words(), range(2))
    once = len(seen)
    assert first is second
    np.testing.assert_array_equal(Vocabulary("sift", local).words(), first)
    assert len(seen) == once
    monkeypatch.setenv("TAGSEG_CACHE", str(tmp_path))
    np.testing.assert_array_equal(Vocabulary("sift", local).words(), first)
    assert len(seen) == 2 * once
