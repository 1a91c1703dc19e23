"""What a tool is given, and what it gives back."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Protocol, runtime_checkable

import numpy as np
from numpy.typing import NDArray
from PySide6.QtWidgets import QGraphicsItem

from tagseg.arrays import Flags, Floats, Labels, Rgb
from tagseg.correction import Selection
from tagseg.tiles import Box

Point = tuple[float, float]
"""(row, column), where the first pixel spans 0 to 1."""


@dataclass(frozen=True)
class Surface:
    """The image that a gesture began on. Every array is the plane as it lies on screen."""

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
    picture: NDArray[np.uint8] | None = None
    """As shown, in colour or grey."""
    mask: Labels | None = None
    """What lies under the strokes: `Review.mask`."""
    features: Callable[[], Floats | None] = lambda: None
    """Called on a worker. `tagseg.correction.patch_features` of the picture or slice, turned as the plane
    is; None if there is no bank that can encode, or if the bank does not predict this plane."""
    layer: QGraphicsItem | None = None
    """A parent for previews, above the strokes, in the picture's coordinates and at full opacity."""
    locked: frozenset[int] = frozenset()
    """`Toolbox.locked`: the classes that must not be painted over."""
    run: Callable[[Callable[[], Any], Callable[[Any], None]], None] = lambda work, then: then(work())
    """`Toolbox.run`: (work for a worker, what to do with its result on the GUI thread)."""
    search: Callable[[Rgb], None] = lambda crop: None
    """`Toolbox.search`."""

    def allowed(self, selection: Selection) -> Selection:
        return selection.sparing(self.locked, self.strokes, self.mask)

    def paint(self, select: Callable[[], Selection]) -> None:
        """Give the class to what `select` returns on a worker, as one undo step."""

        def commit(selection: Selection) -> None:
            if selection:
                self.commit(selection.origin, selection.where, self.class_id)

        self.run(lambda: self.allowed(select()), commit)


class Gesture(Protocol):
    """From a press of the mouse to its release."""

    def extend(self, point: Point) -> None: ...

    def finish(self) -> None: ...


@runtime_checkable
class Lasting(Gesture, Protocol):
    """A gesture of several clicks. The canvas keeps it after a release, for as long as it `is_open`.

    Meanwhile every move goes to `extend`, whether a button is down or not. Leaving the image or the slice
    calls `finish`, and taking another tool calls `cancel`.
    """

    @property
    def is_open(self) -> bool: ...

    def click(self, point: Point) -> None:
        """A further press of the left button."""

    def double_click(self) -> None: ...

    def right_click(self) -> None: ...

    def cancel(self) -> None: ...
