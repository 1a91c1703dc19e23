"""labelme's JSON, a file to an image. Its shapes are drawn with Pillow, as labelme draws them."""

import base64
import io
import math
from functools import partial
from typing import Any

import numpy as np
from PIL import Image

from tagseg.formats.readers import raster
from tagseg.formats.readers.drawing import Drawing, Patch, Shape, Size, class_name, stated_size

_LINE_WIDTH, _POINT_RADIUS = 10, 5
_OUR_FLAG = "accepted"
_STROKES = ("line", "linestrip", "point", "points")


def recognises(document: Any) -> bool:
    return isinstance(document, dict) and {"shapes", "imagePath"} <= document.keys()


def drawings(document: dict[str, Any]) -> list[Drawing]:
    shapes = [Shape(_name(each["label"]), partial(_patch, each)) for each in document["shapes"]]
    # Beside shapes, flags are remarks such as "blurred"; alone, they classify the image.
    flags = {} if shapes else document.get("flags") or {}
    flagged = (_name(flag) for flag, is_set in flags.items() if is_set and flag != _OUR_FLAG)
    drawing = Drawing(
        str(document["imagePath"] or ""),
        stated_size(document.get("imageHeight"), document.get("imageWidth")),
        shapes,
        whole=any(each.get("shape_type") not in _STROKES for each in document["shapes"]),
        tags=tuple(filter(None, flagged)),
    )
    return [drawing]


def _name(label: object) -> str | None:
    name = class_name(label)
    return None if name.lower() in ("_ignore_", "__ignore__") else name


def _patch(shape: dict[str, Any], size: Size) -> Patch:
    points = raster.checked(shape["points"], size)
    match shape.get("shape_type") or "polygon", points.tolist():
        case "polygon" | "oriented_rectangle" | "rotation", [_, _, *_]:
            return raster.penned(size, lambda pen: pen.polygon(points.ravel().tolist(), fill=1, outline=1))
        case "rectangle", [_, _, *_]:
            corners = [*points.min(axis=0).tolist(), *points.max(axis=0).tolist()]
            return raster.penned(size, lambda pen: pen.rectangle(corners, fill=1, outline=1))
        case "circle", [centre, rim]:
            return raster.penned(size, lambda pen: pen.circle(centre, math.dist(centre, rim), 1, outline=1))
        case "line" | "linestrip", _:
            return raster.line(points, size, width=_LINE_WIDTH)
        case "point" | "points", _:
            return raster.dots(points, size, radius=_POINT_RADIUS)
        case "mask", [[left, top], _]:
            return _bitmap(shape["mask"], int(top), int(left), size)
        case kind, _:
            raise ValueError(f"labelme has no shape that is a {kind} of {len(points)} points")


def _bitmap(encoded: str, top: int, left: int, size: Size) -> Patch:
    try:
        with Image.open(io.BytesIO(base64.b64decode(encoded)), formats=("PNG",)) as image:
            if image.height > 2 * size[0] or image.width > 2 * size[1]:
                raise ValueError("a mask is far larger than its image")
            return Patch(
                top, left, np.asarray(image.convert("L") if len(image.getbands()) > 1 else image) > 0
            )
    except (OSError, SyntaxError) as error:  # Pillow's words for a damaged PNG
        raise ValueError("a mask is not a sound PNG") from error
