"""Boxes round the tumors of a scan that has none."""

import numpy as np
from scipy import ndimage
from scipy.special import expit

from tagseg.arrays import Flags, Floats
from tagseg.features import Encoder
from tagseg.progress import Progress
from tagseg.tumor.frame import Frame, blur, extent, grown, overlap, whole
from tagseg.tumor.probe import read_out, slice_tokens
from tagseg.tumor.scan import Box, Scan

_CELLS = {2: 256, 3: 80}
_SLICES = 28
_FOUND = 0.2
_EDGES = {2: 0.55, 3: 0.3}
"""A tumor ends at this share of its peak. In a volume its thin ends score weakly."""
_ANOTHER = 0.8
_MOST_TUMORS = 4


def survey(scan: Scan, encoder: Encoder, progress: Progress) -> tuple[Frame, Floats]:
    """Patch features of the whole head, or whatever else stands out from the dark."""
    coarse = Frame.over(whole(scan.voxels.shape), (min(length, 64) for length in scan.voxels.shape))
    levels = coarse.take(scan.voxels)
    tissue = levels >= levels.mean() / 2
    # Not the brightest level, or a healthy brain would be stretched to look enhanced.
    white = 2.8 * float(np.median(levels[tissue]))
    head = overlap(grown(bounds(tissue, coarse), 1.08), whole(scan.voxels.shape))
    side = 24 if scan.voxels.ndim == 2 else 20
    return slice_tokens(scan, head, encoder, side=side, slices=_SLICES, white=white, progress=progress)


def find_tumors(scan: Scan, finder: Floats, encoder: Encoder, progress: Progress) -> list[Box]:
    """The likeliest place, if it is likely at all, and any others that are nearly certain."""
    frame, tokens = survey(scan, encoder, progress)
    scores = blur(np.diff(read_out(finder, tokens))[..., 0], 0.5)
    box = bounds(np.ones(frame.shape, bool), frame)
    fine = Frame.over(box, (min(extent(side), _CELLS[len(box)]) for side in box))
    chances = expit(fine.take(scores, frame))
    strength = blur(chances, max(fine.shape) / 64)
    boxes: list[Box] = []
    while len(boxes) < _MOST_TUMORS and strength.max() > (_ANOTHER if boxes else _FOUND):
        peak = np.unravel_index(strength.argmax(), strength.shape)
        pieces = ndimage.label(chances >= _EDGES[chances.ndim] * chances[peak])[0]
        piece = pieces == pieces[peak]
        boxes.append(overlap(grown(bounds(piece, fine), 1.3, 3), whole(scan.voxels.shape)))
        strength[_surroundings(piece)] = 0
    return boxes


def _surroundings(piece: Flags) -> Box:
    return overlap(grown(ndimage.find_objects(piece.view(np.uint8))[0], 1.5, 2), whole(piece.shape))


def bounds(cells: Flags, frame: Frame) -> Box:
    """The voxels that the box round `cells` covers."""
    sides = []
    for side, places in zip(ndimage.find_objects(cells.view(np.uint8))[0], frame.positions, strict=True):
        half = (places[1] - places[0]) / 2 if len(places) > 1 else 0.5
        start = round(places[side.start] - half + 0.5)
        sides.append(slice(start, max(start + 1, round(places[side.stop - 1] + half + 0.5))))
    return tuple(sides)
