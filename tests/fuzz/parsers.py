"""The parsers that we wrote, each as a function of bytes, with sound inputs to start from.

On any input, a parser returns or raises `TagSegError`.
"""

import io
import zipfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from tagseg.classes import BACKGROUND, LabelClass, class_key
from tagseg.features.encoder import feature_width
from tagseg.formats import read_boxes, read_class_names, read_tags
from tagseg.formats.readers import read_annotations
from tagseg.formats.readers.drawing import explained
from tagseg.segmentation import Bank, Settings
from tagseg.segmentation.origins import Origin
from tests.formats.annotation_samples import SAMPLES, SIZE

IMAGES = ("a/x.jpg", "a/x.png", "b/é y.tif", "1.nii.gz")
_BANK_ARRAYS = ("filters", "filter_classes", "readout", "bias", "shares")
_BETWEEN = b"\n--part--\n"


@dataclass(frozen=True)
class Parser:
    read: Callable[[Path], object]
    seeds: Callable[[], list[bytes]]
    name: str = "input.csv"


def _boxes(path):
    boxes = read_boxes(path, {name: path.parent / name for name in IMAGES})
    return [boxes.within(name, (90, 90, 90)[: 3 if "nii" in name else 2]) for name in boxes.by_image]


def _annotations(path):
    drawings = read_annotations(path).drawings
    with explained(path):
        return [
            each.labels(SIZE, dict.fromkeys(map(class_key, each.names), 1), whole=True) for each in drawings
        ]


def _bank(path):
    """Changes to a zip only break its checksums, so input that isn't one is zipped here, part by part."""
    data = path.read_bytes()
    if not data.startswith(b"PK"):
        header, *arrays = data.split(_BETWEEN)
        with zipfile.ZipFile(path, "w") as archive:
            with archive.open("header.npy", "w") as file:
                np.save(file, header.decode(errors="replace"))
            for name, array in zip(_BANK_ARRAYS, arrays, strict=False):
                archive.writestr(f"{name}.npy", array)
    return Bank.load(path).to_bytes()


def _bank_seeds():
    width = feature_width("dct", plain=False)
    whole = Bank(
        classes=(BACKGROUND, LabelClass(1, "cow", "#ff0000")),
        settings=Settings(features="dct"),
        zoom="coarse",
        filters=np.eye(1, width),
        filter_classes=np.array([1]),
        readout=np.ones((1, 2)),
        bias=np.zeros(2),
        familiar=0.5,
        shares=np.ones(1),
        origins=(Origin("ab", None, 0.5, 0.5),),
    ).to_bytes()
    header, archive = str(np.load(io.BytesIO(whole))["header"]), zipfile.ZipFile(io.BytesIO(whole))
    return [whole, _BETWEEN.join([header.encode(), *(archive.read(f"{name}.npy") for name in _BANK_ARRAYS)])]


PARSERS = {
    "annotations": Parser(_annotations, lambda: [text.encode() for text in SAMPLES.values()], "input.json"),
    "bank": Parser(_bank, _bank_seeds, "input.npz"),
    "tags": Parser(
        lambda path: read_tags(path, IMAGES),
        lambda: [
            b"image,tags\na/x.jpg,cow;grass\nb/\xc3\xa9 y.tif,\n",
            b'\xef\xbb\xbfTitle\r\nImage;Cow;Sky\r\n"a\\x.png";1;0\r\n1.nii.gz;no;yes\r\n',
        ],
    ),
    "boxes": Parser(_boxes, lambda: [b"image,box\na/x.jpg,3:40 5:60\n1.nii.gz,1:9 2:8 30:95\n"]),
    "classes": Parser(
        read_class_names,
        lambda: [
            b"background\ncow\n",
            b"# label\ncow:128,0,0::\n",
            b"id,name,color\n1,cow,#ff0000\n300,'=x,\n",
        ],
    ),
}
