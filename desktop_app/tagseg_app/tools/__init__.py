"""What the mouse can do on the canvas. A new tool is one file here and one row in `TOOLS`."""

from collections.abc import Callable
from dataclasses import dataclass

from tagseg_app.tools.box import box
from tagseg_app.tools.brush import brush, eraser
from tagseg_app.tools.gesture import Gesture, Point, Surface


@dataclass(frozen=True)
class Tool:
    id: str
    title: str
    keys: tuple[str, ...]
    icon: str
    begin: Callable[[Surface, Point], Gesture] | None
    sized: bool = False
    """Whether it paints, at the brush's size."""


TAG = Tool("tag", "Tag", ("T", "Esc"), "tag-outline", None)
"""No tool in hand: number keys tag images, and dragging pans."""

BOX = Tool("box", "Box", ("R",), "vector-square", box)

TOOLS = (
    TAG,
    BOX,
    Tool("brush", "Brush", ("B",), "brush", brush, sized=True),
    Tool("eraser", "Eraser", ("E",), "eraser", eraser, sized=True),
)
