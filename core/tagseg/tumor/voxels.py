"""A sketch at the scan's own detail: the features of each voxel that might be tumor."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import ndimage

from tagseg.arrays import Flags, Floats
from tagseg.tumor.frame import Frame, blur, extent, overlap
from tagseg.tumor.scan import Box, Scan
from tagseg.tumor.sketch import Sketch

FEATURE_COUNT = 12
ENHANCING = 0.2
_MOST_CELLS = 450_000


@dataclass(frozen=True, eq=False)
class CloseUp:
    """Evenly spaced in millimetres, whatever the scan's spacing."""

    box: Box
    frame: Frame
    odds: Floats
    enhancement: Floats
    """0 for the tissue round about, 1 for the tumor's bright parts."""

    @cached_property
    def smooth(self) -> Floats:
        return blur(self.enhancement, 0.7)

    def crust(self, inside: Flags) -> Flags:
        """A thin, unenhanced layer on the outside, which is the outline's overshoot and not necrosis."""
        dull = inside & (self.smooth < ENHANCING)
        return np.asarray(dull & ~ndimage.grey_opening(dull, 4) & ~ndimage.minimum_filter(inside, 5))

    def features(self, found: Sketch, where: Flags) -> Floats:
        """(voxels, `FEATURE_COUNT`). Lengths are relative to the tumor, which makes them free of scale."""
        inside = self.odds > 0
        length = max(int(inside.sum()), 8) ** (1 / inside.ndim) / 30
        smooth = self.smooth
        planes = [
            self.odds,
            self.frame.take(blur(np.clip(found.odds, -3, 3), len(found.odds) / 20), found.frame),
            self.frame.take(found.likeness, found.frame),
            self.frame.take(found.enclosure, found.frame),
            self.enhancement,
            smooth,
            ndimage.uniform_filter(smooth, int(5 * length) | 3),
            ndimage.uniform_filter(smooth, int(13 * length) | 3),
            ndimage.grey_closing(smooth, int(8 * length) | 1),
            ndimage.grey_opening(smooth, int(5 * length) | 1),
            ndimage.maximum_filter(smooth, 3),
            np.abs(smooth - (np.median(smooth[inside]) if inside.any() else 0)),
        ]
        return np.column_stack([plane[where] for plane in planes])


def close_up(scan: Scan, found: Sketch, limit: Box) -> CloseUp:
    box = overlap(found.box, limit)
    if min(map(extent, box)) < 1:
        box = limit
    lengths = [extent(side) * step for side, step in zip(box, scan.spacing, strict=True)]
    cell = max(min(scan.spacing), (math.prod(lengths) / _MOST_CELLS) ** (1 / len(box)))
    frame = Frame.over(box, (max(1, round(length / cell)) for length in lengths))
    odds, intensities = frame.take(found.odds, found.frame), frame.take(scan.voxels)
    bright = float(np.percentile(intensities[odds >= min(0, odds.max())], 85))
    span = max(bright - found.normal, found.normal / 4, 1e-30)
    return CloseUp(box, frame, odds, np.clip((intensities - found.normal) / np.float32(span), -3, 3))
