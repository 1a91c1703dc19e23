"""The user's loop, by clicks and keys."""

import threading

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QApplication, QColorDialog, QInputDialog, QToolButton

from tagseg.arrays import UNLABELLED
from tagseg.segmentation import Bank
from tagseg.workflows import projects
from tagseg_app.jobs import Lane
from tests.app.exporting import export


def test_open_tag_train_correct_accept_export_and_reopen(user, tagged_folder, tmp_path, monkeypatch):
    user.start(tagged_folder.images)
    assert "Name what you are looking for" in user.work.hint.text()
    user.take_offer("Use dct features")
    user.add_classes("stripes", "dots")
    for key, name in enumerate(tagged_folder.names):
        user.select(*(image for image, tags in tagged_folder.tags.items() if name in tags))
        user.press(str(key))
    assert user.snapshot.images["02.png"].tags == {1, 2}

    user.select("09.png")
    user.press("D")
    user.settle()
    review = user.work.review
    assert user.work.document.current == "10.png"
    assert np.mean(review.mask == tagged_folder.truth["10.png"]) > 0.8
    assert not user.messages

    user.press("B", "2", "]")
    user.drag((3, 10), (3, 30))
    user.press("E")
    user.drag((3, 30))
    user.settle()
    assert review.strokes[3, [10, 20, 30]].tolist() == [2, 2, UNLABELLED]
    assert review.mask[3, 20] == 2
    user.press("Ctrl+Z")
    assert review.strokes[3, 30] == 2
    user.press("Ctrl+Z")
    assert review.strokes is None
    user.press("Ctrl+Y", "Ctrl+Shift+Z")
    user.settle()

    seen = review.mask.copy()
    user.press("Return")
    user.settle()
    assert user.work.document.current == "11.png"
    last = review.mask.copy()

    export(user, tmp_path / "masks")
    user.settle()
    assert "Exported 12 images" in user.messages
    assert np.array_equal(Image.open(tmp_path / "masks/10.png"), seen)
    assert np.array_equal(Image.open(tmp_path / "masks/11.png"), last)
    user.pick(tmp_path / "bank")
    user.menu("export_bank")
    user.settle()
    assert Bank.load(tmp_path / "bank.npz").filter_count == user.work.learner.bank.filter_count

    assert user.work.status.saved.text() == "Saved"
    before = user.snapshot
    user.press("Ctrl+Q")
    monkeypatch.setattr(projects, "train_bank", lambda *_, **__: pytest.fail("nothing has changed"))
    user.start(tagged_folder.images / "tagseg.project")
    user.select("11.png")
    user.settle()
    assert user.snapshot == before
    assert np.array_equal(user.work.review.mask, last)
    user.press("Left")
    user.settle()
    assert np.array_equal(user.work.review.accepted, seen)


def test_the_overlay_lies_on_its_pixels_and_hides_while_s_is_held(user, project_folder, tagged_folder):
    user.start(project_folder)
    inside = np.argwhere(tagged_folder.truth["00.png"] == 1).mean(axis=0).astype(int)
    user.work.stage.display.opacity.setValue(100)
    assert user.color_at(*inside) == QColor(user.snapshot.classes[1].color).getRgb()[:3]
    user.qtbot.keyPress(QApplication.focusWidget(), Qt.Key.Key_S)
    assert user.color_at(*inside) == Image.open(project_folder / "00.png").getpixel(tuple(inside[::-1]))
    user.qtbot.keyRelease(QApplication.focusWidget(), Qt.Key.Key_S)
    as_mask = user.color_at(*inside)
    user.press("C")
    assert user.color_at(*inside) != as_mask
    user.click(user.work.stage.buttons["view.patches"])
    assert user.work.review.mask is user.work.review.prediction.patch_mask


def test_panning_paints_nothing_and_the_brush_still_lands_on_its_pixel(user, project_folder):
    user.start(project_folder)
    user.press("B", "0", "[", "[", "[", "[", "Ctrl+=")
    start = user.on_screen(40, 50)
    user.drag((40, 50), (45, 55), button=Qt.MouseButton.MiddleButton)
    once = user.on_screen(40, 50)
    user.qtbot.keyPress(QApplication.focusWidget(), Qt.Key.Key_Space)
    user.drag((40, 50), (45, 55))
    user.qtbot.keyRelease(QApplication.focusWidget(), Qt.Key.Key_Space)
    assert start.x() < once.x() < user.on_screen(40, 50).x()
    assert not user.work.document.project.done
    user.drag((41, 57))
    assert np.argwhere(user.snapshot.images["00.png"].strokes.to_array() == 0).tolist() == [[41, 57]]


def test_a_stroke_refreshes_the_overlay_while_training_is_stuck(user, project_folder, monkeypatch):
    user.start(project_folder)
    stuck, release, train = threading.Event(), threading.Event(), projects.train_bank
    monkeypatch.setattr(
        projects, "train_bank", lambda *a, **k: (stuck.set(), release.wait(60), train(*a, **k))[2]
    )
    try:
        user.press("2")
        user.wait(stuck.is_set)
        user.press("B", "2")
        user.drag((3, 3), (3, 9))
        user.wait(lambda: user.work.review.mask[3, 6] == 2)
        bank, status = user.work.learner.bank, user.work.status
        user.wait(lambda: user.window.jobs.task(Lane.MODEL) and status.button.isVisible())
        user.click(status.button)
    finally:
        release.set()
    user.wait(lambda: status.button.text() == "Resume")
    assert user.work.learner.bank is bank
    user.click(status.button)
    user.settle()
    assert user.work.learner.bank is not bank


def test_least_certain_goes_down_the_ranking(user, project_folder, monkeypatch):
    monkeypatch.setattr(
        "tagseg_app.learning.learner.uncertainty", lambda bank, each, weights: int(each.path.stem) * 5 % 12
    )
    user.start(project_folder)
    visited = []
    for _ in range(3):
        user.press("N")
        visited.append(user.work.document.current)
    assert visited == ["07.png", "02.png", "09.png"]


def test_painting_corrects_an_accepted_mask_until_it_is_withdrawn(user, project_folder):
    user.start(project_folder)
    user.press("Return", "A", "B", "2")
    user.settle()
    user.drag((3, 3))
    assert user.snapshot.images["00.png"].accepted.to_array()[3, 3] == 2
    user.press("Shift+Return")
    assert user.snapshot.images["00.png"].accepted is None


def test_classes_are_renamed_recoloured_and_deleted_undoably(user, project_folder, monkeypatch):
    user.start(project_folder)
    before = user.snapshot
    monkeypatch.setattr(QInputDialog, "getText", lambda *_, **__: ("<b>x</b>", True))
    monkeypatch.setattr(QColorDialog, "getColor", lambda *_: QColor("#123456"))

    def choose(entry):
        user.click(user.work.classes.rows[1].findChild(QToolButton))
        menu = QApplication.activePopupWidget()
        user.qtbot.mouseClick(
            menu, Qt.MouseButton.LeftButton, pos=menu.actionGeometry(menu.actions()[entry]).center()
        )
        user.activate()

    choose(0)
    choose(1)
    assert (user.snapshot.classes[1].name, user.snapshot.classes[1].color) == ("<b>x</b>", "#123456")
    assert "&lt;b&gt;x" in user.work.classes.rows[1].toolTip()
    choose(2)
    user.settle()
    assert list(user.snapshot.classes) == [2]
    user.press("Ctrl+Z", "Ctrl+Z", "Ctrl+Z")
    assert (user.snapshot.classes, user.snapshot.images) == (before.classes, before.images)


def test_a_tenth_class_is_tagged_by_a_click(user, project_folder):
    user.start(project_folder)
    user.add_classes(*"abcdefg8")
    user.select("10.png", "11.png")
    user.click(user.work.classes.rows[10])
    assert [user.snapshot.images[name].tags for name in ("10.png", "11.png")] == [{10}, {10}]


def test_subfolder_names_become_tags_in_one_step(user, tagged_folder):
    for name, folder in (("00.png", "stripes"), ("01.png", "dots")):
        (tagged_folder.images / folder).mkdir()
        (tagged_folder.images / name).rename(tagged_folder.images / folder / name)
    user.start(tagged_folder.images)
    user.answer("Yes")
    user.menu("tag_by_folder")
    user.wait(lambda: user.snapshot.images)
    assert set(user.snapshot.images) == {"stripes/00.png", "dots/01.png"}
    user.press("Ctrl+Z")
    assert not user.snapshot.classes


def test_the_count_beside_a_class_follows_tags_undo_and_redo(user, project_folder):
    user.start(project_folder)
    counts = [user.work.document.tally.tags[2]]
    for key in ("2", "Ctrl+Z", "Ctrl+Y", "2"):
        user.press(key)
        counts.append(user.work.document.tally.tags[2])
    assert counts == [5, 6, 5, 6, 5]
