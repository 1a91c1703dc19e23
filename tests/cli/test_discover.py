import numpy as np
import pytest
from PIL import Image
from typer.testing import CliRunner

import tagseg
from tagseg.cli.commands import app
from tagseg.formats import read_class_names
from tagseg.images import find_images


def discover(*arguments):
    return CliRunner().invoke(
        app, ["discover", *map(str, arguments), "--features", "dct"], catch_exceptions=False
    )


def test_groups_follow_the_things_in_a_folder(tagged_folder, tmp_path):
    out = tmp_path / "groups"
    assert discover(tagged_folder.images, "-o", out, "--detail", "coarse").exit_code == 0
    masks = np.array([Image.open(out / name) for name in tagged_folder.truth])
    truth = np.array(list(tagged_folder.truth.values()))
    assert set(np.unique(masks)) <= set(read_class_names(out / "classes.csv"))
    agreed = sum(np.bincount(truth[masks == group]).max() for group in np.unique(masks))
    assert agreed / truth.size > 0.95
    assert (out / "overlays" / "00.png").is_file()
    assert (out / "contact-sheet.png").is_file()
    assert not find_images(out)


def test_nothing_is_replaced_unasked(tagged_folder, tmp_path):
    image, out = tagged_folder.images / "02.png", tmp_path / "groups"
    assert discover(image, "-o", out).exit_code == 0
    assert "--overwrite" in discover(image, "-o", out).output
    assert discover(image, "-o", out, "--overwrite", "--more-groups", "-2").exit_code == 0
    (out / "overlays" / "02.png").write_bytes(image.read_bytes())
    assert "did not make" in discover(image, "-o", out, "--overwrite").output
    assert "would replace it" in discover(image, "-o", image.parent, "--overwrite").output


@pytest.mark.parametrize("size", [(1, 1), (300, 2), (64, 64)])
def test_a_blank_picture_is_no_trouble(tmp_path, size):
    Image.new("RGB", size, "grey").save(tmp_path / "blank.png")
    (tmp_path / "broken.png").write_bytes(b"no")
    result = discover(tmp_path, "-o", tmp_path / "groups")
    assert result.exit_code == 1
    assert "broken.png" in result.output
    assert Image.open(tmp_path / "groups" / "blank.png").size == size


def test_more_groups_are_more(tagged_folder):
    found = [
        tagseg.discover(tagged_folder.images / "02.png", features="dct", more_groups=step) for step in (-3, 3)
    ]
    assert len(found[0].groups) < len(found[1].groups)


def test_one_group_in_a_crowd_is_the_faces(data, weights, tmp_path):
    tagseg.discover(data / "crowd", tmp_path)
    mask = np.array(Image.open(tmp_path / "selfie.png"))
    # Model-labelled points, as (row, column).
    rows = [985, 870, 855, 865, 915, 965, 835, 775, 820, 700, 675, 610, 650, 725, 730, 620]
    columns = [1200, 1505, 1355, 915, 85, 590, 690, 235, 1760, 965, 1540, 660, 270, 1820, 570, 1235]
    faces = list(zip(rows, columns, strict=True))
    others = [
        (820, 1170),
        (725, 1500),
        (1080, 1680),
        (1050, 800),
        (90, 1300),
        (60, 60),
        (840, 60),
        (1060, 1900),
    ]
    group = np.bincount([mask[point] for point in faces]).argmax()
    assert sum(mask[point] == group for point in faces) >= 14
    assert not any(mask[point] == group for point in others)
    assert np.mean(mask == group) < 0.25
