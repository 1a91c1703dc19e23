"""YOLO segmentation: a line for each object, with its class's number and its outline."""

import json
from typing import BinaryIO

from tagseg.formats.writers.format import Classes, Format, Result, Writer
from tagseg.formats.writers.objects import objects_of


def _write(file: BinaryIO, result: Result) -> None:
    for found in objects_of(result):
        outline = found.rings()[0][:-1] / result.mask.shape[::-1]
        points = " ".join(f"{value:.6f}" for value in outline.ravel())
        file.write(f"{result.classes.index(found.label) - 1} {points}\n".encode())


def _legend(classes: Classes) -> dict[str, bytes]:
    # A JSON string is a YAML string too, whatever it holds.
    names = [json.dumps(label.name, ensure_ascii=False) for label in classes[1:]]
    lines = ["train: images", "val: images", "names:", *(f"  {n}: {name}" for n, name in enumerate(names))]
    return {"data.yaml": "\n".join([*lines, ""]).encode(errors="replace")}


YOLO = Format(
    "YOLO segmentation",
    {"picture": Writer(".txt", _write, "labels")},
    _legend,
    loss="each object is one outline, so its holes are filled",
)
