"""A small file of each annotation format, with every kind of shape, for an image `x.png`."""

import base64
import io
import json

from PIL import Image

SIZE = (30, 40)


def square(left, top, side):
    return [[left, top], [left + side, top], [left + side, top + side], [left, top + side]]


def coco(*segmentations, name="x.png", size=SIZE):
    return json.dumps(
        {
            "images": [{"id": 1, "file_name": name, "height": size[0], "width": size[1]}],
            "categories": [{"id": 7, "name": "cow"}],
            "annotations": [
                {"image_id": 1, "category_id": 7, "bbox": [30, 20, 4, 5], "segmentation": each}
                for each in segmentations
            ],
        }
    )


def labelme(*shapes):
    png = io.BytesIO()
    Image.new("L", (3, 2), 1).save(png, "PNG")
    mask = {"mask": base64.b64encode(png.getvalue()).decode()}
    listed = [
        {"label": label, "shape_type": kind, "points": points, **(mask if kind == "mask" else {})}
        for label, kind, points in shapes
    ]
    return json.dumps({"shapes": listed, "imagePath": "..\\x.png", "imageHeight": 30, "imageWidth": 40})


def cvat(*shapes):
    return f'<annotations><image name="x.png" width="40" height="30">{"".join(shapes)}</image></annotations>'


def qupath(*geometries):
    properties = {"classification": {"name": "cow"}}
    features = [
        {"type": "Feature", "geometry": {"type": kind, "coordinates": coordinates}, "properties": properties}
        for kind, coordinates in geometries
    ]
    return json.dumps({"type": "FeatureCollection", "features": features})


SAMPLES = {
    "COCO": coco(
        [[2, 2, 12, 2, 12, 12, 2, 12]],
        {"size": SIZE, "counts": [600, 5, 595]},
        {"size": SIZE, "counts": "0:VU1"},
        [],
    ),
    "labelme": labelme(
        ("cow", "polygon", square(2, 2, 10)),
        ("_background_", "rectangle", [[6, 6], [4, 4]]),
        ("__ignore__", "circle", [[30, 8], [33, 8]]),
        ("sky", "linestrip", [[2, 24], [9, 24], [12, 28]]),
        ("sky", "point", [[32, 22]]),
        ("cow", "mask", [[20, 1], [22, 2]]),
    ),
    "CVAT": cvat(
        '<polygon label="cow" points="2,2;12,2;12,12" z_order="1"/>',
        '<box label="sky" xtl="1" ytl="1" xbr="9" ybr="5" rotation="30"/>',
        '<ellipse label="sky" cx="30" cy="9" rx="6" ry="3"/>',
        '<mask label="cow" rle="1, 3, 2" left="20" top="20" width="3" height="2"/>',
        '<polyline label="cow" points="2,25;12,27"/><points label="cow" points="35,25"/><tag label="day"/>',
    ),
    "QuPath": qupath(
        ("MultiPolygon", [[square(2, 2, 10), square(4, 4, 2)], [square(20, 2, 3)]]),
        ("LineString", [[2, 25], [12, 27]]),
        ("Point", [30, 20]),
    ),
}
