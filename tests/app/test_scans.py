"""Scans are stored with their axes shuffled and flipped, so that any mix-up of them shows."""

import nibabel
import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QApplication, QInputDialog

from tagseg.arrays import UNLABELLED
from tagseg.project import read_project
from tagseg.segmentation import Settings
from tagseg.workflows.projects import create_project
from tagseg_app.jobs import Lane
from tests.app.exporting import export

LEFT, NONE = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
SHAPE = (56, 24, 64)  # towards the back, the head and the right
AFFINE = np.array([[0, 0, 1, -30], [-1.5, 0, 0, 40], [0, 3, 0, -20], [0, 0, 0, 1]])
CENTRE = (18, 12, 44)
RADIUS = np.sqrt(
    sum(((at - c) * mm) ** 2 for at, c, mm in zip(np.indices(SHAPE), CENTRE, (1.5, 3, 1), strict=True))
)
TRUTH = (RADIUS < 11).astype(np.uint8) + (RADIUS < 5)
VOXELS = np.array([300, 900, 200])[TRUTH] + np.random.default_rng(0).integers(0, 30, SHAPE)


@pytest.fixture
def scans(tmp_path):
    (folder := tmp_path / "scans").mkdir()
    for name in ("a", "b"):
        nibabel.save(nibabel.Nifti1Image(VOXELS.astype(np.int16), AFFINE), folder / f"{name}.nii.gz")
    return folder


def drag(user, view, *pixels, release=True):
    pane = user.work.stage.panes[view]
    points = [pane.to_screen(column, row).toPoint() for row, column in pixels]
    user.qtbot.mousePress(pane, LEFT, NONE, points[0])
    for point in points[1:]:
        user.qtbot.mouseMove(pane, point)
    if release:
        user.qtbot.mouseRelease(pane, LEFT, NONE, points[-1])


def box_the_tumor(user):
    user.press("R")
    drag(user, 0, (8, 5), (29, 34))
    user.settle()


def dice(mask, truth=TRUTH):
    return 2 * ((mask > 0) & (truth > 0)).sum() / ((mask > 0).sum() + (truth > 0).sum())


def test_three_linked_views_with_true_spacing_and_no_download(user, scans):
    user.start(scans)
    assert not user.messages
    panes, view = user.work.stage.panes, user.work.review.viewpoint
    assert ["".join(pane.marks.letters) for pane in panes] == ["RLAP", "RLSI", "APSI"]
    for pane, tallness in zip(panes, (1.5, 3, 2), strict=True):
        pixel = pane.to_screen(1, 1) - pane.to_screen(0, 0)
        assert pixel.y() / pixel.x() == pytest.approx(tallness, rel=0.02)
    assert user.color_at(18, 11)[0] > 200 > user.color_at(18, 52)[0]  # the patient's right is on the left
    drag(user, 0, (18.5, 19.5))
    assert view.at == CENTRE
    user.press("PgUp", "PgUp", "PgDown")
    assert view.at == (18, 13, 44)
    assert [pane.marks.crosshair for pane in panes] == [(18.5, 19.5), (10.5, 19.5), (10.5, 18.5)]
    here, phase = QPoint(50, 50), Qt.ScrollPhase.NoScrollPhase
    wheel = QWheelEvent(here, here, QPoint(), QPoint(0, -240), Qt.MouseButton.NoButton, NONE, phase, False)
    QApplication.sendEvent(panes[2], wheel)
    assert view.at == (18, 13, 42)


def test_a_part_keeps_its_name_until_a_model_is_learnt(user, scans, monkeypatch):
    user.start(scans)
    user.press("R")
    drag(user, 0, (8, 5), (29, 34))
    user.settle()
    monkeypatch.setattr(QInputDialog, "getText", lambda *_, **__: ("enhancing", True))
    user.work.classes.rows[1].menu_wanted.emit()
    menu = QApplication.activePopupWidget()
    menu.close()
    menu.actions()[0].trigger()
    assert "find active by its name" in user.messages
    assert [each.name for each in user.work.review.outliner.classes[1:]] == ["active", "necrotic"]


def test_a_box_previews_is_edited_in_another_view_and_is_saved(user, scans):
    user.start(scans)
    user.press("R")
    drag(user, 0, (8, 5), (29, 34), release=False)
    user.wait(lambda: user.work.review.mask is not None)
    assert not user.snapshot.images
    user.qtbot.mouseRelease(user.work.stage.canvas, LEFT)
    user.settle()
    assert user.snapshot.annotation("a.nii.gz").boxes == (np.s_[8:29, 7:18, 30:59],)
    assert [each.name for each in user.snapshot.classes.values()] == ["active", "necrotic"]
    assert dice(user.work.review.mask) > 0.8
    assert (
        f"active {(user.work.review.mask == 1).sum() * 4.5 / 1000:.2f} ml"
        in user.work.stage.scan_bar.sizes.text()
    )
    drag(user, 1, (6, 20), (4, 20))
    user.settle()
    assert read_project(scans).snapshot.annotation("a.nii.gz").boxes == (np.s_[8:29, 7:20, 30:59],)
    user.press("Del")
    assert user.work.review.mask is None
    user.press("Ctrl+Z", "Ctrl+Z", "Ctrl+Z")
    assert not user.snapshot.images
    assert not user.snapshot.classes


def test_the_brush_is_round_in_millimetres_and_interpolation_is_one_step(user, scans):
    user.start(scans)
    user.press("B")
    user.work.toolbox.resize(7)
    drag(user, 2, (5.5, 40.5))
    painted = np.argwhere(user.snapshot.annotation("a.nii.gz").strokes.to_array() == 1)
    assert (painted.min(axis=0).tolist(), painted.max(axis=0).tolist()) == ([38, 17, 32], [42, 19, 32])
    user.press("Ctrl+Z")
    box_the_tumor(user)
    user.press("B", "2")
    for keys in (["PgDown"] * 2, ["PgUp"] * 4):
        user.press(*keys)
        drag(user, 0, (18.5, 27.5))
    user.settle()
    before = user.snapshot.annotation("a.nii.gz")
    assert user.work.review.strokes[18, 12, 36] == UNLABELLED
    user.press("I")
    assert user.work.review.strokes[18, 10:15, 36].tolist() == [2] * 5
    user.press("Ctrl+Z")
    assert user.snapshot.annotation("a.nii.gz") == before


def test_accepting_trains_a_model_that_is_kept_saved_and_exported(user, scans, tmp_path):
    create_project(scans, {}, Settings(features="dct"))
    user.start(scans)
    box_the_tumor(user)
    seen = user.work.review.mask
    user.press("Return")
    user.settle()
    assert not user.messages
    assert user.work.document.current == "b.nii.gz"
    assert dice(user.work.review.mask) > 0.5
    assert read_project(scans).snapshot.tumor_model == user.snapshot.tumor_model
    export(user, tmp_path / "out")
    user.settle()
    user.pick(tmp_path / "m.npz")
    user.menu("save_tumor_model")
    user.settle()
    exported = nibabel.load(tmp_path / "out/a.nii.gz")
    assert np.array_equal(exported.dataobj, seen)
    assert np.allclose(exported.affine, AFFINE)

    user.menu("load_tumor_model")
    user.settle()
    user.press("Ctrl+Z")
    user.settle()
    assert user.work.tumors.is_from_file
    user.menu("tumor.learn")
    user.settle()
    assert user.work.tumors.model is None


def test_imported_masks_land_on_the_scans_grid(user, scans, tmp_path):
    create_project(scans, {}, Settings(features="dct"))
    (tmp_path / "masks").mkdir()
    nibabel.save(
        nibabel.as_closest_canonical(nibabel.Nifti1Image(TRUTH, AFFINE)), tmp_path / "masks/a.nii.gz"
    )
    user.start(scans)
    user.pick(tmp_path / "masks")
    asked = user.answer("Yes")
    user.menu("import_masks")
    user.wait(lambda: not user.window.jobs.task(Lane.IMPORT))
    assert "1 is active, 2 is necrotic" in asked[0]
    assert np.array_equal(user.work.review.accepted, TRUTH)
    assert user.snapshot.annotation("a.nii.gz").source == "tumor"


def test_tags_go_on_a_slice_and_hand_volumes_to_the_bank(user, scans):
    create_project(scans, {}, Settings(features="dct"))
    user.start(scans)
    user.add_classes("lump")
    user.press("1", *["PgDown"] * 8, "0", *["PgUp"] * 8)
    user.settle()
    assert read_project(scans).snapshot.annotation("a.nii.gz").slice_tags == {12: {1}, 4: {0}}
    assert user.work.source.buttons["bank"].isChecked()
    assert user.work.review.mask[:, 12].any()
    user.press("Return")
    user.settle()
    assert user.snapshot.annotation("a.nii.gz").accepted.shape == SHAPE
    assert not user.messages
    user.click(user.work.source.buttons["tumor"])
    assert user.work.review.mask is None


def test_a_deep_slice_has_a_window_and_takes_a_box(user, tmp_path):
    Image.fromarray(VOXELS[:, 12, ::-1].astype(np.uint16)).save(tmp_path / "slice.png")
    user.start(tmp_path)
    assert not user.messages
    before = user.color_at(45, 50)
    user.drag((30, 30), (20, 30), button=Qt.MouseButton.RightButton)
    assert user.color_at(45, 50) > before
    box_the_tumor(user)
    assert dice(user.work.review.mask, TRUTH[:, 12, ::-1]) > 0.8
    field = user.work.stage.scan_bar.level_field
    user.click(field)
    field.selectAll()
    user.qtbot.keyClicks(field, "5000")
    user.press("Return")
    assert user.color_at(45, 50) == (0, 0, 0)
    assert user.work.review.accepted is None
