import numpy as np
import pytest
from PIL import Image

from tagseg.arrays import UNLABELLED
from tagseg.errors import TagSegError
from tagseg.formats import load_labels, read_label_images

NAMES = {0: "background", 1: "cow", 300: "sky"}


def row(*values, dtype=np.uint8):
    return Image.fromarray(np.array([values], dtype))


@pytest.fixture
def read(tmp_path):
    """Reads one label image, for a picture three pixels wide."""

    def read(labels, names=NAMES, file="x.png"):
        (tmp_path / "labels").mkdir()
        labels.save(tmp_path / "labels" / file)
        row(9, 9, 9).save(tmp_path / "x.jpg")
        return read_label_images(tmp_path / "labels", {"x.jpg": tmp_path / "x.jpg"}, names)

    return read


def indexed(image):
    image.putpalette(np.random.default_rng(0).bytes(768))
    return image


@pytest.mark.parametrize(
    "labels",
    [
        row(0, 1, 255),
        indexed(row(0, 1, 255)),
        row(0, 1, 255).convert("RGB"),
        row(0, 1, 65535, dtype=np.uint16),
        row((0, 255), (1, 255), (0, 0)),
    ],
    ids=["grey", "indexed", "grey as rgb", "16 bits", "clear layer"],
)
def test_values_become_class_ids(read, labels):
    path = read(labels).by_image["x.jpg"]
    assert load_labels(path, {0: 0, 1: 7}).tolist() == [[0, 7, UNLABELLED]]


@pytest.mark.parametrize("names", [{0: "crack"}, {0: "background", 1: "crack"}])
def test_only_0_and_255_is_one_class_on_background(read, names):
    labels = read(row(0, 255, 0), names)
    assert labels.names == {0: "background", 255: "crack"}
    assert "255 is crack" in labels.reading


@pytest.mark.parametrize(
    ("labels", "file", "cause"),
    [
        (row(0, 1), "x.png", r"is 2 x 1 pixels, but x\.jpg is 3 x 1"),
        (row(0, 1, 9), "x.png", "holds 9, which the classes file doesn't name"),
        (row(*[(200, 0, 0)] * 3), "x.png", "holds colours"),
        (row(0, 255, 0), "x.png", "but not which class"),
        (row(0, 1, 1), "x_mask.png", "no label image that is named after"),
    ],
)
def test_labels_that_cannot_be_trusted_are_refused(read, labels, file, cause):
    with pytest.raises(TagSegError, match=cause):
        read(labels, file=file)
