import threading

import numpy as np
import pytest
import tifffile
from PIL import Image
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QAbstractButton, QAbstractSlider, QComboBox, QScrollBar, QSpinBox

from tagseg import read_image
from tagseg.restoration.restorer import Restorer
from tagseg_app.restoring.dialog import RestoreDialog
from tests.restoration.pictures import noisy, rings, rms


def opened(user, folder, command):
    user.start(folder)
    user.menu(command)
    dialog = user.window.findChild(RestoreDialog)
    user.settle()
    return dialog


def grain(canvas, column):
    shot = canvas.grab().toImage()
    points = (
        canvas.to_screen(column + 0.5, row + 0.5).toPoint() * shot.devicePixelRatio() for row in range(40)
    )
    return np.std([shot.pixelColor(point).red() for point in points])


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "images").mkdir()
    return tmp_path / "images"


def test_a_preview_of_one_part_and_a_copy_of_the_whole(user, folder, tmp_path):
    clean = np.hstack([np.full((40, 340), 128, np.uint8), rings(40, 160)])
    Image.fromarray(noisy(clean)).save(folder / "a.png")
    source = (folder / "a.png").read_bytes()
    dialog = opened(user, folder, "restore.denoise")
    canvas = dialog.comparison.canvas
    assert "Preview of a part: noise level" in dialog.note.text()

    corner = dialog.overview.to_screen(5, 20).toPoint()
    user.qtbot.mouseClick(dialog.overview, Qt.MouseButton.LeftButton, pos=corner)
    user.settle()
    assert grain(canvas, 300) < grain(canvas, 20) / 2
    dialog.comparison.divider.setValue(0)
    assert grain(canvas, 20) < 5
    dialog.controls.strength.setValue(0)
    user.settle()
    assert grain(canvas, 20) > 7
    dialog.controls.strength.setValue(100)
    user.settle()

    for path, message in ((folder / "a.png", "would be replaced"), (tmp_path / "copy.png", "Saved")):
        user.pick(path)
        user.click(dialog.save)
        user.settle()
        assert message in dialog.note.text()
    assert rms(read_image(tmp_path / "copy.png").pixels, clean) < 8
    assert (folder / "a.png").read_bytes() == source
    for kind in (QAbstractButton, QAbstractSlider, QComboBox, QSpinBox):
        for control in dialog.findChildren(kind):
            if control.isVisible() and not isinstance(control, QScrollBar):
                assert control.toolTip()
                assert control.accessibleName()


def test_filling_asks_for_a_mask_and_shows_atoms_by_level(user, folder, tmp_path):
    Image.fromarray(rings()).save(folder / "a.png")
    Image.fromarray(np.eye(48, 56, dtype=bool)).save(tmp_path / "mask.png")
    dialog = opened(user, folder, "restore.fill")
    assert "Give a mask" in dialog.note.text()
    assert not dialog.save.isEnabled()

    user.pick(tmp_path / "mask.png")
    user.qtbot.keyClick(dialog.controls.mask_file, Qt.Key.Key_Down)
    user.qtbot.keyClick(dialog.controls.method, Qt.Key.Key_Up)
    user.settle()
    assert "filled in 48 pixels" in dialog.note.text()
    every = dialog.atoms.canvas.bounds.height()
    dialog.atoms.level.setCurrentText("Level 2")
    assert dialog.atoms.canvas.bounds.height() == every / 16


def test_learning_can_be_stopped(user, folder, monkeypatch):
    Image.fromarray(rings()).save(folder / "a.png")
    began = threading.Event()

    def endless(self, picture, mask, progress):
        began.set()
        while True:
            progress("Learning a dictionary", 1, 2)

    monkeypatch.setattr(Restorer, "study", endless)
    user.start(folder)
    user.menu("restore.recover")
    dialog = user.window.findChild(RestoreDialog)
    user.wait(lambda: began.is_set() and "Learning" in dialog.note.text())
    user.click(dialog.stop)
    assert dialog.note.text() == "Stopped."
    assert dialog.again.isVisible()


def test_a_volume_is_refused(user, folder):
    tifffile.imwrite(folder / "stack.tif", np.stack([rings()] * 5))
    assert "is a volume" in opened(user, folder, "restore.denoise").note.text()
