"""Pascal VOC's class masks, with the list of colours that CVAT wants beside them."""

from typing import BinaryIO

import numpy as np

from tagseg.arrays import UNLABELLED
from tagseg.classes import LabelClass
from tagseg.errors import TagSegError
from tagseg.formats.png import write_png
from tagseg.formats.writers.format import Classes, Format, Result, Writer, rgb_of

_MOST_CLASSES = 254


def _renumbered(classes: Classes) -> list[LabelClass]:
    """From 0 with no gaps, and no two in one colour: some readers go by number, and some by colour."""
    labels, taken = [], set()
    for number, label in enumerate(classes):
        color = int(label.color.removeprefix("#"), 16)
        while color in taken:
            color = (color + 1) % (1 << 24)
        taken.add(color)
        labels.append(LabelClass(number, label.name, f"#{color:06x}"))
    return labels


def _write(file: BinaryIO, result: Result) -> None:
    numbers = np.full(UNLABELLED + 1, UNLABELLED, np.uint16)
    numbers[[label.id for label in result.classes]] = range(len(result.classes))
    write_png(file, numbers[result.mask], _renumbered(result.classes))


def _legend(classes: Classes) -> dict[str, bytes]:
    if len(classes) - 1 > _MOST_CLASSES:
        raise TagSegError(f"Pascal VOC holds at most {_MOST_CLASSES} classes. Use another format.")
    lines = ["# label:color_rgb:parts:actions"]
    for label in _renumbered(classes):
        if ":" in label.name or label.name.startswith("#"):
            raise TagSegError(
                f'"{label.name}": a Pascal VOC class can\'t hold ":" or start with "#". '
                "Rename it, or use another format."
            )
        lines.append(f"{label.name}:{','.join(map(str, rgb_of(label)))}::")
    return {"labelmap.txt": "\n".join([*lines, ""]).encode(errors="replace")}


VOC = Format(
    "Pascal VOC masks",
    {"picture": Writer(".png", _write, "SegmentationClass")},
    _legend,
    index="ImageSets/Segmentation/default.txt",
)
