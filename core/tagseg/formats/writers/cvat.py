"""CVAT for images 1.1, with each object as a `mask`."""

from collections.abc import Iterable
from typing import BinaryIO
from xml.etree.ElementTree import Element, SubElement, tostring

import numpy as np

from tagseg.formats.writers.format import Classes, Format, Result, SingleFile, Writer
from tagseg.formats.writers.objects import objects_of, run_lengths


def _write(file: BinaryIO, result: Result) -> None:
    height, width = map(str, result.mask.shape)
    image = Element("image", name=result.name, width=width, height=height)
    for found in objects_of(result):
        attributes = {
            "label": found.label.name,
            "source": "manual" if result.origin == "accepted" else "auto",
            "occluded": 0,
            "rle": ", ".join(map(str, run_lengths(np.flatnonzero(found.pixels), found.pixels.size))),
            "left": found.left,
            "top": found.top,
            "width": found.pixels.shape[1],
            "height": found.pixels.shape[0],
            "z_order": 0,
        }
        SubElement(image, "mask", {key: str(value) for key, value in attributes.items()})
    file.write(tostring(image))


def _join(file: BinaryIO, parts: Iterable[bytes], classes: Classes) -> None:
    meta = Element("meta")
    labels = SubElement(SubElement(meta, "task"), "labels")
    for label in classes[1:]:
        entry = SubElement(labels, "label")
        for tag, text in (("name", label.name), ("color", label.color), ("type", "any"), ("attributes", "")):
            SubElement(entry, tag).text = text
    file.write(b'<?xml version="1.0" encoding="utf-8"?>\n<annotations>\n<version>1.1</version>\n')
    file.write(tostring(meta))
    for number, part in enumerate(parts):
        file.write(b'\n<image id="%d"%b' % (number, part.removeprefix(b"<image")))
    file.write(b"\n</annotations>\n")


CVAT = Format(
    "CVAT masks (XML)", {"picture": Writer("", _write)}, single=SingleFile("annotations.xml", _join)
)
