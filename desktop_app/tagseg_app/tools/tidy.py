"""Remove specks and fill holes, all over the picture or slice on show."""

import math
from collections.abc import Callable

import numpy as np

from tagseg.arrays import UNLABELLED, Flags, Labels
from tagseg.correction import Selection, holes, overlaid, specks
from tagseg.errors import TagSegError
from tagseg_app.current.review import Review
from tagseg_app.current.subject import Plane, Voxel
from tagseg_app.tools.toolbox import Toolbox


def remove_specks(review: Review, toolbox: Toolbox, plane: Plane | None) -> None:
    """Those that are smaller than the brush."""
    if plane:
        largest = math.pi * (toolbox.size / 2) ** 2 / math.prod(plane.pixel)
        _tidy(review, toolbox, plane, lambda seen: specks(seen, largest), "removal of specks")


def fill_holes(review: Review, toolbox: Toolbox, plane: Plane | None) -> None:
    if plane:
        _tidy(review, toolbox, plane, holes, "filling of holes")


def _tidy(
    review: Review, toolbox: Toolbox, plane: Plane, find: Callable[[Labels], Labels], title: str
) -> None:
    at, locked, whole_mask, whole_strokes = review.viewpoint.at, toolbox.locked, review.mask, review.strokes
    if whole_mask is None:
        return
    if review.sweeper.note:
        review.refused.emit(TagSegError("The mask is still being made. Tidy it once it is whole."))
        return
    mask = plane.cut(whole_mask, at)
    blank = np.broadcast_to(np.uint16(UNLABELLED), mask.shape)
    strokes = blank if whole_strokes is None else plane.cut(whole_strokes, at)

    def work() -> tuple[Voxel, Flags, Labels] | None:
        labels = find(overlaid(strokes, mask))
        # A speck or a hole that the user painted is meant.
        found = Selection.of((labels != UNLABELLED) & (strokes == UNLABELLED)).sparing(locked, strokes, mask)
        if not found:
            return None
        corner, where = plane.lift(found.origin, found.where, at)
        values = np.empty(where.shape, np.uint16)
        plane.cut(values, (0,) * values.ndim)[:] = labels[found.box]
        return corner, where, values

    def paint(change: tuple[Voxel, Flags, Labels] | None) -> None:
        if change:
            review.paint(*change, title=title)

    toolbox.run(work, paint)
