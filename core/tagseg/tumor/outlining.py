"""From a scan, and whatever the user has drawn on it, to a tumor mask."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from tagseg.arrays import UNLABELLED, Floats, Labels
from tagseg.classes import BACKGROUND, LabelClass
from tagseg.errors import TagSegError
from tagseg.features import Encoder, open_encoder
from tagseg.progress import Progress, silent
from tagseg.tumor.frame import Frame, blur, extent, overlap, padded, whole
from tagseg.tumor.model import TumorModel
from tagseg.tumor.pieces import piece_boxes
from tagseg.tumor.scan import Box, Scan

PARTS = (BACKGROUND, LabelClass(1, "active", "#e69f00"), LabelClass(2, "necrotic", "#56b4e9"))
"""The classes when there is no model."""

_SMALLEST_GUESS = 24  # mm


def outline(
    scan: Scan,
    *,
    model: TumorModel | None = None,
    boxes: Sequence[Box] = (),
    strokes: Labels | None = None,
    weights: Path | None = None,
    progress: Progress = silent,
) -> Labels:
    """Class ids, as in `model.classes` or `PARTS`.

    Strokes win and guide, and those of tumor outside any box stand for one. With a model and nothing
    drawn, the whole scan is searched.
    """
    from tagseg.tumor import published
    from tagseg.tumor.finder import find_tumors

    if (darkest := scan.voxels.min()) < 0:  # zero must mean "no tissue"
        scan = replace(scan, voxels=scan.voxels - darkest)
    hints = None if strokes is None else _hints(strokes)
    guesses = [] if hints is None else _boxes_round_strokes(hints, boxes, scan)
    if not (model or boxes or guesses):
        raise TagSegError("Draw a box round the tumor. Finding it without one takes a trained model.")

    ids = np.array([label.id for label in (model.classes if model else PARTS)], np.uint16)
    if model and model.method != "default":
        labels = published.apply(model.arrays, scan, [*boxes, *guesses], ids.tolist(), model.method, progress)
    else:
        encoder = open_encoder(model.features, weights=weights, progress=progress) if model else None
        if model and encoder and not (boxes or guesses):
            guesses = find_tumors(scan, model.arrays["finder"], encoder, progress)
        labels = np.zeros(scan.voxels.shape, np.uint16)
        for box in (*boxes, *guesses):
            where, columns = _one_tumor(scan, box, box in guesses, hints, model, encoder, progress)
            np.copyto(labels[where], ids[columns], where=columns > 0)
    if strokes is not None:
        np.copyto(labels, strokes, where=strokes != UNLABELLED)
    return labels


def _hints(strokes: Labels) -> Floats:
    """+1 on strokes of tumor, -1 on those of background, and 0 elsewhere."""
    signs = np.where(strokes == BACKGROUND.id, np.int8(-1), np.int8(1))
    return np.asarray(signs * (strokes != UNLABELLED))


def _one_tumor(
    scan: Scan,
    box: Box,
    is_guess: bool,
    hints: Floats | None,
    model: TumorModel | None,
    encoder: Encoder | None,
    progress: Progress,
) -> tuple[Box, Labels]:
    """Each voxel's position among the classes. The user's box is a limit, but a guessed one may move."""
    from scipy import ndimage

    from tagseg.tumor.learned import Learned
    from tagseg.tumor.sketch import sketch, stroke_pull
    from tagseg.tumor.voxels import ENHANCING, close_up

    found = sketch(scan.voxels, box, hints, progress, refits=2 if is_guess else 1)
    view = close_up(scan, found, whole(scan.voxels.shape) if is_guess else box)
    if model and encoder:
        odds, parts = Learned(**model.arrays).judge(scan, found, view, encoder, progress)
        if hints is not None:
            odds += 6 * stroke_pull(hints, view.frame)
    else:
        excess = view.smooth - ENHANCING
        odds, parts = blur(view.odds, 1), np.stack([excess, -excess], axis=-1)
        odds[view.crust(odds > 0)] = -0.5
    native = Frame.of(view.box)
    chances = np.array([native.take(part, view.frame) for part in np.moveaxis(parts, -1, 0)])
    inside = ndimage.binary_fill_holes(native.take(odds, view.frame) > 0)
    return view.box, inside * (1 + chances.argmax(axis=0))


def _boxes_round_strokes(hints: Floats, boxes: Sequence[Box], scan: Scan) -> list[Box]:
    """A stroke crosses much of its tumor, which is taken to be about as wide every way."""
    stray = hints > 0
    for box in boxes:
        stray[box] = False
    guesses = []
    for piece in piece_boxes(stray, scan.spacing):
        lengths = [extent(side) * step for side, step in zip(piece, scan.spacing, strict=True)]
        width = max(1.7 * max(lengths), _SMALLEST_GUESS)
        steps = zip(lengths, scan.spacing, strict=True)
        cube = padded(piece, (round((width - length) / 2 / step) for length, step in steps))
        guesses.append(overlap(cube, whole(stray.shape)))
    return guesses
