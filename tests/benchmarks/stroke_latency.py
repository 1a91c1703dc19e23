"""From the end of a stroke to the new mask on screen, in the real window.

With no display, run it under Xvfb or with QT_QPA_PLATFORM=offscreen.
"""

import gc
import shutil
import statistics
import tempfile
import time
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np
from PIL import Image
from PySide6.QtCore import QEventLoop, QSettings, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from tagseg.formats import read_tags
from tagseg.workflows.projects import create_project, image_names
from tagseg_app.jobs import Lane
from tagseg_app.theme import apply_theme
from tagseg_app.window import Window
from tests.benchmarks.report import DATA, images, print_table

STROKES = 10  # for each row
LARGE = (4000, 3000)
_PATIENCE = 600  # seconds


@contextmanager
def application():
    """With every preference at its default. It gives a scratch folder."""
    apply_theme(QApplication(["TagSeg"]))
    gc.disable()  # as `launch` does: only this thread may free Qt objects
    with tempfile.TemporaryDirectory() as scratch:
        QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, scratch)
        yield Path(scratch)


@contextmanager
def empty_window():
    with closing(Window()) as window:
        window.resize(1366, 768)
        window.show()
        yield window
    window.deleteLater()


def enlarge(photo, size, path):
    """With grain, so that the file costs as much to decode as a camera's."""
    smooth = np.asarray(Image.open(photo).convert("RGB").resize(size, Image.Resampling.BILINEAR))
    grain = np.random.default_rng(0).integers(0, 21, smooth.shape, np.uint8)
    Image.fromarray(np.clip(smooth, 10, 245) - 10 + grain).save(path, quality=92)


def wait(condition):
    """In an event loop that frees the GIL while it idles, as the application's does."""
    loop, poll, deadline = QEventLoop(), QTimer(interval=1), time.monotonic() + _PATIENCE
    poll.setTimerType(Qt.TimerType.PreciseTimer)
    poll.timeout.connect(lambda: (condition() or time.monotonic() > deadline) and loop.quit())
    poll.start()
    loop.exec()
    poll.stop()
    if time.monotonic() > deadline:
        raise SystemExit("The window did not get there in time.")


def settle(window):
    parts = window.work.learner, window.work.browser.suggestions
    wait(lambda: all(part.is_idle for part in parts) and not any(map(window.jobs.task, Lane)))
    if window.banners.messages:
        raise SystemExit(" ".join(window.banners.messages.values()))
    gc.collect()


def stroke(window, rng):
    """Paints a short line at random, and returns the milliseconds from its release to the redrawn mask."""
    review, canvas = window.work.review, window.work.stage.canvas
    start, end = (rng.uniform(0.2, 0.8, 2) + rng.uniform(-0.1, 0.1, (2, 2))) * review.subject.shape[::-1]
    start, end = (canvas.to_screen(*point).toPoint() for point in (start, end))
    window.commands[f"class.{rng.integers(1, 4)}"].trigger()
    QTest.mousePress(canvas, Qt.MouseButton.LeftButton, pos=start)
    QTest.mouseMove(canvas, end)
    before, released = review.prediction, time.perf_counter()
    QTest.mouseRelease(canvas, Qt.MouseButton.LeftButton, pos=end)
    wait(lambda: review.prediction is not before)
    canvas.repaint()
    return 1000 * (time.perf_counter() - released)


def rows(window, name, strokes):
    work, rng = window.work, np.random.default_rng(0)
    work.document.go_to(name)
    settle(window)
    height, width = work.review.subject.shape
    work.toolbox.resize(width // 30)
    stroke(window, rng)  # loads the compiled code

    def start_training():
        """An edit trains after a pause. The stroke lands a little way in."""
        stroke(window, rng)
        wait(lambda: window.jobs.task(Lane.MODEL))
        due = time.monotonic() + rng.uniform(0.05, 0.5)
        wait(lambda: time.monotonic() > due)

    for state, get_ready in (("idle", lambda: settle(window)), ("training", start_training)):
        times = []
        for _ in range(strokes):
            get_ready()
            times.append(stroke(window, rng))
        yield f"{width} x {height}", state, strokes, f"{statistics.median(times):.0f}", f"{max(times):.0f}"


def main(strokes=STROKES):
    photo = images("photos", "train", "images")[9]
    with application() as scratch:
        folder = shutil.copytree(photo.parent, scratch / "photos", copy_function=shutil.copyfile)
        folder.chmod(0o700)
        enlarge(photo, LARGE, folder / "large.jpg")
        create_project(folder, read_tags(DATA / "photos/train/tags.csv", image_names(folder)).by_image)

        with empty_window() as window:
            window.open(folder)
            settle(window)
            window.commands["tool.brush"].trigger()
            print_table(
                "From a stroke to the new mask",
                ("Picture", "Window is", "Strokes", "Median (ms)", "Worst (ms)"),
                (row for name in (photo.name, "large.jpg") for row in rows(window, name, strokes)),
            )


if __name__ == "__main__":
    main()
