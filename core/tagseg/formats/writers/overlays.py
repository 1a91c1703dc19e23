"""Each picture, tinted by class."""

from typing import BinaryIO

from PIL import Image

from tagseg.errors import TagSegError
from tagseg.formats.png import save_marked
from tagseg.formats.writers.format import Format, Result, Writer
from tagseg.formats.writers.masks import class_legend
from tagseg.images import overlay, read_image, to_rgb


def _write(file: BinaryIO, result: Result) -> None:
    rgb = to_rgb(read_image(result.source))
    if rgb.shape[:2] != result.mask.shape:
        raise TagSegError(f"{result.source}: has changed size since its mask was made. Segment it again.")
    save_marked(file, Image.fromarray(overlay(rgb, result.mask, result.classes)))


OVERLAY = Format(
    "Overlay pictures",
    {"picture": Writer(".overlay.png", _write)},
    class_legend,
    loss="the pictures are for looking at, and masks can't be read back from them",
)
