"""QuPath's GeoJSON: polygons with holes, along the pixels' edges."""

from typing import BinaryIO

from tagseg.formats.writers.format import Format, Result, Writer, as_json, rgb_of
from tagseg.formats.writers.objects import objects_of


def _write(file: BinaryIO, result: Result) -> None:
    features = [
        {
            "type": "Feature",
            "geometry": {"type": "Polygon", "coordinates": [ring.tolist() for ring in found.rings()]},
            "properties": {
                "objectType": "annotation",
                "classification": {"name": found.label.name, "color": rgb_of(found.label)},
                "metadata": {"mask": result.origin},
            },
        }
        # A polygon whose parts meet only at a corner is invalid.
        for found in objects_of(result, corners_connect=False)
    ]
    file.write(as_json({"type": "FeatureCollection", "features": features}))


QUPATH = Format("QuPath GeoJSON", {"picture": Writer(".geojson", _write)})
