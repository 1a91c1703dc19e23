"""Denoising: each patch is coded until what is left of it is no more than noise."""

from functools import partial

import numpy as np

from tagseg.arrays import Flags, Floats
from tagseg.errors import stop
from tagseg.images.picture import Pixels
from tagseg.parallel import each
from tagseg.progress import Progress
from tagseg.restoration import patches
from tagseg.restoration.dictionaries import Dictionary
from tagseg.restoration.recipe import SIDE, SIZE

_FREQUENCIES = np.add.outer(np.arange(SIDE), np.arange(SIDE)).ravel()
_FINE_FROM = 9
_QUIET = 0.25
_ENOUGH = 100  # patches
_ROUNDING = 0.4
"""In whole numbers, fainter noise than this would be rounded back in, after the slowest coding of all."""
_MAD = 0.6745  # the median size of a standard normal number


def noise_levels(planes: Floats, given: float | None = None) -> Floats:
    """Each plane's standard deviation of noise, from its patches, or from the level `given` for a channel.

    The finest waves of the patches that have the least in their coarse waves hold little but noise.
    """
    levels = np.zeros(len(planes), np.float32)
    if not planes.size:
        return levels + np.float32(given or 0)
    spreads = patches.less_mean(planes).std(axis=(1, 2))
    varies = spreads > 1e-4 * spreads.max()  # or it is rounding, in the colour planes of a grey picture
    if given is not None:
        return np.asarray(varies * given * np.sqrt(len(planes) / max(varies.sum(), 1)), np.float32)
    if (telling := _telling(planes)).any():
        basis = np.kron(patches.cosines(SIDE), patches.cosines(SIDE))
        for number in np.flatnonzero(varies):
            waves = np.abs(patches.less_mean(planes[number, telling]) @ basis.T)
            coarse = waves[:, _FREQUENCIES < _FINE_FROM].sum(axis=1)
            quiet = waves[coarse <= np.quantile(coarse, _QUIET)]
            levels[number] = np.median(quiet[:, _FREQUENCIES >= _FINE_FROM]) / _MAD
    return levels


def _telling(planes: Floats) -> Flags:
    """The patches that show the noise: not padded or drawn, and not clipped, unless nearly all are."""
    grainy = (np.diff(planes) != 0).any(axis=0).mean(axis=1) > 0.5
    values = np.tensordot(patches.cosines(len(planes)).T, planes, 1)
    low, high, slack = values.min(), values.max(), 1e-5 * np.ptp(values)
    whole = grainy & ((values > low + slack) & (values < high - slack)).all(axis=(0, 2))
    return np.asarray(whole if whole.sum() >= _ENOUGH else grainy)


def overall(levels: Floats) -> float:
    return float(np.sqrt(np.mean(np.square(levels, dtype=float))))


def denoise(
    pixels: Pixels, missing: Flags, dictionary: Dictionary, levels: Floats, out: Pixels, progress: Progress
) -> None:
    """`dictionary.error` is the energy to leave in a patch whose noise is 1. `missing` pixels are not set."""
    faintest = 0 if pixels.dtype.kind == "f" else _ROUNDING

    def clean(box: patches.Box) -> None:
        index = patches.around(box, pixels.shape)
        planes, known = patches.to_planes(pixels[index]), ~missing[index]
        for plane, level in zip(planes, levels, strict=True):
            if level > faintest:
                plane[:] = level * patches.voted(plane / level, known, partial(_vote, dictionary))
        restored = patches.from_planes(patches.inside(planes, box), pixels.dtype)
        np.copyto(out[box], restored, where=~missing[box][..., None])

    for _ in each(clean, patches.boxes(pixels.shape), stage="Denoising", progress=progress, failed=stop):
        pass


def _vote(dictionary: Dictionary, noisy: Floats, known: Flags) -> tuple[Floats, Floats]:
    detail = patches.less_mean(noisy)
    left = detail - dictionary.recover(detail, error=dictionary.error)
    # What the atoms could not express is signal too, as far as it exceeds the noise.
    energies = np.einsum("ij,ij->i", left, left)
    shrink = dictionary.error / np.maximum(energies, dictionary.error)
    # A patch that needed atoms let noise through with them, and counts for less.
    spent = np.einsum("ij,ij->i", detail, detail) - energies
    weights = known.all(axis=1) / np.sqrt(1 + np.maximum(spent, 0) / SIZE)
    return noisy - shrink[:, None] * left, weights
