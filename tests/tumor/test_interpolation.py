import numpy as np
import pytest

from tagseg.arrays import UNLABELLED
from tagseg.tumor.interpolation import interpolate
from tagseg.tumor.measures import millilitres

ROWS, COLUMNS = np.indices((40, 60))
RADIUS = np.hypot(2 * (ROWS - 15), COLUMNS - 25)


@pytest.mark.parametrize("axis", range(3))
def test_two_rings_give_a_cone_and_a_separate_object_stays(axis):
    cone = np.array([(r > RADIUS).astype(np.uint16) + (r / 2 > RADIUS) for r in np.linspace(8, 20, 7)])
    mask = cone.copy()
    mask[1:-1] = 0
    mask[3, 35:, 55:] = 1
    spacing = np.insert([2.0, 1.0], axis, 5)
    strokes = np.moveaxis(interpolate(np.moveaxis(mask, 0, axis), [0, 6], axis, spacing), axis, 0)
    assert (strokes[[0, 6]] == UNLABELLED).all()
    assert (strokes[3, 35:, 55:] == UNLABELLED).all()
    inside = cone[1:-1] > 0
    assert (strokes[1:-1][inside] == cone[1:-1][inside]).mean() > 0.92
    assert np.isin(strokes[1:-1][~inside], (1, 2)).sum() < 0.08 * inside.sum()
    assert strokes[3, 15, 25 + 15] == 0  # the rim


def test_millilitres_leave_out_background_and_unlabelled():
    labels = np.array([0, 0, 1, 1, 1, 7, UNLABELLED, 0], np.uint16).reshape(2, 2, 2)
    assert millilitres(labels, (10, 5, 2)) == pytest.approx({1: 0.3, 7: 0.1})
