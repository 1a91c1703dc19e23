import numpy as np
import pytest
from scipy.fft import dctn

from tagseg.features import dct

# JPEG's first 15 frequencies, as 8 * row + column, and its luma weights.
ZIGZAG = [0, 1, 8, 16, 9, 2, 3, 10, 17, 24, 32, 25, 18, 11, 4]
LUMA = [0.299, 0.587, 0.114]


@pytest.mark.parametrize(("stride", "shape"), [(8, (2, 3)), (4, (4, 6)), (3, (5, 8))])
def test_coefficients_are_those_of_scipy(stride, shape):
    rgb = np.random.default_rng(0).integers(256, size=(21, 30, 3), dtype=np.uint8)
    centred = rgb / 255 - 0.5
    luma = centred @ LUMA
    planes = np.array([luma, 2 * (centred[..., 2] - luma) / 1.772, 2 * (centred[..., 0] - luma) / 1.402])

    found = dct.coefficients(rgb, stride)

    assert found.shape == (*shape, 45)
    for row, column in np.ndindex(shape):
        block = planes[:, row * stride :, column * stride :][:, :8, :8]
        expected = dctn(block, axes=(1, 2), norm="ortho").reshape(3, 64)[:, ZIGZAG]
        np.testing.assert_allclose(found[row, column], expected.ravel(), atol=2e-4)
