"""labelme's JSON. Each object is a `mask` shape, since its polygons have no holes."""

import base64
import io
import os
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from PIL import Image

from tagseg.formats.writers.format import Format, Result, Writer, as_json
from tagseg.formats.writers.objects import Object, objects_of


def _write(file: BinaryIO, result: Result) -> None:
    source = result.source.parent.resolve() / result.source.name
    try:
        image = Path(os.path.relpath(source, result.target.parent.resolve()))
    except ValueError:  # on another drive
        image = source
    content = {
        "version": "5.4.0",
        "flags": {"accepted": result.origin == "accepted"},
        "shapes": [_shape(each) for each in objects_of(result)],
        "imagePath": image.as_posix(),
        "imageData": None,
        "imageHeight": result.mask.shape[0],
        "imageWidth": result.mask.shape[1],
    }
    file.write(as_json(content))


def _shape(found: Object) -> dict[str, Any]:
    png, (height, width) = io.BytesIO(), found.pixels.shape
    Image.fromarray(found.pixels.astype(np.uint8)).save(png, "PNG")
    return {
        "label": found.label.name,
        "points": [[found.left, found.top], [found.left + width - 1, found.top + height - 1]],
        "group_id": None,
        "description": "",
        "shape_type": "mask",
        "flags": {},
        "mask": base64.b64encode(png.getvalue()).decode(),
    }


LABELME = Format("labelme", {"picture": Writer(".json", _write)})
