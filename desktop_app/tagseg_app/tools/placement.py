"""Takes what a gesture does on the screen to the stored grid."""

import math
from collections.abc import Callable

from tagseg.arrays import Flags
from tagseg.tiles import Box as Rect
from tagseg_app.current.review import Review
from tagseg_app.current.subject import Plane
from tagseg_app.current.viewpoint import centre


class Placement:
    """It keeps to the slice, and the boxes, that the gesture began with."""

    def __init__(self, review: Review, plane: Plane, redraw: Callable[[Rect], None]) -> None:
        self._review, self._plane, self._redraw = review, plane, redraw
        self._at, self._boxes = review.viewpoint.at, review.outliner.boxes

    def refresh(self, rect: Rect) -> None:
        self._review.labels.strokes.soil(self._plane.box(rect, self._plane.slab(self._at)))
        self._redraw(rect)

    def paint(self, origin: tuple[int, int], where: Flags, value: int) -> None:
        self._review.painted_in = self._plane
        self._review.paint(*self._plane.lift(origin, where, self._at), value)

    def place_box(self, key: int | None, rect: Rect, final: bool) -> None:
        plane, boxes = self._plane, list(self._boxes)
        outliner, viewpoint = self._review.outliner, self._review.viewpoint
        if key is None:
            boxes.append(plane.box(rect, self._likely_depth(rect)))
        else:
            boxes[key] = plane.box(rect, boxes[key][plane.normal or 0])
        (outliner.set_boxes if final else outliner.preview)(boxes)
        # The other two views must cut the box, or it could not be edited there.
        if plane.normal is not None and (key is None or final):
            row, column = centre(rect)
            viewpoint.go_to(plane.voxel(row, column, viewpoint.at))

    def _likely_depth(self, rect: Rect) -> slice:
        """A tumor is about as deep as it is wide."""
        plane, normal = self._plane, self._plane.normal
        if normal is None:
            return plane.slab(self._at)
        sides = zip(rect, plane.axes, strict=True)
        girth = sum((span.stop - span.start) * plane.spacing[axis] for span, axis in sides)
        middle, half = self._at[normal], math.ceil(girth / 4 / plane.spacing[normal] - 0.5)
        return slice(max(middle - half, 0), min(middle + half + 1, plane.shape[normal]))
