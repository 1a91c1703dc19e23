"""What a brush covers as it moves, and what a smart brush keeps of that."""

import math

import numpy as np
from numpy.typing import NDArray

from tagseg.correction.selection import NOTHING, Point, Selection
from tagseg.correction.wand import colour_planes

_MOST_SAMPLES = 200**2
"""A larger dab is judged at a smaller scale, so that it keeps up with the mouse."""
_CORE = 0.25
_LEAST_TOLERANCE, _MOST_TOLERANCE = 16.0, 80.0


def stroke(
    shape: tuple[int, ...], start: Point, end: Point, diameter: float, pixel: tuple[float, float] = (1, 1)
) -> Selection:
    """Every pixel whose centre is within the radius of the line. `pixel` is the height and width of one."""
    first, last, sides, radius = np.floor(start), np.floor(end), np.array(pixel), diameter / 2
    reach = np.ceil(radius / sides)
    top, left = np.maximum(np.minimum(first, last) - reach, 0).astype(int).tolist()
    bottom, right = np.minimum(np.maximum(first, last) + reach + 1, shape).astype(int).tolist()
    if top >= bottom or left >= right:
        return NOTHING
    rows = (np.arange(top, bottom)[:, None] - first[0]) * sides[0]
    columns = (np.arange(left, right) - first[1]) * sides[1]
    down, across = (last - first) * sides
    along = np.clip((rows * down + columns * across) / max(down**2 + across**2, 1), 0, 1)
    return Selection((top, left), (rows - along * down) ** 2 + (columns - along * across) ** 2 <= radius**2)


def within_edges(
    picture: NDArray[np.uint8],
    start: Point,
    end: Point,
    diameter: float,
    pixel: tuple[float, float] = (1, 1),
) -> Selection:
    """That part of a `stroke` which looks like its middle, and is joined to it.

    The tolerance follows the texture under the middle, so grass is taken whole and a faint edge on a smooth
    wall still holds.
    """
    from scipy.ndimage import label, uniform_filter

    dab = stroke(picture.shape[:2], start, end, diameter, pixel)
    if not dab:
        return dab
    step = math.ceil(math.sqrt(dab.where.size / _MOST_SAMPLES))
    covered = dab.where[::step, ::step]
    first, last = ((np.floor(point) - dab.origin) / step for point in (start, end))
    middle = stroke(covered.shape, tuple(first), tuple(last), _CORE * diameter / step, pixel)
    if not middle:
        return NOTHING
    colours = colour_planes(picture[dab.box][::step, ::step])
    samples = colours[:, *middle.box][:, middle.where]
    unlike = np.linalg.norm(colours - np.median(samples, axis=1)[:, None, None], axis=0)
    tolerance = min(_LEAST_TOLERANCE + 3 * np.median(unlike[middle.box][middle.where]), _MOST_TOLERANCE)
    # A vote among neighbours closes the gaps that noise leaves, and does not move a straight edge.
    pieces = label(covered & (uniform_filter((unlike <= tolerance).astype(np.float32), 3) > 0.5))[0]
    kept = (pieces > 0) & np.isin(pieces, pieces[middle.box][middle.where])
    height, width = dab.where.shape
    return Selection(dab.origin, dab.where & kept.repeat(step, 0).repeat(step, 1)[:height, :width])
