import csv

import numpy as np
import pytest
from PIL import Image

from tagseg.classes import LabelClass
from tagseg.errors import TagSegError
from tagseg.formats import MaskFolder, read_class_names
from tagseg.images import find_images

COW = [LabelClass(1, "cow", "#ff8000")]
MASK = np.array([[0, 1, 1], [0, 0, 1]], np.uint16)


@pytest.fixture
def plan(tmp_path):
    def plan(*names, folder="out", classes=COW, **options):
        images = {name: tmp_path / "in" / name for name in names}
        for path in images.values():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text("an image")
        return MaskFolder(tmp_path / folder, images, classes, **options)

    return plan


def test_the_tree_is_mirrored_and_clashing_names_keep_their_extension(plan, tmp_path):
    paths = plan("a/1.png", "b/1.png", "x.jpg", "X.png", "v1.2.tif").paths.values()
    names = [path.relative_to(tmp_path / "out").as_posix() for path in paths]
    assert names == ["a/1.png", "b/1.png", "x.jpg.png", "X.png.png", "v1.2.png"]
    assert not (tmp_path / "out").exists()


def test_names_that_differ_only_in_case_are_refused(plan):
    with pytest.raises(TagSegError, match="would collide"):
        plan("x.png", "X.PNG")


@pytest.mark.parametrize(("class_id", "mode"), [(1, "P"), (200, "P"), (255, "I;16"), (300, "I;16")])
def test_ids_survive(plan, class_id, mode):
    path = plan("x.jpg", classes=[LabelClass(class_id, "cow", "#ff8000")]).write("x.jpg", MASK * class_id)
    with Image.open(path) as image:
        assert image.mode == mode
        np.testing.assert_array_equal(image, MASK * class_id)
        assert mode != "P" or image.convert("RGB").getpixel((1, 0)) == (255, 128, 0)


def test_class_names_stay_text_and_read_back(plan, tmp_path):
    names = ["cow", "=1+1", "'=x", "../x", 'a, "b"', "牛"]
    classes = [LabelClass(number, name, "#ffffff") for number, name in enumerate(names, 1)]
    plan("x.jpg", classes=classes).write("x.jpg", MASK)
    with (tmp_path / "out/classes.csv").open(encoding="utf-8") as file:
        assert [row["name"] for row in csv.DictReader(file)][:3] == ["background", "cow", "'=1+1"]
    assert list(read_class_names(tmp_path / "out/classes.csv").values()) == ["background", *names]


def test_earlier_output_is_replaced_or_kept_only_when_told(plan):
    plan("x.jpg").write("x.jpg", MASK)
    with pytest.raises(TagSegError, match="already exists"):
        plan("x.jpg", "y.jpg")
    assert plan("x.jpg", "y.jpg", resume=True).pending == ["y.jpg"]
    assert plan("x.jpg", "y.jpg", overwrite=True).pending == ["x.jpg", "y.jpg"]
    with pytest.raises(TagSegError, match="lists other classes"):
        plan("x.jpg", "y.jpg", classes=[LabelClass(1, "sheep", "#ffffff")], resume=True)


@pytest.mark.parametrize("option", ["overwrite", "resume"])
@pytest.mark.parametrize("batch", ["x.png", "x.jpg"])
def test_a_mask_never_replaces_an_image_even_one_outside_the_batch(plan, option, batch):
    plan("x.png")
    with pytest.raises(TagSegError, match="is an image, and a mask would replace it"):
        plan(batch, folder="in", **{option: True})


@pytest.mark.parametrize("folder", ["in", "in/masks"])
def test_masks_among_the_images_are_not_read_back(plan, tmp_path, folder):
    plan("x.jpg", folder=folder).write("x.jpg", MASK)
    assert find_images(tmp_path / "in") == [tmp_path / "in/x.jpg"]
    assert plan("x.jpg", folder=folder, overwrite=True).pending == ["x.jpg"]
