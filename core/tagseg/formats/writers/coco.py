"""COCO instances, with each object as compressed RLE."""

import json
from collections.abc import Iterable
from typing import Any, BinaryIO

import numpy as np

from tagseg.formats.writers.format import Classes, Format, Result, SingleFile, Writer, as_json
from tagseg.formats.writers.objects import Object, objects_of, run_lengths


def _write(file: BinaryIO, result: Result) -> None:
    height, width = result.mask.shape
    image = {"file_name": result.name, "width": width, "height": height, "mask": result.origin}
    file.write(as_json([image, [_annotation(each, height, width) for each in objects_of(result)]]))


def _annotation(found: Object, height: int, width: int) -> dict[str, Any]:
    from pycocotools.mask import frPyObjects

    columns, rows = np.nonzero(found.pixels.T)  # runs go down the columns
    runs = run_lengths((columns + found.left) * height + rows + found.top, height * width)
    packed = frPyObjects({"size": [height, width], "counts": runs}, height, width)
    return {
        "category_id": found.label.id,
        "segmentation": {"size": [height, width], "counts": packed["counts"].decode()},
        "area": len(rows),
        "bbox": [found.left, found.top, *found.pixels.shape[::-1]],
        "iscrowd": 0,  # training and scoring would ignore a crowd
    }


def _join(file: BinaryIO, parts: Iterable[bytes], classes: Classes) -> None:
    images, count = [], 0
    file.write(b'{"info":{"description":"Exported by TagSeg"},"licenses":[],"annotations":[')
    for image_id, (image, annotations) in enumerate(map(json.loads, parts), 1):
        images.append({"id": image_id, **image})
        for annotation in annotations:
            count += 1
            file.write(b"," * (count > 1) + as_json({"id": count, "image_id": image_id, **annotation}))
    categories = [{"id": label.id, "name": label.name, "supercategory": ""} for label in classes[1:]]
    file.write(b'],"images":%b,"categories":%b}\n' % (as_json(images), as_json(categories)))


COCO = Format("COCO (RLE)", {"picture": Writer("", _write)}, single=SingleFile("annotations.json", _join))
