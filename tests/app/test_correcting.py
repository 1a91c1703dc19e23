import time
from importlib import import_module

import nibabel
import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QInputDialog

from tagseg.arrays import UNLABELLED
from tagseg.project import edits, read_project
from tagseg.segmentation import Settings
from tagseg.tumor.interpolation import labelled_slices
from tagseg.workflows.projects import create_project
from tagseg_app.jobs import Lane

SQUARE = np.s_[20:60, 20:60]
CORNERS = [(15, 15), (15, 65), (65, 65), (65, 15)]


@pytest.fixture
def shown(user, tmp_path):
    """A red square, whose accepted mask has a hole and a speck. Class 2 is ready to paint with."""
    folder = tmp_path / "squares"
    folder.mkdir()
    rgb, mask = np.full((80, 120, 3), 40, np.uint8), np.zeros((80, 120), np.uint16)
    rgb[SQUARE], mask[SQUARE], mask[30:33, 30:33], mask[70, 100] = (220, 60, 50), 1, 0, 1
    for name in ("a.png", "b.png"):
        Image.fromarray(rgb).save(folder / name)
    create_project(folder, {}, Settings(features="dct"))
    user.start(folder)
    user.add_classes("one", "two")
    user.work.document.edit(lambda now: edits.accept(now, "a.png", mask))
    user.press("B", "2")
    user.work.toolbox.resize(24)
    user.settle()
    return mask


def use(user, key):
    user.press(key)
    if key == "P":
        for corner in (*CORNERS, CORNERS[0]):
            user.drag(corner)
    else:
        user.drag(*{"L": CORNERS, "B": [(50, 54)], "Shift+B": [(50, 54)]}.get(key, [(45, 45)]))
    user.wait(lambda: not user.window.jobs.task(Lane.TOOL))
    return user.work.review.seen


@pytest.mark.parametrize(
    ("key", "spills"),
    [("Q", False), ("W", False), ("Shift+B", False), ("B", True), ("F", True), ("P", True), ("L", True)],
)
def test_each_tool_is_one_step_and_honours_a_lock(user, shown, key, spills):
    before = user.snapshot.images
    seen = use(user, key)
    assert (seen[50, 54], seen[50, 62]) == (2, 2 * spills)
    user.press("Ctrl+Z")
    assert user.snapshot.images == before
    user.work.classes.rows[1].lock.click()
    seen = use(user, key)
    assert ((seen == 1) == (shown == 1)).all()
    assert seen[50, 62] == 2 * spills


def test_the_eraser_spares_locked_strokes(user, shown):
    user.drag((45, 45))
    user.work.classes.rows[2].lock.click()
    assert use(user, "E")[45, 45] == user.work.review.strokes[45, 45] == 2


def test_dragging_sets_the_wands_reach(user, shown):
    user.press("W")
    user.drag((45, 25), (45, 118))
    user.settle()
    assert (user.work.review.seen == 2).all()


def test_a_polygon_is_given_up_with_escape(user, shown):
    user.press("P")
    bare = user.color_at(62, 40)
    for corner in CORNERS:
        user.drag(corner)
    assert user.color_at(62, 40) != bare
    user.press("Esc")
    user.settle()
    assert user.color_at(62, 40) == bare
    assert user.snapshot.annotation("a.png").strokes is None


def test_a_gesture_never_lands_on_the_next_image(user, shown):
    user.press("P")
    for corner in CORNERS:
        user.drag(corner)
    user.press("D")
    user.settle()
    assert user.snapshot.annotation("b.png").strokes is None


@pytest.fixture
def slow_wand(user, shown, monkeypatch):
    """A click whose worker is still busy when the next key comes."""
    wand = import_module("tagseg_app.tools.wand")
    grow = wand.grow
    monkeypatch.setattr(wand, "grow", lambda *given: time.sleep(0.2) or grow(*given))
    user.press("W")
    user.drag((45, 45))
    assert user.snapshot.annotation("a.png").strokes is None


@pytest.mark.parametrize("key", ["Return", "D", None])
def test_a_wand_click_outlives_leaving_or_closing(user, slow_wand, tmp_path, key):
    if key:
        user.press(key)
    user.window.close()
    saved = read_project(tmp_path / "squares").snapshot
    assert saved.annotation("a.png").accepted.to_array()[45, 45] == 2
    assert saved.annotation("b.png").strokes is None


def test_undo_takes_back_a_wand_click_that_is_still_at_work(user, shown, slow_wand):
    user.press("Ctrl+Z")
    user.settle()
    assert np.array_equal(user.work.review.accepted, shown)


def test_closing_keeps_an_open_polygon(user, shown, tmp_path):
    user.press("P")
    for corner in CORNERS:
        user.drag(corner)
    user.window.close()
    assert read_project(tmp_path / "squares").snapshot.annotation("a.png").accepted.to_array()[45, 45] == 2


def test_the_brush_is_sized_afresh_only_for_a_far_larger_image(user, tmp_path):
    (folder := tmp_path / "mixed").mkdir()
    for name, side in {"a.png": 90, "b.png": 120, "c.png": 600}.items():
        Image.new("RGB", (side, 60)).save(folder / name)
    create_project(folder, {}, Settings(features="dct"))
    user.start(folder)
    user.work.toolbox.resize(7)
    for size in (7, 20):
        user.press("D")
        user.settle()
        assert user.work.toolbox.size == size


def test_specks_and_holes_go_unless_locked(user, shown):
    user.work.classes.rows[1].lock.click()
    user.press("K", "Shift+F")
    user.settle()
    assert (user.work.review.seen[SQUARE] == 1).all()
    assert user.work.review.seen[70, 100] == 1
    user.work.classes.rows[1].lock.click()
    user.press("K")
    user.settle()
    assert (user.work.review.strokes != UNLABELLED).sum() == 10
    assert user.work.review.seen.sum() == 40 * 40


def test_the_class_list_hides_and_merges(user, shown, monkeypatch):
    row = user.work.classes.rows[1]
    assert row.eye.isHidden()
    row.eye.click()
    assert user.work.review.hidden == {1}
    assert row.eye.isVisible()
    monkeypatch.setattr(QInputDialog, "getItem", lambda *_, **__: ("two", True))
    row.menu_wanted.emit()
    menu = QApplication.activePopupWidget()
    menu.close()
    next(action for action in menu.actions() if action.text() == "Merge into…").trigger()
    assert list(user.snapshot.classes) == [2]
    assert (user.work.review.seen == 2 * shown).all()
    user.activate()
    user.press("Ctrl+Z")
    assert (user.work.review.seen == shown).all()


def test_the_wand_and_hole_filling_land_on_a_flipped_volumes_slice(user, tmp_path):
    places = np.indices((40, 30, 9))
    radius = np.hypot(places[0] - 12, places[1] - 10)
    voxels = np.where((radius > 4) & (radius < 9), 900, 100).astype(np.int16)
    (folder := tmp_path / "scans").mkdir()
    nibabel.save(nibabel.Nifti1Image(voxels, np.diag([1, 1, 2, 1])), folder / "tube.nii")
    user.start(folder)
    user.press("B", "W")
    review = user.work.review
    user.work.document.edit(lambda now: edits.accept(now, "tube.nii", np.zeros(voxels.shape, np.uint16)))
    user.settle()
    user.drag(np.argwhere(user.work.stage.canvas.plane.cut(radius, review.viewpoint.at) == 6)[0])
    user.settle()
    on_slice = places[2] == review.viewpoint.at[2]
    assert ((review.strokes == 1) == (on_slice & (voxels == 900))).all()
    user.press("Shift+F")
    user.settle()
    assert ((review.strokes == 1) == (on_slice & (radius < 9))).all()


def test_a_lasso_stays_on_its_slice_when_the_user_pages_on_at_once(user, tmp_path):
    (folder := tmp_path / "scans").mkdir()
    voxels = np.random.default_rng(0).integers(0, 900, (40, 30, 9), np.int16)
    nibabel.save(nibabel.Nifti1Image(voxels, np.diag([1, 1, 2, 1])), folder / "noise.nii")
    user.start(folder)
    user.press("L")
    for _ in range(2):
        user.work.toolbox.run(lambda: time.sleep(0.1), lambda _: None)
        user.drag((5, 5), (5, 20), (20, 20), (20, 5))
        user.press("PgUp", "PgUp")
    user.settle()
    assert labelled_slices(user.work.review.strokes, 2) == [4, 6]
    user.press("I")
    assert labelled_slices(user.work.review.strokes, 2) == [4, 5, 6]


def test_a_stroke_whose_release_never_came_is_kept_by_the_next(user, shown):
    user.qtbot.mousePress(user.work.stage.canvas, Qt.MouseButton.LeftButton, pos=user.on_screen(10, 10))
    user.drag((60, 100))
    assert user.snapshot.annotation("a.png").strokes.to_array()[[10, 60], [10, 100]].tolist() == [2, 2]


def test_a_polygon_does_not_paint_with_a_class_that_was_deleted_meanwhile(user, shown):
    user.press("P")
    for corner in CORNERS:
        user.drag(corner)
    user.work.document.edit(lambda now: edits.delete_class(now, 2))
    user.drag(CORNERS[0])
    user.wait(lambda: not user.window.jobs.task(Lane.TOOL))
    assert not user.snapshot.annotation("a.png").strokes
    assert "deleted meanwhile" in user.messages
