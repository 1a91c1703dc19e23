"""The ways that Qt programs crash, stall or miss a click."""

import gc
import os
import subprocess
import sys

import numpy as np
from PIL import Image
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QWidget

from tagseg_app.launch import launch


def test_no_worker_can_collect_garbage_while_the_window_runs(user):
    seen = []

    def look_and_close():
        seen.append(gc.isenabled())
        user.windows.extend(each for each in QApplication.topLevelWidgets() if each.isVisible())
        user.window.close()

    gc.enable()
    QTimer.singleShot(0, look_and_close)
    launch(None)
    assert (seen, gc.isenabled()) == ([False], True)


def test_a_large_folder_costs_no_widget_for_each_image(user, tmp_path):
    Image.new("L", (8, 8)).save(tmp_path / "0.png")
    for number in range(1, 1000):
        (tmp_path / f"{number}.png").hardlink_to(tmp_path / "0.png")
    user.start(tmp_path, settle=False)
    user.wait(lambda: len(user.work.document.names) == 1000 and user.work.document.visible)
    assert len(user.work.document.visible) < 100
    assert len(user.work.grid.findChildren(QWidget)) < 20


def test_a_dab_lands_on_its_pixel(user, tmp_path):
    Image.new("L", (128, 96), 99).save(tmp_path / "x.png")
    user.start(tmp_path, settle=False)
    user.wait(lambda: user.work.review.subject)
    assert user.window.devicePixelRatio() == float(os.environ.get("QT_SCALE_FACTOR", 1))
    user.add_classes("cow")
    user.press("B")
    user.drag((60, 90))
    user.wait(lambda: user.snapshot.images)
    painted = np.argwhere(user.snapshot.images["x.png"].strokes.to_array() <= 1)
    np.testing.assert_allclose(painted.mean(axis=0), (60, 90), atol=0.5)


def test_it_does_so_at_a_fractional_scale(tmp_path):
    """Qt reads the scale once, when it starts."""
    test = f"{__file__}::{test_a_dab_lands_on_its_pixel.__name__}"
    command = [sys.executable, "-m", "pytest", "-q", f"--basetemp={tmp_path}", test]
    run = subprocess.run(command, env=os.environ | {"QT_SCALE_FACTOR": "1.5"}, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout
