"""The lasso, drawn in one drag, and the polygon, a click for each corner."""

from tagseg.correction import polygon as inside
from tagseg_app.tools.gesture import Point, Surface
from tagseg_app.tools.preview import Preview


class Lasso:
    def __init__(self, surface: Surface, start: Point) -> None:
        self._surface, self._corners, self._preview = surface, [start], Preview(surface)

    def extend(self, point: Point) -> None:
        self._corners.append(point)
        self._preview.show_outline(self._corners)

    def finish(self) -> None:
        self._preview.remove()
        shape, corners = self._surface.strokes.shape, self._corners
        self._surface.paint(lambda: inside(shape, corners))


class Polygon(Lasso):
    """A double click closes it, as does a click on its first corner. A right click takes a corner back."""

    def __init__(self, surface: Surface, start: Point) -> None:
        super().__init__(surface, start)
        self.is_open = True
        self.extend(start)

    def extend(self, point: Point) -> None:
        self._preview.show_outline([*self._corners, point], self._corners)

    def click(self, point: Point) -> None:
        gaps = zip(point, self._corners[0], self._surface.reach, strict=True)
        if len(self._corners) > 2 and all(abs(here - first) <= reach for here, first, reach in gaps):
            self.finish()
        else:
            self._corners.append(point)
            self.extend(point)

    def double_click(self) -> None:
        if len(self._corners) > 2:
            self.finish()

    def right_click(self) -> None:
        last = self._corners.pop()
        if self._corners:
            self.extend(last)
        else:
            self.cancel()

    def finish(self) -> None:
        if self.is_open:
            self.is_open = False
            super().finish()

    def cancel(self) -> None:
        self.is_open = False
        self._preview.remove()
