"""From a slice key to the redrawn views, in the real window, with a tumor mask on show.

With no display, run it under Xvfb or with QT_QPA_PLATFORM=offscreen.
"""

import gc
import shutil
import statistics
import tempfile
import time
from contextlib import closing
from pathlib import Path

from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QApplication

from tagseg_app.theme import apply_theme
from tagseg_app.window import Window
from tests.benchmarks.report import images, print_table
from tests.benchmarks.stroke_latency import settle

STEPS = 60  # in each view


def row(pane, steps):
    times = []
    for step in range(steps):
        started = time.perf_counter()
        pane.step(1 if step < steps // 2 else -1)
        QApplication.processEvents()
        times.append(1000 * (time.perf_counter() - started))
    size = " x ".join(map(str, pane.plane.shape))
    return size, pane.plane.view.name, steps, f"{statistics.median(times):.1f}", f"{max(times):.1f}"


def main(steps=STEPS):
    scan = images("tumor-volumes", "train", "images")[0]
    app = QApplication(["TagSeg"])
    apply_theme(app)
    gc.disable()  # as `launch` does: only this thread may free Qt objects
    with tempfile.TemporaryDirectory() as scratch, closing(Window()) as window:
        QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, scratch)
        shutil.copyfile(scan, Path(scratch, scan.name))
        window.resize(1366, 768)
        window.show()
        window.open(Path(scratch))
        settle(window)
        review = window.work.review
        review.outliner.set_boxes([tuple(slice(size // 3, 2 * size // 3) for size in review.subject.shape)])
        settle(window)
        print_table(
            "Changing slice",
            ("Volume", "View", "Steps", "Median (ms)", "Worst (ms)"),
            (row(pane, steps) for pane in window.work.stage.panes),
        )


if __name__ == "__main__":
    main()
