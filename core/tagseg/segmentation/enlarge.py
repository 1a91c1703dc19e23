"""Labels at a small scale carried to the full picture: Kopf et al.'s joint bilateral upsampling, 2007."""

import numpy as np

from tagseg.arrays import Floats, Labels, Rgb
from tagseg.jit import compiled

_COLOUR_SPREAD = 40.0


@compiled
def enlarge(labels: Labels, leads: Floats, small: Rgb, rgb: Rgb) -> Labels:
    """Near a boundary, the 3 x 3 small pixels about each full one vote by distance, colour and `leads`."""
    rows, columns = labels.shape
    height, width = rgb.shape[:2]
    full = np.empty((height, width), np.uint16)
    votes = np.zeros(labels.max() + 1, np.float32)
    for row in range(rows):
        near_rows = range(max(row - 1, 0), min(row + 2, rows))
        for column in range(columns):
            near_columns = range(max(column - 1, 0), min(column + 2, columns))
            own, contested = labels[row, column], False
            for v in near_rows:
                for u in near_columns:
                    contested |= labels[v, u] != own
            for y in range(row * height // rows, (row + 1) * height // rows):
                for x in range(column * width // columns, (column + 1) * width // columns):
                    winner = own
                    if contested:
                        at_v, at_u = (y + 0.5) * rows / height - 0.5, (x + 0.5) * columns / width - 0.5
                        votes[:] = 0
                        for v in near_rows:
                            for u in near_columns:
                                unlike = 0.0
                                for channel in range(3):
                                    unlike += (float(rgb[y, x, channel]) - float(small[v, u, channel])) ** 2
                                closeness = max(0.0, 1.5 - abs(v - at_v)) * max(0.0, 1.5 - abs(u - at_u))
                                votes[labels[v, u]] += (
                                    (leads[v, u] + 0.01) * closeness / (1 + unlike / _COLOUR_SPREAD**2)
                                )
                                if votes[labels[v, u]] > votes[winner]:
                                    winner = labels[v, u]
                    full[y, x] = winner
    return full
