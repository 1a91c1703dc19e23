"""Boxes round the separate parts of a mask."""

import numpy as np

from tagseg.arrays import Flags
from tagseg.tumor.scan import Box

_GAP = 12  # mm


def piece_boxes(mask: Flags, spacing: tuple[float, ...]) -> list[Box]:
    """Largest first. Parts with only a small gap between them are one piece."""
    from scipy import ndimage

    if not mask.any():
        return []
    around = ndimage.find_objects(mask.view(np.uint8))[0]
    inside = mask[around]
    bridged = ndimage.maximum_filter(inside, [int(_GAP / step) | 1 for step in spacing])
    pieces = ndimage.label(bridged)[0] * inside
    boxes = ndimage.find_objects(pieces)
    return [
        tuple(
            slice(side.start + shift.start, side.stop + shift.start)
            for side, shift in zip(boxes[index], around, strict=True)
        )
        for index in np.argsort(-np.bincount(pieces.ravel())[1:])
    ]
