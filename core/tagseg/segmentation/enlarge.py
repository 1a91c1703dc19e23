"""Labels at a small scale carried to the full picture: Kopf et al.'s joint bilateral upsampling, 2007."""

import numpy as np

from tagseg.arrays import Floats, Indices, Labels, Rgb
from tagseg.jit import compiled

_COLOUR_SPREAD = 40.0


def enlarge(labels: Labels, leads: Floats, small: Rgb, rgb: Rgb) -> Labels:
    """Near a boundary, the 3 x 3 small pixels about each full one vote by distance, colour and `leads`."""
    tops, lefts = (
        np.arange(few + 1) * many // few for few, many in zip(labels.shape, rgb.shape, strict=False)
    )
    full = labels.repeat(np.diff(lefts), axis=1).repeat(np.diff(tops), axis=0)
    _redraw_boundaries(
        labels, leads, small, rgb, tops, lefts, np.zeros(int(labels.max()) + 1, np.float32), full
    )
    return full


@compiled
def _redraw_boundaries(
    labels: Labels,
    leads: Floats,
    small: Rgb,
    rgb: Rgb,
    tops: Indices,
    lefts: Indices,
    votes: Floats,
    full: Labels,
) -> None:
    rows, columns = labels.shape
    height, width = full.shape
    for row in range(rows):
        for column in range(columns):
            top, left = max(row - 1, 0), max(column - 1, 0)
            near = slice(top, row + 2), slice(left, column + 2)
            if _is_uniform(labels[near]):
                continue
            voters, strengths, colours = labels[near], leads[near], small[near]
            for y in range(tops[row], tops[row + 1]):
                for x in range(lefts[column], lefts[column + 1]):
                    at = (y + 0.5) * rows / height - 0.5 - top, (x + 0.5) * columns / width - 0.5 - left
                    full[y, x] = _vote(voters, strengths, colours, at, rgb[y, x], votes)


@compiled
def _is_uniform(labels: Labels) -> bool:
    differences = 0
    for v, u in np.ndindex(labels.shape):
        differences += labels[v, u] != labels[0, 0]
    return differences == 0


@compiled
def _vote(
    labels: Labels, leads: Floats, colours: Rgb, at: tuple[float, float], colour: Rgb, votes: Floats
) -> int:
    """`votes` is scratch space, which comes and goes as zeros."""
    winner = labels[0, 0]
    for v, u in np.ndindex(labels.shape):
        unlike = 0.0
        for channel in range(3):
            unlike += (float(colour[channel]) - float(colours[v, u, channel])) ** 2
        closeness = max(0.0, 1.5 - abs(v - at[0])) * max(0.0, 1.5 - abs(u - at[1]))
        votes[labels[v, u]] += (leads[v, u] + 0.01) * closeness / (1 + unlike / _COLOUR_SPREAD**2)
        if votes[labels[v, u]] > votes[winner]:
            winner = labels[v, u]
    for v, u in np.ndindex(labels.shape):
        votes[labels[v, u]] = 0
    return int(winner)
