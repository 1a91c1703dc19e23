"""Follows the tutorial in the window, checks what it promises, and remakes docs/pictures.

    QT_QPA_PLATFORM=xcb xvfb-run -s "-screen 0 1400x900x24" pytest tests/docs/pictures.py

The suite leaves it out: it is slow, and writes into the checkout.
"""

from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageQt

import tagseg
from tagseg.workflows.demo import make_demo
from tagseg_app import preferences
from tagseg_resources.demo import CLASSES, scenes
from tests.app.conftest import themed, user  # noqa: F401
from tests.app.exporting import open_dialog

PICTURES = Path(__file__).parents[2] / "docs" / "pictures"
SCENES = {f"composed-{number:02}.jpg": scene for number, scene in enumerate(scenes(36), 1)}
MORTAR = np.s_[212:224, 442:]
"""Where the cat of composed-31.jpg leaks into the wall."""


@pytest.fixture
def reader(user, weights, tmp_path, monkeypatch):  # noqa: F811
    monkeypatch.setenv("TAGSEG_WEIGHTS", str(weights))
    monkeypatch.chdir(tmp_path)
    preferences.put("suggest", True)
    make_demo(tmp_path / "sample")
    user.start(tmp_path / "sample/images")
    return user


def shoot(reader, name):
    reader.window.banners.dismiss(*reader.window.banners.messages)
    reader.settle()
    reader.qtbot.wait(1000)  # for the thumbnails' masks
    reader.settle()
    shot = ImageQt.fromqpixmap(reader.window.grab()).convert("RGB")
    # Median cut gives the photos their share of the palette, and the octree keeps the classes' colours.
    photos = shot.quantize(176, Image.Quantize.MEDIANCUT).getpalette()
    accents = shot.quantize(80, Image.Quantize.FASTOCTREE).getpalette()
    palette = Image.new("P", (1, 1))
    palette.putpalette(photos + accents)
    shot.quantize(palette=palette, dither=Image.Dither.NONE).save(PICTURES / f"{name}.png", optimize=True)


def go_to(reader, name):
    grid = reader.work.grid
    grid.scrollTo(grid.model().index(reader.work.document.shown_rows[name]))
    reader.select(name)
    reader.settle()


def tags(reader, name):
    return {reader.snapshot.classes[each].name for each in reader.snapshot.annotation(name).tags}


def tag(reader):
    reader.add_classes("cat")
    reader.select("composed-01.jpg", "composed-02.jpg")
    reader.press("1")
    assert tags(reader, "composed-02.jpg") == {"cat"}
    reader.pick(Path("sample/tags.csv"))
    reader.answer("Yes")
    reader.menu("import_tags")
    reader.settle()
    assert [label.name for label in reader.work.document.classes[1:4]] == ["cat", "coin", "brick"]
    go_to(reader, "composed-01.jpg")
    reader.press("F8")
    shoot(reader, "window")
    reader.press("F8")


def accept_suggestions(reader):
    go_to(reader, "composed-36.jpg")
    go_to(reader, "composed-33.jpg")
    shoot(reader, "suggestions")
    reader.press("Y")
    assert reader.work.document.current == "composed-34.jpg"
    reader.press("Y", "Y", "Y")
    go_to(reader, "composed-31.jpg")
    reader.press("Y")
    assert tags(reader, "composed-31.jpg") == {"cat", "brick"}
    reader.press("A", "2", "D", "1", "4")
    assert all(tags(reader, name) == set(scene.tags) for name, scene in SCENES.items())


def find_similar(reader):
    go_to(reader, "composed-04.jpg")
    down, across = np.nonzero(SCENES["composed-04.jpg"].truth == CLASSES.index("coffee"))
    reader.press("Shift+R")
    reader.drag((down.min(), across.min()), (down.max(), across.max()))
    shoot(reader, "similar")
    assert all("coffee" in SCENES[name].tags for name in reader.work.document.shown[:10])
    reader.click(reader.work.browser.bar.show_all)


def review(reader):
    reader.press("N")
    reader.settle()
    name = reader.work.document.current
    reader.press("O", "Return")
    reader.settle()
    assert reader.snapshot.annotation(name).accepted

    go_to(reader, "composed-31.jpg")
    cat = reader.work.document.classes[1].id
    assert (reader.work.review.mask[MORTAR] == cat).any()
    reader.press("B", "3")
    reader.drag((208, 445), (228, 445))
    shoot(reader, "correcting")
    assert not (reader.work.review.mask[MORTAR] == cat).any()
    reader.press("Return", "T", "M")
    reader.settle()


def export(reader):
    reader.click(open_dialog(reader).go)
    reader.activate()
    reader.settle()
    record = Path("sample/images-png/export.csv").read_text()
    assert (record.count("accepted"), record.count("predicted")) == (2, 34)
    assert "phantom.nii.gz" in reader.messages
    reader.pick(Path("bank.npz").absolute())
    reader.menu("export_bank")
    reader.settle()
    assert tagseg.segment("bank.npz", "sample/images/composed-36.jpg", "masks")


def test_the_tutorial(reader):
    for step in (tag, accept_suggestions, find_similar, review, export):
        step(reader)


def test_the_tumor_page(reader):
    go_to(reader, "phantom.nii.gz")
    reader.press("F9")
    reader.drag((46, 65))
    reader.press("R")
    reader.drag((33, 52), (59, 78))
    shoot(reader, "tumor")
    assert set(np.unique(reader.work.review.mask)) == {0, 1, 2}
