"""The parsers that we wrote, each as a function of bytes, with sound inputs to start from.

On any input, a parser returns or raises `TagSegError`.
"""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from tagseg.formats import read_boxes, read_class_names, read_tags

IMAGES = ("a/x.jpg", "a/x.png", "b/é y.tif", "1.nii.gz")


@dataclass(frozen=True)
class Parser:
    read: Callable[[Path], object]
    seeds: Callable[[], list[bytes]]
    name: str = "input.csv"


def _boxes(path):
    boxes = read_boxes(path, {name: path.parent / name for name in IMAGES})
    return [boxes.within(name, (90, 90, 90)[: 3 if "nii" in name else 2]) for name in boxes.by_image]


PARSERS = {
    "tags": Parser(
        lambda path: read_tags(path, IMAGES),
        lambda: [
            b"image,tags\na/x.jpg,cow;grass\nb/\xc3\xa9 y.tif,\n",
            b'\xef\xbb\xbfTitle\r\nImage;Cow;Sky\r\n"a\\x.png";1;0\r\n1.nii.gz;no;yes\r\n',
        ],
    ),
    "boxes": Parser(_boxes, lambda: [b"image,box\na/x.jpg,3:40 5:60\n1.nii.gz,1:9 2:8 30:95\n"]),
    "classes": Parser(
        read_class_names, lambda: [b"background\ncow\n", b"id,name,color\n1,cow,#ff0000\n300,'=x,\n"]
    ),
}
