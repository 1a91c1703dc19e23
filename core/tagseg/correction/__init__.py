"""What one gesture selects in a picture or its mask."""

from tagseg.correction.brushes import stroke, within_edges
from tagseg.correction.features import patch_features
from tagseg.correction.polygons import polygon
from tagseg.correction.regions import holes, region_at, specks
from tagseg.correction.selection import Selection, overlaid
from tagseg.correction.wand import Growth, grow

__all__ = [
    "Growth",
    "Selection",
    "grow",
    "holes",
    "overlaid",
    "patch_features",
    "polygon",
    "region_at",
    "specks",
    "stroke",
    "within_edges",
]
