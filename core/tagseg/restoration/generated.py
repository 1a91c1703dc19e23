"""Pictures to learn from when the user names none.

They follow the dead-leaves model: shapes of every size that hide one another, which gives the edges and the
spectrum of a photograph.
"""

import numpy as np
from PIL import Image, ImageDraw, ImageFilter

from tagseg.arrays import Floats

_SIDE = 192
_FINE = 3  # drawn this much larger, for smooth edges
_LEAVES = 1500
_RADII = (3.0, 120.0)


def dead_leaves(rng: np.random.Generator) -> Floats:
    """A grey picture with values of about 0 to 255."""
    side = _SIDE * _FINE
    canvas = Image.new("L", (side, side), 128)
    pen = ImageDraw.Draw(canvas)
    radii = _FINE * rng.uniform(_RADII[1] ** -2, _RADII[0] ** -2, _LEAVES) ** -0.5
    for radius in np.r_[_FINE * rng.uniform(20, _RADII[1], 30), radii][: rng.integers(100, _LEAVES)]:
        # A third stand upright, as much that is built or grown does.
        turn = 0 if rng.random() < 1 / 3 else rng.uniform(0, np.pi)
        angles = np.pi / 4 + np.linspace(0, 2 * np.pi, rng.choice([4, 24]), endpoint=False)
        stretch = rng.uniform(1, 3)
        outline = radius * (stretch * np.cos(angles) + 1j * np.sin(angles) / stretch)
        corners = complex(*rng.uniform(0, side, 2)) + outline * np.exp(1j * turn) * rng.choice([1, 1j])
        pen.polygon([(each.real, each.imag) for each in corners], int(rng.integers(256)))
    blurred = canvas.filter(ImageFilter.GaussianBlur(_FINE * rng.uniform(0.2, 0.9))).reduce(_FINE)
    return np.asarray(np.asarray(blurred) + rng.normal(0, 1.5, (_SIDE, _SIDE)), np.float32)
