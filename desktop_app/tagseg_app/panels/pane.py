"""One plane of the image under review, on a canvas. It takes gestures from the screen to the stored grid."""

import math
from functools import partial

import numpy as np
from numpy.typing import NDArray

from tagseg.arrays import UNLABELLED, Flags, Labels
from tagseg.project.tiles import Box as Rect
from tagseg.tumor.scan import Box
from tagseg_app.canvas.colors import by_class, by_doubt
from tagseg_app.canvas.view import Canvas
from tagseg_app.review import Review
from tagseg_app.subject import Plane, Voxel
from tagseg_app.tools import BOX, TAG
from tagseg_app.tools.gesture import Gesture, Point, Surface
from tagseg_app.tools.toolbox import Toolbox
from tagseg_app.viewpoint import centre

_REACH = 7  # screen pixels from a box's edge


class Pane(Canvas):
    def __init__(self, number: int, review: Review, toolbox: Toolbox) -> None:
        super().__init__()
        self._number, self._review, self._toolbox = number, review, toolbox
        self._viewpoint, self._outliner = review.viewpoint, review.outliner
        self._slab: slice | None = None
        self._mask_colors = self._stroke_colors = by_class(())
        review.leaving.connect(self.finish_gesture)
        review.picture_changed.connect(self._open)
        review.overlay_changed.connect(self._recolor)
        self._outliner.boxes_changed.connect(self._show_marks)
        self._viewpoint.moved.connect(self._follow)
        self._viewpoint.windowed.connect(self._show_pixels)
        toolbox.changed.connect(self._show_tool)
        self.scrolled.connect(self.step)
        self.pointed.connect(self._point)
        self.right_dragged.connect(self._viewpoint.nudge_window)
        self._show_tool()

    @property
    def plane(self) -> Plane | None:
        planes = self._review.subject.planes if self._review.subject else ()
        return planes[self._number] if self._number < len(planes) else None

    def step(self, by: int) -> None:
        if self.plane:
            self._viewpoint.step(self.plane, by)

    def _open(self) -> None:
        plane = self.plane
        self.has_slices = bool(plane and plane.normal is not None)
        self._show_pixels()
        self._show_tool()

    def _follow(self) -> None:
        if self.plane and self.plane.slab(self._viewpoint.at) != self._slab:
            self.finish_gesture()
            self._show_pixels()
            self._show_labels()
        self._show_marks()

    def _cut(self, labels: Labels | None) -> Labels | None:
        return None if labels is None or not self.plane else self.plane.cut(labels, self._viewpoint.at)

    def _show_pixels(self) -> None:
        subject, plane, at = self._review.subject, self.plane, self._viewpoint.at
        if not (subject and plane):
            self.show_picture(None)
            return
        self._slab = plane.slab(at)
        pixels: NDArray[np.uint8] | None = subject.rgb
        if subject.scan:
            pixels = self._viewpoint.grey(plane.cut(subject.scan.voxels, at))
        self.show_picture(pixels, plane.pixel)

    def _recolor(self) -> None:
        classes = self._outliner.classes
        self._mask_colors, self._stroke_colors = by_class(classes[1:]), by_class(classes)
        self._show_labels()
        self._show_marks()

    def _show_labels(self) -> None:
        review, plane = self._review, self.plane
        prediction = review.prediction if self._number == 0 and review.accepted is None else None
        if plane and prediction and review.view == "confidence":
            self.overlay.display(plane.view.shown(prediction.confidence), by_doubt)
        else:
            self.overlay.display(self._cut(review.mask), self._mask_colors)
        self.strokes.display(self._cut(review.strokes), self._stroke_colors)

    def _rects(self) -> dict[int, Rect]:
        """The boxes that this slice cuts, by their place among all."""
        plane, at = self.plane, self._viewpoint.at
        boxes = enumerate(self._outliner.boxes)
        return {key: plane.rect(box) for key, box in boxes if plane.crosses(box, at)} if plane else {}

    def _show_marks(self) -> None:
        plane, at, marks = self.plane, self._viewpoint.at, self.marks
        marks.boxes = list(self._rects().values()) if self._outliner.in_charge or marks.handles else []
        marks.title, marks.letters, marks.crosshair = "", (), None
        if plane and plane.normal is not None:
            marks.title = f"{plane.view.name} {at[plane.normal] + 1}/{plane.shape[plane.normal]}"
            rows, columns = plane.rect(tuple(slice(index, index + 1) for index in at))
            marks.letters, marks.crosshair = plane.view.marks, (rows.start + 0.5, columns.start + 0.5)
        marks.update()

    def _show_tool(self) -> None:
        tool = self._toolbox.tool
        self.marks.handles = tool is BOX
        self.use_tool(None if tool is TAG else self._begin_gesture, self._toolbox.size if tool.sized else 0)
        self._show_marks()

    def _point(self, row: int, column: int) -> None:
        if plane := self.plane:
            rect = (slice(row, row + 1), slice(column, column + 1))
            self._viewpoint.go_to(centre(plane.box(rect, plane.slab(self._viewpoint.at))))

    def _begin_gesture(self, start: Point) -> Gesture | None:
        review, toolbox, plane, at = self._review, self._toolbox, self.plane, self._viewpoint.at
        if plane is None or toolbox.tool.begin is None:
            return None
        if review.strokes is None:
            review.strokes = np.full(plane.shape, UNLABELLED, np.uint16)
            self._show_labels()
        pixel = self.to_screen(1, 1) - self.to_screen(0, 0)
        surface = Surface(
            plane.cut(review.strokes, at),
            self.strokes.refresh,
            partial(self._paint, plane, at),
            toolbox.class_id,
            toolbox.size,
            plane.pixel,
            self._rects(),
            (_REACH / pixel.y(), _REACH / pixel.x()),
            partial(self._place_box, plane, at, self._outliner.boxes),
        )
        return toolbox.tool.begin(surface, start)

    def _paint(self, plane: Plane, at: Voxel, origin: tuple[int, int], where: Flags, value: int) -> None:
        self._review.painted_in = plane
        self._review.paint(*plane.lift(origin, where, at), value)

    def _place_box(
        self, plane: Plane, at: Voxel, before: tuple[Box, ...], key: int | None, rect: Rect, final: bool
    ) -> None:
        boxes = list(before)
        if key is None:
            boxes.append(plane.box(rect, _likely_depth(plane, at, rect)))
        else:
            boxes[key] = plane.box(rect, before[key][plane.normal or 0])
        (self._outliner.set_boxes if final else self._outliner.preview)(boxes)
        # The other two views must cut the box, or it could not be edited there.
        rows, columns = centre(rect)
        if self.has_slices and (key is None or final):
            self._point(rows, columns)


def _likely_depth(plane: Plane, at: Voxel, rect: Rect) -> slice:
    """A tumor is about as deep as it is wide."""
    if plane.normal is None:
        return plane.slab(at)
    sides = [
        (span.stop - span.start) * plane.spacing[axis] for span, axis in zip(rect, plane.axes, strict=True)
    ]
    half = math.ceil(sum(sides) / 4 / plane.spacing[plane.normal] - 0.5)
    return slice(max(at[plane.normal] - half, 0), min(at[plane.normal] + half + 1, plane.shape[plane.normal]))
