"""One plane of the image under review, on a canvas."""

import math

import numpy as np

from tagseg.arrays import Floats, Labels
from tagseg.errors import TagSegError
from tagseg.images import Draft
from tagseg.tiles import Box as Rect
from tagseg_app.canvas.closeup import Closeup
from tagseg_app.canvas.colors import by_class, by_heat
from tagseg_app.canvas.mouse import Canvas
from tagseg_app.canvas.raster import strided
from tagseg_app.current.readout import describe
from tagseg_app.current.review import Review
from tagseg_app.current.subject import Plane, Voxel
from tagseg_app.tools import BOX, REGION, TAG
from tagseg_app.tools.gesture import Gesture, Point, Surface
from tagseg_app.tools.placement import Placement
from tagseg_app.tools.toolbox import Toolbox

_STROKE_OPACITY = 0.85
_TOSS_UP = 0.625  # the doubt that is drawn brightest
_TONE_DRAG = 300  # screen pixels, from plain to the end of a slider
_REACH = 7  # screen pixels from a box's edge


class Pane(Canvas):
    def __init__(self, number: int, review: Review, toolbox: Toolbox) -> None:
        super().__init__()
        self._number, self._review, self._toolbox = number, review, toolbox
        self._viewpoint, self._outliner = review.viewpoint, review.outliner
        self._look, self._tool = review.look, toolbox.tool
        self._slab: slice | None = None
        self._mask_colors = self._stroke_colors = by_class((), 0)
        self._closeup = Closeup(self.closeup, review.jobs, review.refused.emit) if number == 0 else None
        self.placed.connect(self._look_closer)
        review.leaving.connect(self.finish_gesture)
        review.picture_changed.connect(self._open)
        review.loader.drafted.connect(self._show_draft)
        for signal in (review.overlay_changed, review.visibility_changed, self._look.tinted):
            signal.connect(self._recolor)
        self._look.toned.connect(self._show_pixels)
        self._outliner.boxes_changed.connect(self._show_marks)
        self._viewpoint.moved.connect(self._follow)
        self._viewpoint.windowed.connect(self._show_pixels)
        toolbox.changed.connect(self._show_tool)
        self.scrolled.connect(self.step)
        self.pointed.connect(self._point)
        self.clicked.connect(self._pick)
        self.hovered.connect(self._show_readout)
        self.right_dragged.connect(self._nudge)
        self._show_tool()

    @property
    def plane(self) -> Plane | None:
        planes = self._review.subject.planes if self._review.subject else ()
        return planes[self._number] if self._number < len(planes) else None

    def step(self, by: int) -> None:
        if self.plane:
            self._viewpoint.step(self.plane, by)

    def show_spots(self, spots: Floats) -> None:
        self.marks.spots = spots.tolist()
        self._show_marks()

    def _open(self) -> None:
        plane = self.plane
        self.has_slices = bool(plane and plane.normal is not None)
        self._show_pixels()
        self._show_tool()

    def _show_draft(self, draft: Draft) -> None:
        if self._number == 0:
            self.frame(draft.shape)
            self.picture.display([draft.rgb], draft.shape, self._look.of_rgb)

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
        if self._closeup:
            self._closeup.display(subject.source if subject else None, self._look.of_rgb)
        if not (subject and plane):
            self.picture.display((), (), np.asarray)
            return
        self._slab, look, grey = plane.slab(at), self._look, self._viewpoint.grey
        if subject.scan:
            levels = strided(plane.cut(subject.scan.voxels, at))
            self.picture.display(levels, levels[0].shape, lambda values: look.toned_levels(grey(values)))
        else:
            levels, shade = look.of_photo(subject)
            self.picture.display(levels, subject.shape, shade)
        self.step_size = subject.step
        self.frame(levels[0].shape, plane.pixel)
        self._look_closer()

    def _look_closer(self) -> None:
        if self._closeup and (subject := self._review.subject) and subject.source and not self.seen.isEmpty():
            seen = self.seen
            self._review.sweeper.focus = seen.center().y() * subject.step, seen.center().x() * subject.step
            self._closeup.follow(seen, self.devicePixelRatioF() * self.width() / seen.width())

    def _recolor(self) -> None:
        review, opacity = self._review, self._look.opacity
        if self.plane:
            classes = [each for each in self._outliner.classes if each.id not in review.hidden]
            fill = 0 if review.view == "outline" else opacity
            self._mask_colors = by_class((each for each in classes if each.id), fill)
            # On a scan, strokes may cover the whole tumor, so they let it show through as the mask does.
            is_scan = review.subject and review.subject.scan
            self._stroke_colors = by_class(classes, fill / 2 + 0.1 if is_scan else _STROKE_OPACITY)
            self.heat.setOpacity(math.sqrt(opacity))  # a map needs more body than a tint
        self._show_labels()
        self._show_marks()

    def _show_labels(self) -> None:
        review, plane = self._review, self.plane
        self.marks.legend, shares = self._heat_map()
        if plane and shares is not None:
            shape = tuple(plane.shape[axis] for axis in plane.axes)
            self.heat.display(strided(plane.view.shown(shares)), shape, by_heat)
        else:
            self.heat.display((), (), by_heat)
        mask, strokes = review.real_labels
        self.overlay.display(
            self._cut(review.mask) if shares is None else None, self._mask_colors, mask, self.step_size
        )
        strokes = None if self._gesture else strokes  # a gesture's preview is drawn in the array alone
        self.strokes.display(self._cut(review.strokes), self._stroke_colors, strokes, self.step_size)
        self._show_readout()

    def _heat_map(self) -> tuple[str, Floats | None]:
        """What is drawn in the mask's place, if anything, and its legend."""
        review, maps = self._review, self._review.maps
        if self._number == 0 and review.response is not None:
            return "Bright: a strong response", review.response
        if self._number or not maps or review.view not in ("heat", "confidence"):
            return review.sweeper.note, None
        if review.accepted is not None:
            return "Accepted, so the mask is shown", None
        if review.view == "confidence":
            return "Bright: unsure", (1 - maps.confidence) / _TOSS_UP
        names = {each.id: each.name for each in self._outliner.classes}
        chosen = self._look.heat_class if self._look.heat_class in names else self._toolbox.class_id
        return f"Bright: likely {names[chosen]}", maps.chance_of(chosen)

    def _show_readout(self) -> None:
        inside = self.hover and self.bounds.contains(self.hover[1] + 0.5, self.hover[0] + 0.5)
        voxel = self._voxel(*self.hover) if self.hover and inside else None
        self.marks.show_readout(describe(self._review, voxel) if voxel else "")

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
        marks.grid, marks.shape = self._patch_edges(), (self.bounds.height(), self.bounds.width())
        marks.update()

    def _patch_edges(self) -> tuple[list[float], list[float]] | None:
        review, plane = self._review, self.plane
        is_shown = self._number == 0 and review.view == "patches" and review.accepted is None
        if not (is_shown and plane and review.prediction):
            return None
        down, across = plane.view.shown(review.prediction.scores.novelty).shape
        rows, columns = self.bounds.height(), self.bounds.width()
        return np.linspace(0, rows, down + 1).tolist(), np.linspace(0, columns, across + 1).tolist()

    def _show_tool(self) -> None:
        tool = self._toolbox.tool
        if tool is not self._tool:
            self._tool = tool
            self.cancel_lasting_gesture()
        self.marks.handles = tool is BOX
        self.use_tool(None if tool is TAG else self._begin_gesture, self._toolbox.size if tool.sized else 0)
        self._show_marks()

    def _voxel(self, row: int, column: int) -> Voxel | None:
        return self.plane.voxel(row, column, self._viewpoint.at) if self.plane else None

    def _point(self, row: int, column: int) -> None:
        if voxel := self._voxel(row, column):
            self._viewpoint.go_to(voxel)

    def _pick(self, row: int, column: int) -> None:
        if self._number == 0 and self.plane and (voxel := self._voxel(row, column)):
            self._review.picked.emit(*self.plane.in_slice(voxel))

    def _nudge(self, across: float, down: float) -> None:
        """On a photo as on a scan, right flattens the contrast and down darkens."""
        look, subject = self._look, self._review.subject
        if subject and subject.scan:
            self._viewpoint.nudge_window(across, down)
        else:
            look.set_tone(look.brightness - down / _TONE_DRAG, look.contrast - across / _TONE_DRAG)

    def _begin_gesture(self, start: Point) -> Gesture | None:
        self._review.labels.catch_up()  # or a stroke that follows hard on a long one would be lost
        review, toolbox, plane, at = self._review, self._toolbox, self.plane, self._viewpoint.at
        subject = review.subject
        if not (subject and plane and toolbox.tool.begin and (review.is_editable or toolbox.tool is REGION)):
            return None
        if subject.source and toolbox.tool is BOX:
            review.refused.emit(
                TagSegError("This picture is too large for the tumor model. Paint on it instead.")
            )
            return None
        strokes = plane.cut(review.labels.scratch(), at)
        self.strokes.display(strokes, self._stroke_colors)
        features = review.features if self._number == 0 else None
        pixel = self.to_screen(1, 1) - self.to_screen(0, 0)
        placement = Placement(review, plane, self.strokes.refresh)
        surface = Surface(
            strokes,
            placement.refresh,
            placement.paint,
            toolbox.class_id,
            toolbox.size,
            plane.pixel,
            self._rects(),
            (_REACH / pixel.y(), _REACH / pixel.x()),
            placement.place_box,
            self._viewpoint.grey(plane.cut(subject.scan.voxels, at)) if subject.scan else subject.rgb,
            self._cut(review.mask),
            lambda: plane.view.shown(features()) if features else None,
            self.previews,
            toolbox.locked,
            toolbox.run,
            toolbox.search,
        )
        return toolbox.tool.begin(surface, start)
