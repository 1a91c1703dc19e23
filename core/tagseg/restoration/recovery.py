"""Compressed sensing, simulated: measure each 8 x 8 block a few times, add noise, and recover it."""

import math
from collections.abc import Callable

import numpy as np

from tagseg.arrays import Floats
from tagseg.images.picture import Pixels
from tagseg.progress import Progress
from tagseg.restoration import patches
from tagseg.restoration.recipe import SIDE, SIZE, Recipe
from tagseg.solvers.sensing import optimised_projection, random_projection

Decode = Callable[[Floats, float], Floats]
"""From measurements, and the energy of the noise in a row of them, to patches less their means."""


def projection_for(recipe: Recipe, atoms: Floats) -> Floats:
    """A random one is the same for every dictionary."""
    if recipe.projection == "optimised":
        return optimised_projection(atoms, recipe.measurements)
    return random_projection(recipe.measurements, SIZE, rng=np.random.default_rng(0))


def recover(
    pixels: Pixels, projection: Floats, snr: float, decode: Decode, out: Pixels, progress: Progress
) -> None:
    """`decode` sees only the noisy measurements. Each block's mean is sent beside them, exactly."""
    powers, count = np.zeros(pixels.shape[2]), 0
    for box in patches.tiles(pixels.shape, "Measuring", progress):
        planes = patches.to_planes(pixels[patches.around(box, pixels.shape, 0)])
        blocks = np.stack([patches.patches_of(plane, SIDE) for plane in planes])
        powers += np.square(patches.less_mean(blocks) @ projection.T, dtype=float).sum(axis=(1, 2))
        count += blocks.shape[1] * len(projection)
    variances, rngs = powers / count * 10 ** (-snr / 10), np.random.default_rng(1).spawn(len(powers))
    for box in patches.tiles(pixels.shape, "Recovering", progress):
        planes = patches.to_planes(pixels[patches.around(box, pixels.shape, 0)])
        for plane, variance, rng in zip(planes, variances, rngs, strict=True):
            blocks = patches.patches_of(plane, SIDE)
            measured = patches.less_mean(blocks) @ projection.T
            measured += math.sqrt(variance) * rng.standard_normal(measured.shape, np.float32)
            estimates = decode(measured, variance * len(projection)) + blocks.mean(axis=1, keepdims=True)
            plane[:] = (
                estimates.reshape(len(plane) // SIDE, -1, SIDE, SIDE).swapaxes(1, 2).reshape(plane.shape)
            )
        out[box] = patches.from_planes(patches.inside(planes, box, 0), pixels.dtype)


def psnr(truth: Pixels, estimate: Pixels) -> float:
    """In decibels. The peak is 255 for 8 bits, and for other depths the span from 0 that the truth covers."""
    peak = 255 if truth.dtype == np.uint8 else max(float(truth.max()), 0) - min(float(truth.min()), 0)
    error = sum(np.square(a.astype(float) - b).sum() for a, b in zip(truth, estimate, strict=True))
    return 10 * math.log10(peak**2 * truth.size / error) if error else math.inf
