"""The XML of "CVAT for images"."""

import math
from functools import partial
from typing import Any
from xml.etree.ElementTree import Element

import numpy as np

from tagseg.formats.readers import raster
from tagseg.formats.readers.drawing import Drawing, Patch, Shape, Size, class_name, stated_size

_AREAS, _STROKES = ("polygon", "box", "ellipse", "mask"), ("polyline", "points")
_ELLIPSE_POINTS = 720


def recognises(document: Any) -> bool:
    return isinstance(document, Element) and document.tag == "annotations"


def drawings(document: Element) -> list[Drawing]:
    if document.find("track") is not None:
        raise ValueError('it holds the tracks of a video, and TagSeg reads "CVAT for images"')
    return [_drawing(image) for image in document.findall("image")]


def _drawing(image: Element) -> Drawing:
    drawn = [each for each in image if each.tag in _AREAS + _STROKES]
    drawn.sort(key=lambda each: int(each.get("z_order", 0)))
    others = sorted({each.tag for each in image} - {*_AREAS, *_STROKES, "tag"})
    return Drawing(
        image.attrib["name"],
        stated_size(image.get("height"), image.get("width")),
        [Shape(class_name(each.attrib["label"]), partial(_patch, each)) for each in drawn],
        whole=any(each.tag in _AREAS for each in drawn),
        tags=tuple(class_name(each.attrib["label"]) for each in image.findall("tag")),
        notes=tuple(f"Shapes of the kind “{kind}” are left out." for kind in others),
    )


def _patch(shape: Element, size: Size) -> Patch:
    def numbers(*names: str) -> list[float]:
        return [float(shape.attrib[name]) for name in names]

    if shape.tag == "mask":
        top, left, height, width = map(int, numbers("top", "left", "height", "width"))
        raster.checked(raster.box(left, top, left + width, top + height), size, overhang=0.5)
        runs = [int(length) for length in shape.attrib["rle"].split(",")]
        return Patch(top, left, raster.row_runs(runs, (height, width)))
    if shape.tag == "box":
        return _turned(raster.box(*numbers("xtl", "ytl", "xbr", "ybr")), shape, size)
    if shape.tag == "ellipse":
        angles = np.linspace(0, math.tau, _ELLIPSE_POINTS, endpoint=False)
        centre, radii = raster.checked(numbers("cx", "cy", "rx", "ry"), size)
        return _turned(centre + radii * np.column_stack([np.cos(angles), np.sin(angles)]), shape, size)
    points = [
        (float(x), float(y)) for x, y in (each.split(",") for each in shape.attrib["points"].split(";"))
    ]
    if shape.tag == "polygon":
        return raster.polygon(points, size)
    return raster.line(points, size) if shape.tag == "polyline" else raster.dots(points, size)


def _turned(outline: raster.Points, shape: Element, size: Size) -> Patch:
    """Clockwise about its centre."""
    if angle := math.radians(float(shape.get("rotation", 0))):
        cos, sin, centre = math.cos(angle), math.sin(angle), raster.checked(outline, size).mean(axis=0)
        outline = (outline - centre) @ np.array([[cos, sin], [-sin, cos]]) + centre
    return raster.polygon(outline, size)
