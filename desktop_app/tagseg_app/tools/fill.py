"""One click: relabel takes a region of the mask, and fill takes whatever the strokes enclose."""

from tagseg.arrays import UNLABELLED
from tagseg.correction import Selection, overlaid, region_at
from tagseg_app.tools.gesture import Point, Surface


def relabel(surface: Surface, point: Point) -> None:
    def select() -> Selection:
        seen = overlaid(surface.strokes, surface.mask)
        region = region_at(seen, point)
        # Until there is a mask, the bare picture is no region.
        return Selection(region.origin, region.where & (seen[region.box] != UNLABELLED))

    surface.paint(select)


def fill(surface: Surface, point: Point) -> None:
    surface.paint(lambda: region_at(surface.strokes, point))
