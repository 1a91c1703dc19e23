import csv

import numpy as np
import pytest
import tifffile
from skimage import measure as skimage_measure

from tagseg.classes import LabelClass
from tagseg.workflows.measuring import measure, write_measurements

CLASSES = [LabelClass(7, "=cell", "#ff0000"), LabelClass(300, "debris", "#00ff00")]


@pytest.mark.parametrize("shape", [(40, 50), (6, 20, 30)])
def test_objects_agree_with_scikit_image_in_physical_units(tmp_path, shape):
    rng = np.random.default_rng(0)
    values, mask = (
        rng.integers(4000, size=shape, dtype=np.uint16),
        rng.choice([0, 7, 300], shape, p=[0.9, 0.07, 0.03]),
    )
    scale = {"unit": "um", "spacing": 5, "axes": "ZYX"[-len(shape) :]}
    tifffile.imwrite(tmp_path / "x.tif", values, imagej=True, resolution=(1 / 2, 1 / 3), metadata=scale)
    rows = measure(tmp_path / "x.tif", "x.tif", mask.astype(np.uint16), CLASSES, accepted=True)

    expected = skimage_measure.regionprops(skimage_measure.label(mask == 7), values)
    found = [row for row in rows if (row.level, row.class_name) == ("object", "=cell")]
    pixel = 2e-3 * 3e-3 * (5e-3 / 1000 if len(shape) == 3 else 1)
    np.testing.assert_allclose(
        [(row.size, *row.centre, row.intensity) for row in found],
        [(each.area * pixel, *each.centroid, each.intensity_mean) for each in expected],
    )
    assert (rows[0].level, rows[0].share, rows[0].unit) == (
        "image",
        np.mean(mask > 0),
        ("mm2", "ml")[len(shape) - 2],
    )
    assert (rows[1].level, rows[1].count) == ("class", len(expected))


def test_the_csv_keeps_names_as_text_and_leaves_the_unknown_blank(tmp_path):
    values = np.array([[-2, np.nan, 5], [-4, 9, 9]], np.float32)
    tifffile.imwrite(tmp_path / "x.tif", values, resolution=(300, 300), resolutionunit="inch")
    masks = np.array([[[7, 7, 0], [7, 0, 0]], np.zeros((2, 3))], np.uint16)
    rows = [
        row for mask in masks for row in measure(tmp_path / "x.tif", "x.tif", mask, CLASSES, accepted=False)
    ]
    write_measurements(tmp_path / "out.csv", rows)
    _, cells, _, empty = csv.DictReader((tmp_path / "out.csv").read_text().splitlines())
    assert [cells[key] for key in ("class", "mask", "share", "size", "mean_intensity")] == [
        "'=cell",
        "predicted",
        "0.5",
        "",
        "-3.0",
    ]
    assert [empty[key] for key in ("count", "pixels", "centre_0", "mean_intensity")] == ["0", "0", "", ""]
