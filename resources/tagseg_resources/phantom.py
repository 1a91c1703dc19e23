"""A phantom: a made-up head with a ring-enhancing tumor, as contrast-enhanced T1 would show it."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter

SHAPE = (96, 112, 64)
SPACING = (1.8, 1.8, 2.4)
_HEAD = (78, 94, 70)  # half-axes in millimetres
_LAYERS = ((1.0, 620), (0.94, 90), (0.88, 170), (0.85, 390))  # scalp, skull, fluid, grey matter
_WHITE_MATTER, _FLUID, _RIM, _CORE = 500, 170, 920, 250


@dataclass(frozen=True, eq=False)
class Phantom:
    voxels: NDArray[np.int16]
    """(i, j, k), running to the right, the front and the top."""
    truth: NDArray[np.uint16]
    """1 is active tumor and 2 is necrotic."""
    affine: NDArray[np.float64]
    box: tuple[slice, ...]
    """Loosely round the tumor."""


def phantom(seed: int = 0) -> Phantom:
    """Each seed gives another head, with a tumor of another shape in another place."""
    rng = np.random.default_rng(seed)
    affine = np.diag([*SPACING, 1.0])
    affine[:3, 3] = -np.multiply(SPACING, np.subtract(SHAPE, 1)) / 2
    places = np.moveaxis(np.indices(SHAPE), 0, -1) * SPACING + affine[:3, 3]

    def radius(centre: tuple[float, ...], half_axes: tuple[float, ...]) -> NDArray[np.float64]:
        return np.asarray(np.linalg.norm((places - centre) / half_axes, axis=-1))

    def ripple(millimetres: float) -> NDArray[np.float64]:
        field = gaussian_filter(rng.normal(size=SHAPE), np.divide(millimetres, SPACING), mode="wrap")
        return np.asarray(field / field.std())

    head, tissue = radius((0, 0, 0), _HEAD), np.zeros(SHAPE)
    for depth, brightness in _LAYERS:
        tissue[head < depth] = brightness
    tissue[head + 0.07 * ripple(3.5) < 0.7] = _WHITE_MATTER
    tissue[(head < 0.85) & (np.abs(places[..., 0]) < 1.5) & (head > 0.35)] = _FLUID
    for side in (-1, 1):
        tissue[radius((9 * side, -2, 4), (5, 24, 9)) < 1] = _FLUID

    centre = (rng.choice([-1, 1]) * rng.uniform(30, 34), rng.uniform(-20, 20), rng.uniform(-4, 10))
    tumor = radius(centre, tuple(rng.uniform(17, 23, 3))) + 0.07 * ripple(7)
    truth = (tumor < 1).astype(np.uint16) + (tumor + 0.05 * ripple(4) < 0.62)
    tissue[(tumor < 1.4) & (head < 0.85)] *= 0.85  # oedema
    tissue = np.choose(truth, [tissue, _RIM + 50 * ripple(3), _CORE + 25 * ripple(3)])

    signal = gaussian_filter(tissue, 0.55) * (1 + 0.04 * ripple(40))
    voxels = np.hypot(signal + rng.normal(0, 14, SHAPE), rng.normal(0, 14, SHAPE))  # Rician noise
    box = tuple(slice(int(inside.min()) - 3, int(inside.max()) + 4) for inside in np.nonzero(truth))
    return Phantom(voxels.astype(np.int16), truth, affine, box)
