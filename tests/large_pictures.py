"""Gravel with striped and dotted discs on it, at any size: each part is worked out from where it lies."""

import numpy as np
import tifffile
from PIL import Image

from tagseg.images import picture

NAMES = ("background", "stripes", "dots")
_GRAIN = np.random.default_rng(0).integers(0, 40, (509, 521, 1), np.uint8)


def scene(top, left, height, width, cell, kinds=(0, 1, 2)):
    """The pixels and the true mask of a part. Each square of `cell` pixels holds one of `kinds`."""
    rgb, truth = np.empty((height, width, 3), np.uint8), np.zeros((height, width), np.uint8)
    rgb[:] = np.tile(np.uint8([75, 120, 65]), (width, 1))
    for row in range(top // cell, -(-(top + height) // cell)):
        for column in range(left // cell, -(-(left + width) // cell)):
            rng = np.random.default_rng([row, column])
            kind, radius = rng.choice(kinds), cell * rng.uniform(0.2, 0.33)
            centre = (np.array([row, column]) + rng.uniform(0.35, 0.65, 2)) * cell
            ys = np.arange(max(top, row * cell), min(top + height, (row + 1) * cell))[:, None]
            xs = np.arange(max(left, column * cell), min(left + width, (column + 1) * cell))
            if kind:
                box = np.s_[ys[0, 0] - top : ys[-1, 0] + 1 - top, xs[0] - left : xs[-1] + 1 - left]
                disc = (xs - centre[1]) ** 2 < radius**2 - (ys - centre[0]) ** 2
                period = cell // 24
                marks = (xs // period % 2 == 0) & ((ys // period % 2 == 0) | (kind == 1))
                inks = [(100, 20, 20), (200, 50, 40)] if kind == 1 else [(20, 50, 170), (190, 200, 215)]
                rgb[box][disc], truth[box][disc] = np.uint8(inks)[marks[disc].astype(np.uint8)], kind
    rows, columns = np.arange(top, top + height) % 509, np.arange(left, left + width) % 521
    return rgb + _GRAIN[rows].take(columns, axis=1), truth


def write_scene(path, shape, cell, *, tile=256, **options):
    """By streaming, a band of tiles at a time."""
    height, width = shape
    bands = (scene(top, 0, min(tile, height - top), width, cell)[0] for top in range(0, height, tile))
    tiles = (band[:, left : left + tile] for band in bands for left in range(0, width, tile))
    tifffile.imwrite(
        path, tiles, shape=(*shape, 3), dtype=np.uint8, tile=(tile, tile), buffersize=1 << 25, **options
    )


def write_crops(folder, side, cell):
    """Ordinary pictures of the same material, with neither class, one or both. Returns their tags."""
    folder.mkdir(exist_ok=True)
    tags = {}
    for number, kinds in enumerate([(0,), (0, 1), (0, 2), (0, 1, 2)] * 3):
        rgb, truth = scene(1000 * cell + 137 * number, 10_007 * number, side, side, cell, kinds)
        Image.fromarray(rgb).save(folder / f"crop{number}.png", compress_level=1)
        tags[f"crop{number}.png"] = [NAMES[kind] for kind in np.unique(truth)[1:]] or [NAMES[0]]
    return tags


def shrink_limits(monkeypatch, *, most=500_000):
    """A picture of 900 x 1,100 is then huge, and its overview a quarter of its side."""
    monkeypatch.setattr(picture, "LARGE_PIXELS", 200_000)
    monkeypatch.setattr(picture, "OVERVIEW_PIXELS", 100_000)
    monkeypatch.setattr(picture, "MAX_PIXELS", most)
