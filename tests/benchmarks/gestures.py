"""Gestures to correct a mask to 90% IoU, beside the clicks to draw it as polygons.

A simulated user takes the largest error, and aims at its deepest point. They may click there with relabel or
the wand, draw a short straight stroke inside the error with either brush, or remove specks or fill holes.
The truth stands in for their eyes: it picks the tool, the brush's size and the wand's reach. The picture is
predicted again after each gesture, as in the window, but the bank is never retrained. Keys that choose a
tool, a size or a class are counted on neither side.
"""

import itertools
from collections import Counter
from dataclasses import replace

import numpy as np
from scipy import ndimage
from skimage.measure import approximate_polygon, find_contours

from tagseg import correction
from tagseg.arrays import UNLABELLED
from tagseg.classes import BACKGROUND
from tagseg.images import read_rgb
from tagseg.segmentation import PixelLabels, predict
from tests.benchmarks.cases import load_case
from tests.benchmarks.report import print_table

GOAL, CAP = 0.9, 20
REACHES = np.arange(1, 9) / 10
LONGEST_STROKE = 0.2  # of the picture's longer side
TOLERANCES = 64 * 0.8 ** np.arange(24)


def iou(mask, truth):
    """The mean over the classes in `truth`, background included. Unlabelled pixels don't count."""
    known = truth != UNLABELLED
    given, wanted = mask[known], truth[known]
    actual = np.bincount(wanted)
    hits, claimed = (
        np.bincount(each, minlength=len(actual))[: len(actual)] for each in (given[given == wanted], given)
    )
    return np.mean(hits[actual > 0] / (actual + claimed - hits)[actual > 0])


def pieces(labels, where):
    """(area, class, number, numbered map) for each connected piece of one class within `where`."""
    for class_id in np.unique(labels[where]):
        numbered = ndimage.label(where & (labels == class_id))[0]
        for number, area in enumerate(np.bincount(numbered.ravel())[1:], 1):
            yield area, class_id, number, numbered


def short_stroke(error, centre):
    """The longest straight line through `centre`, in one of eight directions, that stays in the error."""
    steps, lines = np.arange(LONGEST_STROKE * max(error.shape) / 2)[:, None], []
    for angle in np.arange(8) * np.pi / 8:
        ends = []
        for sign in (1, -1):
            ray = centre + sign * steps * (np.sin(angle), np.cos(angle))
            inside = ndimage.map_coordinates(error, np.floor(ray).T, order=0)
            ends.append(tuple(ray[np.cumprod(inside).sum() - 1]))
        lines.append(ends)
    return max(lines, key=lambda ends: np.hypot(*np.subtract(*ends)))


def options(mask, strokes, truth, rgb, features):
    """(tool, the strokes that it would add) for each gesture open to the user."""
    _, class_id, number, numbered = max(
        pieces(truth, (mask != truth) & (truth != UNLABELLED)), key=lambda piece: piece[0]
    )
    error = numbered == number
    depths = ndimage.distance_transform_edt(np.pad(error, 1))[1:-1, 1:-1]
    point = tuple(np.add(np.unravel_index(depths.argmax(), depths.shape), 0.5))
    line, growth = short_stroke(error, point), correction.grow(rgb, point, features)
    sizes = 2 * depths.max() * np.array([0.5, 1, 1.5, 2.5])
    for tool, selection in [
        ("relabel", correction.region_at(mask, point)),
        *(("wand", growth.select(reach)) for reach in REACHES),
        *(("brush", correction.stroke(mask.shape, *line, size)) for size in sizes[:3]),
        *(("smart brush", correction.within_edges(rgb, *line, size)) for size in sizes[1:]),
    ]:
        added = np.full(mask.shape, UNLABELLED, np.uint16)
        added[selection.box][selection.where] = class_id
        yield tool, added
    default_brush = np.pi * (max(mask.shape) // 30 / 2) ** 2
    for added in (correction.specks(mask, default_brush), correction.holes(mask)):
        if (added[error] == class_id).any():
            yield "specks, holes", np.where(strokes == UNLABELLED, added, UNLABELLED)


def correct(bank, example, truth):
    """The tools used, and whether they reached the goal."""
    rgb, features = read_rgb(example.path), correction.patch_features(bank, example.path)
    strokes, used = np.full(truth.shape, UNLABELLED, np.uint16), []
    mask = predict(bank, example, rgb=rgb).mask
    while iou(mask, truth) < GOAL and len(used) < CAP:
        tool, added = max(
            options(mask, strokes, truth, rgb, features),
            key=lambda option: iou(correction.overlaid(option[1], mask), truth),
        )
        used.append(tool)
        strokes = correction.overlaid(added, strokes)
        mask = predict(bank, replace(example, labels=PixelLabels("", strokes.copy)), rgb=rgb).mask
    return used, iou(mask, truth) >= GOAL


def polygon_clicks(truth):
    """The fewest corners found that reach the goal, over Douglas-Peucker tolerances and ways to draw.

    Outlines are laid down from the largest, so a hole is drawn once, as the thing in it. Background is free,
    the largest region may be the whole frame, and unlabelled pixels may go to their nearest class.
    """
    nearest = ndimage.distance_transform_edt(truth == UNLABELLED, return_distances=False, return_indices=True)
    (height, width), counts = truth.shape, []
    frame = np.array([(0, 0), (0, width), (height, width), (height, 0), (0, 0)])
    for labels in (truth, truth[tuple(nearest)]):
        found = _outlines(labels)
        for outlines in (found, [(class_id, frame) for class_id, _ in found[:1]] + found[1:]):
            counts += itertools.islice(_sufficient_counts(outlines, truth), 1)
    return min(counts)


def _outlines(labels):
    found = []
    for area, class_id, number, numbered in pieces(labels, labels != UNLABELLED):
        if area >= 4:
            solid = ndimage.binary_fill_holes(numbered == number)
            found.append((solid.sum(), class_id, max(find_contours(np.pad(solid, 1), 0.5), key=len) - 0.5))
    return [(class_id, outline) for _, class_id, outline in sorted(found, key=lambda each: -each[0])]


def _sufficient_counts(outlines, truth):
    for tolerance in TOLERANCES:
        mask, clicks = np.full(truth.shape, BACKGROUND.id, np.uint16), 0
        for class_id, outline in outlines:
            corners = approximate_polygon(outline, tolerance)[:-1]
            drawn = correction.polygon(truth.shape, corners)
            before = mask.copy()
            mask[drawn.box][drawn.where] = class_id
            if np.count_nonzero(mask == truth) > np.count_nonzero(before == truth):
                clicks += len(corners)
            else:
                mask = before
        if iou(mask, truth) >= GOAL:
            yield clicks


def measure(name, bank, examples):
    truths = [load_case(name).masks[example.path].load() for example in examples]
    used, reached = zip(*map(correct, itertools.repeat(bank), examples, truths), strict=True)
    gestures, clicks = np.array([len(tools) for tools in used]), np.array([*map(polygon_clicks, truths)])
    tools = Counter(itertools.chain(*used))
    return [
        name,
        len(examples),
        f"{np.mean(gestures == 0):.0%}",
        f"{np.mean(reached):.0%}",
        f"{gestures.mean():.1f} / {np.median(gestures):g}",
        f"{clicks.mean():.1f} / {np.median(clicks):g}",
        f"{clicks.sum() / gestures.sum():.1f}",
        f"{gestures[gestures > 0].mean():.1f} against {clicks[gestures > 0].mean():.1f}",
        ", ".join(f"{tool} {count}" for tool, count in tools.most_common()),
    ]


def main():
    cases = {name: load_case(name) for name in ("photos", "things")}
    print_table(
        f"Gestures to reach {GOAL:.0%} IoU, at most {CAP} an image",
        [
            *("Case", "Images", "Need none", "Get there", "Gestures, mean / median"),
            *("Polygon clicks, mean / median", "Times fewer", "Where any is needed", "Tools used"),
        ],
        (measure(name, case.train(case.tagged), case.test) for name, case in cases.items()),
    )


if __name__ == "__main__":
    main()
