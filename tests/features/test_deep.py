from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from tagseg.features import WeightsUnavailable
from tagseg.features.deep import open_deep
from tests.features.deep_reference import FILE, GRIDS, digest, picture


@pytest.fixture(scope="module")
def reference():
    with np.load(FILE) as arrays:
        return dict(arrays)


@pytest.mark.parametrize("name", GRIDS)
def test_the_float32_graph_matches_transformers(weights, reference, name):
    patches = open_deep(weights, int8=False).tokens(picture(name))[1]
    assert patches.shape == (*GRIDS[name], 384)
    np.testing.assert_allclose(digest(patches), reference[name], atol=1e-3)


@pytest.mark.parametrize("name", GRIDS)
def test_the_int8_graph_stays_close(weights, reference, name):
    found, expected = digest(open_deep(weights, int8=True).tokens(picture(name))[1]), reference[name]
    cosines = np.vecdot(found, expected) / np.linalg.norm(found, axis=1) / np.linalg.norm(expected, axis=1)
    assert cosines.mean() > 0.98
    assert cosines.min() > 0.9


def test_threads_can_share_an_encoder(weights):
    encoder, pictures = open_deep(weights), [picture(name) for name in GRIDS]
    alone = [encoder.tokens(rgb)[1] for rgb in pictures]
    with ThreadPoolExecutor(2) as pool:
        for (_, patches), expected in zip(pool.map(encoder.tokens, pictures * 2), alone * 2, strict=True):
            np.testing.assert_array_equal(patches, expected)


def test_a_wrong_folder_is_refused_though_an_encoder_is_open(weights, tmp_path):
    open_deep(weights)
    with pytest.raises(WeightsUnavailable, match="cannot be read"):
        open_deep(tmp_path)
