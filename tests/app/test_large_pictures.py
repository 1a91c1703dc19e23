import numpy as np
import pytest
import tifffile
from PySide6.QtCore import QPointF, Qt

import tagseg
from tagseg.arrays import UNLABELLED
from tagseg.project import Project, edits
from tagseg.segmentation import Settings, blocks
from tagseg.workflows.projects import create_project
from tagseg_app.current import held_labels
from tests.large_pictures import scene, shrink_limits, write_scene

SHAPE, CELL = (701, 1003), 240
RGB, TRUTH = scene(0, 0, *SHAPE, CELL)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    shrink_limits(monkeypatch)
    monkeypatch.setattr(blocks, "_MOST_BLOCK", 512)
    (tmp_path / "images").mkdir()
    write_scene(tmp_path / "images/x.tif", SHAPE, CELL)
    return tmp_path / "images"


def test_zooming_in_shows_the_real_pixels(user, folder):
    create_project(folder, {}, Settings(features="dct"))
    user.start(folder)
    canvas = user.work.stage.canvas
    assert user.work.review.subject.shape == (176, 251)
    canvas.zoom(12, canvas.to_screen(200, 100))
    user.settle()
    for row, column in [(400, 800), (401, 802), (395, 807)]:
        assert user.color_at((row + 0.5) / 4 - 0.5, (column + 0.5) / 4 - 0.5) == tuple(RGB[row, column])


def test_strokes_stay_in_place_and_the_export_is_what_was_shown(user, folder, tmp_path):
    create_project(folder, {"x.tif": ["stripes", "dots"]}, Settings(features="dct"))
    with Project(folder) as project:  # finer than the overview, as a picture held whole could be painted
        project.apply(edits.paint(project.snapshot, "x.tif", SHAPE, (5, 5), np.ones((1, 3), bool), 2))
        project.flush()
    user.start(folder)
    user.menu("tool.brush")
    user.work.toolbox.resize(3)
    user.drag((170, 230), (170, 250))
    user.settle()
    review, strokes = user.work.review, user.snapshot.annotation("x.tif").strokes.to_array()
    assert strokes[5, 4:9].tolist() == [UNLABELLED, 2, 2, 2, UNLABELLED]
    assert (strokes[680:684, 920:] == user.work.toolbox.class_id).all()
    assert (strokes[10:670] == UNLABELLED).all()
    shown = review.real_labels[0].to_array()
    assert np.array_equal(shown[strokes != UNLABELLED], strokes[strokes != UNLABELLED])
    assert np.array_equal(review.mask[:-1], shown[2::4, 2::4])
    assert np.array_equal(tifffile.imread(tagseg.export(folder, tmp_path / "a").files["x.tif"]), shown)

    user.menu("accept")
    user.wait(lambda: user.snapshot.annotation("x.tif").accepted)
    user.settle()
    exported = tagseg.export(folder, tmp_path / "b", accepted_only=True)
    assert np.array_equal(tifffile.imread(exported.files["x.tif"]), shown)

    user.menu("undo")
    user.wait(lambda: review.can_accept and review.accepted is None)
    user.menu("accept")  # without waiting for the last blocks
    user.wait(lambda: user.snapshot.annotation("x.tif").accepted)
    assert user.snapshot.annotation("x.tif").accepted.to_array().max() < UNLABELLED
    assert not user.messages


@pytest.fixture
def painting(user, folder):
    create_project(folder, {"x.tif": ["stripes", "dots"]}, Settings(features="dct"))
    user.start(folder)
    user.menu("tool.brush")
    user.work.toolbox.resize(3)
    return user


def strokes_of(user):
    return user.snapshot.annotation("x.tif").strokes.to_array()


def test_a_stroke_that_follows_hard_on_a_long_one_is_kept(painting, monkeypatch):
    monkeypatch.setattr(held_labels, "_QUICK_TILES", 0)
    for row in (20, 60):
        painting.drag((row, 20), (row, 200))
    painting.settle()
    assert (strokes_of(painting)[[82, 242], 100:800] == 1).all()
    assert np.array_equal(painting.work.review.strokes[:-1], strokes_of(painting)[2::4, 2::4])


def test_a_stroke_stays_in_place_when_the_whole_picture_replaces_the_overview(painting, monkeypatch):
    shrink_limits(monkeypatch, most=10**6)
    user, canvas = painting, painting.work.stage.canvas
    user.qtbot.mousePress(canvas, Qt.MouseButton.LeftButton, pos=user.on_screen(100, 200))
    user.work.choose_source("tumor")
    user.wait(lambda: user.work.review.subject and user.work.review.subject.shape == SHAPE)
    user.qtbot.mouseRelease(canvas, Qt.MouseButton.LeftButton)
    assert strokes_of(user)[[402, 100], [802, 200]].tolist() == [1, UNLABELLED]


def test_the_tumor_model_is_not_given_an_overview_that_was_read_earlier(user, folder, monkeypatch):
    shrink_limits(monkeypatch, most=10**6)
    write_scene(folder / "y.tif", (300, 300), CELL)
    create_project(folder, {}, Settings(features="dct"))
    user.start(folder)
    document = user.work.document
    document.go_to("y.tif")
    document.edit(lambda now: edits.choose_source(now, ["x.tif"], "tumor"))
    document.go_to("x.tif")
    user.settle()
    assert user.work.review.subject.shape == SHAPE


def test_the_last_corner_is_drawn_at_the_greatest_zoom(painting):
    canvas = painting.work.stage.canvas
    painting.drag((175, 250))
    painting.settle()
    canvas.zoom(1000)
    canvas.pan(canvas.to_screen(251, 176), QPointF(canvas.rect().center()))
    painting.settle()
    assert painting.color_at(700.5 / 4 - 0.5, 1002.5 / 4 - 0.5) != tuple(RGB[-1, -1])
