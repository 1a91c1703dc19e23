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


def shoot(user, name):
    user.window.banners.dismiss(*user.window.banners.messages)
    user.settle()
    user.qtbot.wait(1000)  # for the thumbnails' masks
    user.settle()
    shot = ImageQt.fromqpixmap(user.window.grab()).convert("RGB")
    # Median cut gives the photos their share of the palette, and the octree keeps the classes' colours.
    photos = shot.quantize(176, Image.Quantize.MEDIANCUT).getpalette()
    accents = shot.quantize(80, Image.Quantize.FASTOCTREE).getpalette()
    palette = Image.new("P", (1, 1))
    palette.putpalette(photos + accents)
    shot.quantize(palette=palette, dither=Image.Dither.NONE).save(PICTURES / f"{name}.png", optimize=True)


def go_to(user, name):
    grid = user.work.grid
    grid.scrollTo(grid.model().index(user.work.document.shown_rows[name]))
    user.select(name)
    user.settle()


def tags(user, name):
    return {user.snapshot.classes[each].name for each in user.snapshot.annotation(name).tags}


def tag(user):
    user.add_classes("cat")
    user.select("composed-01.jpg", "composed-02.jpg")
    user.press("1")
    assert tags(user, "composed-02.jpg") == {"cat"}
    user.pick(Path("sample/tags.csv"))
    user.answer("Yes")
    user.menu("import_tags")
    user.settle()
    assert [label.name for label in user.work.document.classes[1:4]] == ["cat", "coin", "brick"]
    go_to(user, "composed-02.jpg")
    user.press("F8")
    shoot(user, "window")
    user.press("F8")


def accept_suggestions(user):
    go_to(user, "composed-36.jpg")
    go_to(user, "composed-33.jpg")
    shoot(user, "suggestions")
    user.press("Y")
    assert user.work.document.current == "composed-34.jpg"
    user.press("Y", "Y", "Y")
    go_to(user, "composed-31.jpg")
    user.press("Y")
    assert tags(user, "composed-31.jpg") == {"cat", "brick"}
    user.press("A", "2", "D", "1", "4")
    assert all(tags(user, name) == set(scene.tags) for name, scene in SCENES.items())


def find_similar(user):
    go_to(user, "composed-04.jpg")
    down, across = np.nonzero(SCENES["composed-04.jpg"].truth == CLASSES.index("coffee"))
    user.press("Shift+R")
    user.drag((down.min(), across.min()), (down.max(), across.max()))
    shoot(user, "similar")
    assert all("coffee" in SCENES[name].tags for name in user.work.document.shown[:10])
    user.click(user.work.browser.bar.show_all)


def review(user):
    user.press("N")
    user.settle()
    name = user.work.document.current
    user.press("O", "Return")
    user.settle()
    assert user.snapshot.annotation(name).accepted

    go_to(user, "composed-31.jpg")
    cat = user.work.document.classes[1].id
    assert (user.work.review.mask[MORTAR] == cat).any()
    user.press("B", "3")
    user.drag((208, 445), (228, 445))
    shoot(user, "correcting")
    assert not (user.work.review.mask[MORTAR] == cat).any()
    user.press("Return", "T", "M")
    user.settle()


def export(user):
    user.click(open_dialog(user).go)
    user.activate()
    user.settle()
    record = Path("sample/images-png/export.csv").read_text()
    assert (record.count("accepted"), record.count("predicted")) == (2, 34)
    assert "phantom.nii.gz" in user.messages
    user.pick(Path("bank.npz").absolute())
    user.menu("export_bank")
    user.settle()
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
