"""From scans, boxes and labels to a tumor model, and to a folder of tumor masks."""

from tagseg.images import Picture, to_grey
from tagseg.tumor.scan import Scan


def scan_of(picture: Picture) -> Scan:
    """Colour goes to grey, and a 2D picture has a spacing of 1."""
    return Scan(to_grey(picture), picture.geometry.spacing if picture.geometry else (1.0, 1.0))
