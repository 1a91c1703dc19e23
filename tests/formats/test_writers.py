"""Every format, read back by other libraries."""

import base64
import csv
import io
import json
import os
from xml.etree import ElementTree

import numpy as np
import pytest
import shapely
import tifffile
import yaml
from PIL import Image
from pycocotools import mask as rle
from pycocotools.coco import COCO
from scipy.ndimage import binary_fill_holes

from tagseg.classes import LabelClass
from tagseg.errors import TagSegError
from tagseg.files import replacing
from tagseg.formats import EXPORT_FORMATS, MaskFolder
from tagseg.images import find_images

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning:pycocotools")

IDS = {"background": 0, "=1+1": 1, "<b>x</b>": 7, "../x": 300}
CLASSES = [LabelClass(number, name, "#ff8000") for name, number in IDS.items() if number]
MASK = np.zeros((9, 13), np.uint16)
MASK[1:6, 2:8], MASK[2:4, 3:5] = 1, 0
MASK[7, 1] = 7
MASK[5:, 10:], MASK[0, 0] = 300, 300
NOISE = np.random.default_rng(0).choice([0, 1, 1, 1, 7, 300], MASK.shape).astype(np.uint16)
ROWS, COLUMNS = np.indices(MASK.shape) + 0.5
FOR_PICTURES = [key for key, format in EXPORT_FORMATS.items() if "picture" in format.writers]


@pytest.fixture
def plan(tmp_path):
    def plan(format, names=("a/x.jpg",), folder="out", classes=CLASSES, **options):
        images = {name: tmp_path / "in" / name for name in names}
        for path in images.values():
            path.parent.mkdir(parents=True, exist_ok=True)
            Image.new("RGB", MASK.shape[::-1]).save(path)
        return MaskFolder(tmp_path / folder, images, classes, format=format, **options)

    return plan


def written(folder, mask=MASK):
    with folder:
        return [folder.write(name, mask, "accepted") for name in folder.pending][-1]


def rows_of(path):
    return list(csv.DictReader(path.read_text().splitlines()))


def placed(top, left, crop):
    whole = np.zeros(MASK.shape, int)
    whole[top : top + crop.shape[0], left : left + crop.shape[1]] = crop
    return whole


def from_coco(path):
    coco = COCO(path)
    assert {each["name"]: each["id"] for each in coco.cats.values()} | {"background": 0} == IDS
    assert sorted(coco.anns) == list(range(1, len(coco.anns) + 1))
    for each in coco.anns.values():
        assert each["bbox"] == rle.toBbox(each["segmentation"]).tolist()
        assert (each["area"], each["iscrowd"]) == (rle.area(each["segmentation"]), 0)
    return sum(coco.annToMask(each).astype(int) * each["category_id"] for each in coco.anns.values())


def from_labelme(path):
    content, mask = json.loads(path.read_text()), 0
    assert (path.parent / content["imagePath"]).is_file()
    for shape in content["shapes"]:
        (left, top), (right, bottom) = shape["points"]
        crop = np.array(Image.open(io.BytesIO(base64.b64decode(shape["mask"]))))
        assert crop.shape == (bottom - top + 1, right - left + 1)
        mask += placed(top, left, crop) * IDS[shape["label"]]
    return mask


def from_voc(path):
    root = path.parents[2]
    assert (root / "ImageSets/Segmentation/default.txt").read_text() == "a/x\n"
    lines = [line.split(":") for line in (root / "labelmap.txt").read_text().splitlines()[1:]]
    by_number = np.array([IDS[line[0]] for line in lines])[np.array(Image.open(path))]
    ids = {tuple(map(int, line[1].split(","))): IDS[line[0]] for line in lines}
    colors = np.array(Image.open(path).convert("RGB")).tolist()
    assert [[ids[tuple(color)] for color in row] for row in colors] == by_number.tolist()
    return by_number


def from_cvat(path):
    mask = 0
    for each in ElementTree.parse(path).iterfind("image/mask"):
        top, left, height, width = (int(each.get(key)) for key in ("top", "left", "height", "width"))
        runs = json.loads(f"[{each.get('rle')}]")
        crop = np.repeat(np.arange(len(runs)) % 2, runs).reshape(height, width)
        mask += placed(top, left, crop) * IDS[each.get("label")]
    return mask


def from_qupath(path):
    mask = 0
    for feature in json.loads(path.read_text())["features"]:
        polygon = shapely.geometry.shape(feature["geometry"])
        inside = shapely.contains_xy(polygon, COLUMNS, ROWS)
        assert polygon.is_valid
        assert polygon.area == inside.sum()
        mask += inside * IDS[feature["properties"]["classification"]["name"]]
    return mask


def from_probabilities(path):
    ids = np.array([int(row["id"]) for row in rows_of(path.parents[1] / "classes.csv")])
    return np.tensordot(ids, tifffile.imread(path), 1)


READERS = {
    "png": Image.open,
    "nifti": Image.open,
    "tiff": Image.open,
    "probabilities": from_probabilities,
    "coco": from_coco,
    "labelme": from_labelme,
    "voc": from_voc,
    "cvat": from_cvat,
    "qupath": from_qupath,
}


@pytest.mark.parametrize("mask", [MASK, NOISE], ids=["asymmetric", "noise"])
@pytest.mark.parametrize("format", [key for key in FOR_PICTURES if not EXPORT_FORMATS[key].loss])
def test_a_lossless_format_keeps_every_pixel_and_name(plan, format, mask):
    np.testing.assert_array_equal(np.array(READERS[format](written(plan(format), mask))), mask)


def test_yolo_loses_only_the_holes(plan, tmp_path):
    lines, mask = written(plan("yolo")).read_text().splitlines(), 0
    names = yaml.safe_load((tmp_path / "out/data.yaml").read_text())["names"]
    for number, *points in map(str.split, lines):
        polygon = shapely.Polygon(np.array(points, float).reshape(-1, 2) * MASK.shape[::-1])
        mask += shapely.contains_xy(polygon, COLUMNS, ROWS) * IDS[names[int(number)]]
    np.testing.assert_array_equal(mask, np.where(binary_fill_holes(MASK == 1), 1, MASK))


def test_tables_keep_names_as_text(plan):
    assert rows_of(written(plan("tags"))) == [{"image": "a/x.jpg", "tags": "'=1+1;<b>x</b>;../x"}]
    rows = [row for row in rows_of(written(plan("measurements"))) if row["level"] == "class"]
    assert {row["class"]: row["pixels"] for row in rows} == {"'=1+1": "26", "<b>x</b>": "1", "../x": "13"}


@pytest.mark.parametrize("format", FOR_PICTURES)
def test_output_stays_in_its_folder_is_recorded_and_is_never_an_image(plan, tmp_path, format):
    path = written(plan(format, folder="in/out"))
    source, out = tmp_path / "in/a/x.jpg", tmp_path / "in/out"
    assert find_images(tmp_path) == [source]
    assert [each for each in tmp_path.rglob("*.*") if not each.is_relative_to(out)] == [source]
    assert not [each for each in tmp_path.rglob("*") if {"=", "<"} & set(each.name) or each.name == "x"]
    (row,) = rows_of(out / "export.csv")
    assert (row["image"], out / row["file"], row["mask"]) == ("a/x.jpg", path, "accepted")
    with pytest.raises(TagSegError, match="already exists"):
        plan(format, folder="in/out")
    assert not plan(format, folder="in/out", resume=True).pending
    with pytest.raises(TagSegError, match="another bank"):
        plan(format, folder="in/out", resume=True, model=b"another")


@pytest.mark.parametrize(
    ("format", "victim"),
    [("tiff", "x.tif"), ("overlay", "x.overlay.png"), ("probabilities", "x.probabilities.tif")],
)
def test_an_image_is_never_replaced(plan, format, victim):
    plan("png", [victim])
    with pytest.raises(TagSegError, match="is an image"):
        plan(format, ["x.jpg"], folder="in", overwrite=True)


@pytest.mark.parametrize("format", ["coco", "cvat", "tags", "measurements"])
def test_a_single_file_is_whole_and_resumes_to_the_same_bytes(plan, format):
    names = ["1.jpg", "2.jpg", "3.jpg"]
    whole = written(plan(format, names, folder="whole")).read_bytes()

    def interrupted():
        with plan(format, names) as folder:
            folder.write("1.jpg", MASK, "accepted")
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        interrupted()
    folder = plan(format, names, resume=True)
    assert folder.pending == names[1:]
    assert not folder.paths["1.jpg"].exists()
    assert written(folder).read_bytes() == whole
    alone = written(plan(format, names[:1], overwrite=True)).read_bytes()
    assert alone == written(plan(format, names[:1], folder="alone")).read_bytes()


@pytest.mark.parametrize(("format", "file"), [("coco", "annotations.json"), ("labelme", "x.json")])
def test_resuming_never_replaces_someone_elses_file(plan, tmp_path, format, file):
    (tmp_path / "out").mkdir()
    (tmp_path / "out" / file).write_text("{}")
    with pytest.raises(TagSegError, match="not a TagSeg mask"):
        plan(format, ["x.jpg"], resume=True)


def test_voc_refuses_a_name_that_its_list_cannot_hold(plan):
    with pytest.raises(TagSegError, match="Rename it"):
        plan("voc", classes=[LabelClass(1, "a:b", "#ffffff")])


def test_content_is_flushed_before_the_rename_except_in_the_cache(tmp_path, cache, monkeypatch):
    flushed = []
    for path in (tmp_path / "x", cache / "x"):
        monkeypatch.setattr(
            os, "fsync", lambda fd, path=path: flushed.append((os.fstat(fd).st_size, path.exists()))
        )
        with replacing(path) as file:
            file.write(b"abc")
    assert flushed == [(3, False)]
