import contextlib
import json
from collections import defaultdict

import numpy as np
import pytest
from pycocotools import mask as coco_mask

from tagseg.arrays import UNLABELLED
from tagseg.errors import TagSegError
from tagseg.formats.readers import read_annotations
from tagseg.formats.readers.drawing import explained
from tests.formats.annotation_samples import SAMPLES, SIZE, coco, cvat, labelme, qupath, square

IDS = {"background": 0, "cow": 1, "sky": 2}


@pytest.fixture
def drawn(tmp_path):
    def drawn(text):
        (tmp_path / "file").write_text(text)
        [drawing] = read_annotations(tmp_path / "file").drawings
        with explained("file"):
            return drawing.labels(SIZE, defaultdict(int, IDS), whole=drawing.whole)

    return drawn


@pytest.mark.parametrize("format", SAMPLES)
def test_the_content_tells_the_format(format, tmp_path):
    (tmp_path / "file").write_text(SAMPLES[format], encoding="utf-8-sig")
    assert read_annotations(tmp_path / "file").format == format


@pytest.mark.filterwarnings("ignore:__array__")
def test_coco_gives_the_pixels_of_pycocotools(drawn):
    rng = np.random.default_rng(0)
    for _ in range(40):
        outlines = rng.uniform(-10, 50, (2, 10)).tolist()
        runs = coco_mask.merge(coco_mask.frPyObjects(outlines, *SIZE))
        expected = coco_mask.decode(runs)
        edges = np.flatnonzero(np.diff(expected.T.ravel(), prepend=0))
        plain = np.diff([0, *edges, expected.size]).tolist()
        for form in (outlines, {**runs, "counts": runs["counts"].decode()}, {**runs, "counts": plain}):
            np.testing.assert_array_equal(drawn(coco(form)), expected)


def test_a_coco_box_is_neither_object_nor_background(drawn):
    labels = drawn(SAMPLES["COCO"])
    assert (labels[20:25, 30:34] == UNLABELLED).all()
    assert (labels == UNLABELLED).sum() == 20


def test_labelme_shapes_include_their_outline(drawn):
    labels = drawn(SAMPLES["labelme"])
    assert (labels[:15, :15] == 1).sum() == 11 * 11 - 3 * 3
    assert (labels[8, 27:34] == UNLABELLED).all()
    assert labels[24, 5] == labels[22, 37] == 2
    assert (labels[:, 15:] == 1).sum() == labels[1:3, 20:23].sum() == 6


def test_scribbles_leave_the_rest_unlabelled(drawn):
    assert set(np.unique(drawn(labelme(("cow", "line", [[2, 9], [30, 9]]))))) == {1, UNLABELLED}


def test_cvat_shapes_are_stacked_and_turned(drawn):
    box = '<box label="{}" xtl="10" ytl="10" xbr="20" ybr="14" rotation="{}" z_order="{}"/>'
    expected = np.zeros(SIZE)
    expected[7:17, 13:17] = 2
    expected[10:14, 10:20] = 1
    np.testing.assert_array_equal(drawn(cvat(box.format("cow", 0, 1), box.format("sky", 90, -1))), expected)
    ellipse = drawn(cvat('<ellipse label="cow" cx="20" cy="15" rx="12" ry="4" rotation="45"/>'))
    assert ellipse.sum() == pytest.approx(np.pi * 12 * 4, rel=0.05)
    assert (ellipse[21, 26], ellipse[9, 26]) == (1, 0)
    assert drawn(SAMPLES["CVAT"])[20:22, 20:23].tolist() == [[0, 1, 1], [1, 0, 0]]


def test_a_geojson_hole_shows_what_lies_beneath(drawn):
    island, ring = [square(5, 5, 1)], [square(2, 2, 10), square(4, 4, 4)]
    expected = np.full(SIZE, UNLABELLED)
    expected[2:12, 2:12] = 1
    expected[4:8, 4:8] = UNLABELLED
    expected[5, 5] = 1
    np.testing.assert_array_equal(drawn(qupath(("MultiPolygon", [island, ring]))), expected)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('<!DOCTYPE a [<!ENTITY b "c">]><annotations>&b;</annotations>', "entities"),
        ("<annotations><track/></annotations>", "video"),
        (cvat('<mask label="cow" rle="0,1e18" left="0" top="0" width="1e9" height="1e9"/>'), "outside"),
        (coco({"size": SIZE, "counts": [5, 10**12]}), "don't add up"),
        (coco({"size": [9, 9], "counts": [81]}), "a mask is 9 x 9"),
        (coco([[0, 0, 1e9, 0, 5, 5]]), "outside the image"),
        (coco([[0, 0, 100, 100] * 9000]), "above the limit"),
        (qupath(("Polygon", [square(30, 30, 30)])), "outside the image of 40 x 30"),
        (labelme(("cow", "star", [[1, 1]])), "no shape that is a star"),
        ("[" * 100_000, "not sound JSON"),
        ('{"name": 1}', "holds no annotations"),
    ],
    ids=lambda value: value[:20],
)
def test_what_cannot_be_drawn_is_explained(drawn, text, cause):
    with pytest.raises(TagSegError, match=cause):
        drawn(text)


def with_one_value_swapped(node):
    yield from (None, -1, 0.5, 1e300, 10**30, float("nan"), "", "x", [], [[]], {})
    keys = node if isinstance(node, dict) else range(len(node[:3] if isinstance(node, list) else ()))
    for key in keys:
        for value in with_one_value_swapped(node[key]):
            changed = node.copy()
            changed[key] = value
            yield changed


@pytest.mark.parametrize("format", ["COCO", "labelme", "QuPath"])
def test_a_value_of_the_wrong_kind_never_crashes(drawn, format):
    for document in with_one_value_swapped(json.loads(SAMPLES[format])):
        with contextlib.suppress(TagSegError):
            assert drawn(json.dumps(document)).shape == SIZE
