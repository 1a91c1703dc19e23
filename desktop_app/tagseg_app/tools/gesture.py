"""What a tool is given, and what it gives back."""

from collections.abc import Callable
from dataclasses import dataclass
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
    """The brush's diameter, in picture pixels."""


class Gesture(Protocol):
    """From a press of the mouse to its release."""

    def extend(self, point: Point) -> None: ...

    def finish(self) -> None: ...
