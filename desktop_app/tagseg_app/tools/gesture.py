"""What a tool is given, and what it gives back."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Protocol

from tagseg.arrays import Flags, Labels
from tagseg.project.tiles import Box

Point = tuple[float, float]
"""(row, column), where the first pixel spans 0 to 1."""


@dataclass(frozen=True)
class Surface:
    """The image that a gesture began on."""

    strokes: Labels
    """On screen. A tool previews by writing here, and calling `refresh`."""
    refresh: Callable[[Box], None]
    commit: Callable[[tuple[int, int], Flags, int], None]
    """(origin, where, value), as one undo step."""
    class_id: int
    size: float
    """The brush's diameter, in the units of `pixel`."""
    pixel: tuple[float, float] = (1, 1)
    """Its height and width."""
    boxes: Mapping[int, Box] = field(default_factory=dict)
    reach: Point = (0, 0)
    """How near to an edge, in rows and in columns, takes hold of it."""
    place_box: Callable[[int | None, Box, bool], None] = lambda key, box, final: None
    """(key in `boxes` or None for a new one, where it is now, whether the drag is over)."""


class Gesture(Protocol):
    """From a press of the mouse to its release."""

    def extend(self, point: Point) -> None: ...

    def finish(self) -> None: ...
