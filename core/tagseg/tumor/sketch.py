"""A tumor's outline from the scan at hand alone, with no training."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import grey_closing, maximum_filter
from scipy.special import expit, logit

from tagseg.arrays import Floats
from tagseg.progress import Progress
from tagseg.tumor.dictionary import Dictionary
from tagseg.tumor.frame import Frame, blur, extent, grown
from tagseg.tumor.scan import Box
from tagseg.tumor.star import SPAN, Star, star_of

# Where the surface is expected, as a share of the box: first in the user's, then in one fitted to the tumor.
_FIRST_RADIUS, _FITTED_RADIUS = 0.52, 0.66
_FITTED_BOX = 1.4
_OUTSIDE = -5


@dataclass(frozen=True, eq=False)
class Sketch:
    """A cube round the tumor, stretched to a standard size. All its arrays lie on `frame`."""

    box: Box
    frame: Frame
    intensities: Floats
    normal: float
    """The intensity of the tissue round about."""
    likeness: Floats
    """Log odds of tumor, by the look of each cell alone."""
    enclosure: Floats
    """Log odds of lying within the star-shaped surface."""
    odds: Floats


def sketch(voxels: Floats, box: Box, hints: Floats | None, progress: Progress, *, refits: int = 1) -> Sketch:
    """`hints` is +1 on strokes of tumor and -1 on strokes of background.

    The box is fitted to a first outline, so that the second hardly depends on how loosely it was drawn.
    """
    found = _sketch_once(voxels, box, hints, _FIRST_RADIUS)
    for done in range(refits):
        progress("Outlining", done, refits)
        found = _sketch_once(voxels, _fitted_box(found), hints, _FITTED_RADIUS)
    return found


def _sketch_once(voxels: Floats, box: Box, hints: Floats | None, radius: float) -> Sketch:
    star = star_of(voxels.ndim)
    steps = np.linspace(-SPAN, SPAN, star.side)
    frame = Frame(tuple((side.start + side.stop - 1 + extent(side) * steps) / 2 for side in box))
    intensities = frame.take(voxels)
    reach = np.abs(star.places).max(axis=-1)
    tissue = intensities > 0.02 * intensities.max() if intensities.any() else reach >= 0
    around = intensities[tissue & (star.distances > 1)]
    normal = float(np.median(around)) if around.size else 0.0
    contrast = np.sqrt(np.mean(np.where(tissue, intensities - normal, 0)[reach < 1] ** 2))
    level = np.clip((intensities - normal) / (contrast + 1e-4 * normal + 1e-30), -3, 4)
    smooth = blur(level, star.side / 100)
    # Necrosis is dark, but lies within a bright rim, which a closing fills.
    filled = grey_closing(smooth, star.side // 4 | 1, mode="nearest")
    codes = _codes(level, smooth, filled, star)

    slope = np.gradient(star.along_rays(smooth), star.radii[1], axis=1) / 4
    endings = np.where(slope < 0, -3, 2) * np.tanh(slope) - 8 * (star.radii - radius) ** 2
    pull = np.zeros_like(level) if hints is None else stroke_pull(hints, frame)
    chances = expit((0.65 - star.distances) / 0.08)
    for _ in range(2):
        votes = _votes(codes, chances + 10 * (pull > 0.5), 1 - chances + 10 * (pull < -0.5))
        likeness = np.where(tissue, np.clip(votes + np.clip(filled, -1, 1), -4, 4), -4)
        gathered = star.along_rays(likeness + 60 * pull).cumsum(axis=1) * star.radii[1]
        enclosure = logit(np.clip(star.inside(endings + gathered), 0.02, 0.98))
        odds = np.where(reach > 1.03, _OUTSIDE, blur(likeness / 2 + enclosure + 6 * pull, star.side / 100))
        chances = expit(2 * odds)
    return Sketch(box, frame, intensities, normal, likeness, enclosure, odds)


def stroke_pull(hints: Floats, frame: Frame) -> Floats:
    """From -1 to 1. A thin stroke fills the cells that it crosses, and a filled slice doesn't swell."""
    cover = blur(frame.take(hints), 0.6)
    return np.asarray((cover / (maximum_filter(np.abs(cover), 5) + 0.01)) ** 3)


def _codes(level: Floats, smooth: Floats, filled: Floats, star: Star) -> Floats:
    """Under the product of kernels on intensity, its context and position. Each row sums to 1."""
    fine = star.side / 40
    roughness = np.sqrt(np.maximum(blur(level**2, fine) - blur(level, fine) ** 2, 0))
    context = np.stack([1.5 * smooth, blur(level, star.side / 25), 1.5 * filled, 1.5 * roughness], axis=-1)
    features = np.concatenate([context, star.places / 2], axis=-1).reshape(level.size, -1)
    codes = np.abs(Dictionary.learn(features, samples=400, atoms=48).codes(features))
    return np.asarray(codes / (codes.sum(axis=1, keepdims=True) + 1e-6))


def _votes(codes: Floats, inside: Floats, outside: Floats) -> Floats:
    """Each atom votes by how much more the tumor uses it than its surroundings do."""
    use = np.array([inside.ravel(), outside.ravel()], np.float32) @ codes
    shares = use / (use.sum(axis=1, keepdims=True) + 1e-6) + 0.3 / codes.shape[1]
    return np.asarray(codes @ np.log(shares[0] / shares[1])).reshape(inside.shape)


def _fitted_box(found: Sketch) -> Box:
    inside = found.odds > 0
    if not inside.any():
        return found.box
    sides = []
    for axis, places in enumerate(found.frame.positions):
        mass = np.moveaxis(inside, axis, 0).reshape(len(places), -1).sum(axis=1).cumsum()
        first, last = places[np.searchsorted(mass, [0.01 * mass[-1], 0.99 * mass[-1]])]
        sides.append(slice(round(first), round(last) + 1))
    return grown(tuple(sides), _FITTED_BOX, 1)
