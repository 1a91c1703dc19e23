import numpy as np
import pytest

from tagseg.arrays import UNLABELLED
from tagseg.tiles import TiledLabels


@pytest.mark.parametrize("step", [2, 8])
def test_painting_in_squares_equals_painting_their_pixels(step):
    rng, shape = np.random.default_rng(step), (523, 301)
    origin = 200 // step, 40 // step
    where = rng.random([-(-side // step) - start for side, start in zip(shape, origin, strict=True)]) < 0.5
    expected = np.full(shape, UNLABELLED, np.uint16)
    expected[200:, 40:][np.kron(where, np.ones((step, step), bool))[:323, :261]] = 3
    painted = TiledLabels(shape).painted(origin, where, 3, step=step)
    assert painted == TiledLabels.from_array(expected)
    assert np.array_equal(painted.to_array(step)[origin[0] :, origin[1] :] == 3, where)


def test_parts_equal_the_array():
    labels = np.random.default_rng(0).integers(0, 3, (523, 601), np.uint16)
    labels[:256, :256], labels[256:512, 256:512] = 2, UNLABELLED
    tiled, rows, columns = (
        TiledLabels.from_array(labels),
        np.array([0, 0, 255, 300, 522]),
        np.arange(0, 601, 7),
    )
    assert np.array_equal(tiled.sample(rows, columns), labels[np.ix_(rows, columns)])
    assert np.array_equal(tiled.within(box := np.s_[250:400, 3:257]).crop(box), labels[box])
    assert np.array_equal(np.concatenate(list(tiled.bands())), labels)
