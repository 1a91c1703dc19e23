"""COCO's instance format: polygons, and run lengths as a list or a string."""

from functools import partial
from typing import Any

from tagseg.formats.readers import raster
from tagseg.formats.readers.drawing import Drawing, Patch, Shape, Size, class_name, stated_size

_BOXES = "An object with a box but no outline becomes a tag, and its box stays unlabelled."


def recognises(document: Any) -> bool:
    return isinstance(document, dict) and {"images", "annotations"} <= document.keys()


def drawings(document: dict[str, Any]) -> list[Drawing]:
    names = {str(each["id"]): class_name(each["name"]) for each in document["categories"]}
    objects: dict[str, list[Any]] = {str(image["id"]): [] for image in document["images"]}
    if len(objects) < len(document["images"]) or len(names) < len(document["categories"]):
        raise ValueError("two images, or two categories, have the same id")
    for each in document["annotations"]:
        if "segments_info" in each:
            raise ValueError("it is in COCO's panoptic format, and TagSeg reads the instance format")
        for key, listed in (("image_id", objects), ("category_id", names)):
            if str(each[key]) not in listed:
                raise ValueError(f"an annotation has the {key} {each[key]}, which is not listed")
        objects[str(each["image_id"])].append(each)
    return [_drawing(image, objects[str(image["id"])], names) for image in document["images"]]


def _drawing(image: dict[str, Any], objects: list[Any], names: dict[str, str]) -> Drawing:
    boxes, shapes, tags = [], [], []
    for each in objects:
        name = names[str(each["category_id"])]
        match each.get("segmentation"):
            case None | [] | [[]]:
                boxes.append(Shape(None, partial(_box, each["bbox"])))
                tags.append(name)
            case dict(runs):
                shapes.append(Shape(name, partial(_runs, runs)))
            case [list(), *_] as outlines:
                shapes += [Shape(name, partial(raster.polygon, outline)) for outline in outlines]
            case outline:
                shapes.append(Shape(name, partial(raster.polygon, outline)))
    size = stated_size(image.get("height"), image.get("width"))
    notes = (_BOXES,) if boxes else ()
    drawn = boxes + shapes if shapes else []
    return Drawing(str(image["file_name"]), size, drawn, whole=True, tags=tuple(tags), notes=notes)


def _box(bounds: list[float], size: Size) -> Patch:
    left, top, width, height = map(float, bounds)
    return raster.polygon(raster.box(left, top, left + width, top + height), size)


def _runs(runs: dict[str, Any], size: Size) -> Patch:
    height, width = runs["size"]
    if (height, width) != size:
        raise ValueError(f"a mask is {width} x {height} pixels, but its image is {size[1]} x {size[0]}")
    return raster.column_runs(runs["counts"], size)
