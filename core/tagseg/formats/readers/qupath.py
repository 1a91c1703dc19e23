"""QuPath's GeoJSON, a file to an image, in the pixels of that image at full size."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from tagseg.formats.readers import raster
from tagseg.formats.readers.drawing import Drawing, Patch, Shape, Size, class_name

_OVERHANG = 0.05
"""The file states no size, so points outside the image are the only sign that it is a smaller copy."""
_NAMELESS = "Objects with neither a class nor a name are left out."
_IGNORED = "ignore*"


def recognises(document: Any) -> bool:
    first = document[0] if isinstance(document, list) and document else document
    return isinstance(first, dict) and first.get("type") in ("FeatureCollection", "Feature")


def drawings(document: Any) -> list[Drawing]:
    features = document if isinstance(document, list) else document.get("features", [document])
    shapes, notes = [], set()
    for feature in sorted(features, key=_is_detection):
        if (name := _name(feature.get("properties") or {})) is None:
            notes.add(_NAMELESS)
        elif geometry := feature["geometry"]:
            if any((geometry.get("plane") or {}).get(axis) for axis in "zt"):
                raise ValueError(
                    "it annotates several planes of a stack, and TagSeg reads those of a picture"
                )
            shapes += [Shape(None if name.lower() == _IGNORED else name, part) for part in _parts(geometry)]
    return [Drawing("", None, shapes, whole=all(map(_is_ours, features)), notes=tuple(notes))]


def _is_ours(feature: dict[str, Any]) -> bool:
    """People outline a few regions in QuPath, but TagSeg exports whole masks."""
    return "mask" in ((feature.get("properties") or {}).get("metadata") or {})


def _is_detection(feature: dict[str, Any]) -> bool:
    """Cells and tiles lie on top of the annotations that hold them."""
    return (feature.get("properties") or {}).get("objectType") not in (None, "annotation")


def _name(properties: dict[str, Any]) -> str | None:
    match properties.get("classification"):
        case {"name": name} | str(name):
            return class_name(name)
        case {"names": names}:
            return class_name(": ".join(names))
    return class_name(properties["name"]) if properties.get("name") else None


def _parts(geometry: dict[str, Any]) -> Iterator[Callable[[Size], Patch]]:
    kind = geometry["type"]
    if kind == "GeometryCollection":
        for each in geometry["geometries"]:
            yield from _parts(each)
    elif draw := {"Polygon": _area, "LineString": _line, "Point": _dot}.get(kind.removeprefix("Multi")):
        several = geometry["coordinates"] if kind.startswith("Multi") else [geometry["coordinates"]]
        yield from (partial(draw, coordinates) for coordinates in several if coordinates)
    else:
        raise ValueError(f"GeoJSON has no geometry called {kind}")


def _points(positions: list[list[float]], size: Size) -> raster.Points:
    return raster.checked([(x, y) for x, y, *_ in positions], size, overhang=_OVERHANG)


def _area(rings: list[Any], size: Size) -> Patch:
    area = raster.polygon(_points(rings[0], size), size)
    for ring in rings[1:]:
        raster.polygon(_points(ring, size), size).paint(area.inside, False, top=area.top, left=area.left)
    return area


def _line(positions: list[Any], size: Size) -> Patch:
    return raster.line(_points(positions, size), size)


def _dot(position: list[float], size: Size) -> Patch:
    return raster.dots(_points([position], size), size)
