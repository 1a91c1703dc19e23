"""What the mouse can do on the canvas. A new tool is one file here and one row in `TOOLS`."""

from collections.abc import Callable
from dataclasses import dataclass

from tagseg_app.tools.box import box
from tagseg_app.tools.brush import brush, eraser, smart_brush
from tagseg_app.tools.fill import fill, relabel
from tagseg_app.tools.gesture import Gesture, Point, Surface
from tagseg_app.tools.outline import Lasso, Polygon
from tagseg_app.tools.region import Region
from tagseg_app.tools.wand import wand


@dataclass(frozen=True)
class Tool:
    id: str
    title: str
    keys: tuple[str, ...]
    icon: str
    begin: Callable[[Surface, Point], Gesture | None] | None
    """It returns None if the press is all there is to it."""
    tip: str
    sized: bool = False
    """Whether it works at the brush's size."""
    traces: bool = False
    """Whether it needs every point of the mouse's path, and is quick enough to take them."""

    @property
    def paints(self) -> bool:
        return self not in (TAG, BOX, REGION)


TAG = Tool("tag", "Tag", ("T", "Esc"), "tag-outline", None, "Number keys tag images, and dragging pans.")
BOX = Tool("box", "Box", ("R",), "vector-square", box, "Drag a box round a tumor.")
REGION = Tool(
    "region",
    "Find a region",
    ("Shift+R",),
    "image-search-outline",
    Region,
    "Drag round a thing, to order the thumbnails by their likeness to it.",
)

# fmt: off
TOOLS = (
    TAG,
    REGION,
    BOX,
    Tool("relabel", "Relabel", ("Q",), "cursor-default-click-outline", relabel,
         "Click a region of the mask to give it the chosen class."),
    Tool("wand", "Wand", ("W",), "auto-fix", wand,
         "Press on a thing. Drag right to take more of what is like it, or left to take less."),
    Tool("brush", "Brush", ("B",), "brush", brush, "Paint with the chosen class.", sized=True, traces=True),
    Tool("smart_brush", "Smart brush", ("Shift+B",), "brush-variant", smart_brush,
         "Paints only what looks like the middle of the brush, so it stays within edges.", sized=True),
    Tool("fill", "Fill", ("F",), "format-color-fill", fill,
         "Click inside an outline that you painted, or on a stroke."),
    Tool("polygon", "Polygon", ("P",), "vector-polygon", Polygon,
         "Click each corner, and double-click the last. A right click takes one back."),
    Tool("lasso", "Lasso", ("L",), "lasso", Lasso, "Drag round an area.", traces=True),
    Tool("eraser", "Eraser", ("E",), "eraser", eraser, "Remove strokes.", sized=True, traces=True),
)
# fmt: on
