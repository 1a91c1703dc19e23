"""The grid on a folder of 20,000 images: time to the first thumbnails, and the GUI thread's longest stalls.

The table of `window_jobs` follows. With no display, run it under Xvfb or with QT_QPA_PLATFORM=offscreen.
"""

import io
import os
import statistics
import sys
import time
from functools import partial

import numpy as np
from PIL import Image
from PySide6.QtCore import QEventLoop, Qt, QTimer
from PySide6.QtWidgets import QApplication

from tagseg.segmentation import Settings
from tagseg.workflows.projects import create_project
from tagseg_app.folder.query import Filter
from tagseg_app.jobs import Lane
from tests.benchmarks.report import print_table
from tests.benchmarks.stroke_latency import application, empty_window
from tests.benchmarks.window_jobs import print_jobs

IMAGES = 20_000
PATIENCE = 20  # seconds


def make_folder(folder, count):
    """Links to one 640 x 480 JPEG, a tenth of them tagged."""
    folder.mkdir()
    noise = np.random.default_rng(0).integers(0, 256, (30, 40, 3), np.uint8)
    Image.fromarray(noise).resize((640, 480)).save(jpeg := io.BytesIO(), "JPEG")
    for number in range(count):
        if number % 500 == 0:  # some file systems allow a file few links
            (original := folder / f"img_{number}.jpg").write_bytes(jpeg.getvalue())
        else:
            os.link(original, folder / f"img_{number}.jpg")
    tags = {f"img_{number}.jpg": [("cat", "dog")[number // 10 % 2]] for number in range(0, count, 10)}
    create_project(folder, tags, Settings(features="dct"))
    return original


def gaps(act, until=lambda: True):
    """Milliseconds between the ticks of a 1 ms timer, from `act` until `until` holds and all is redrawn."""
    loop, timer = QEventLoop(), QTimer(interval=1, timerType=Qt.TimerType.PreciseTimer)
    ticks = [time.perf_counter()]

    def tick():
        ticks.append(time.perf_counter())
        if (len(ticks) > 3 and until()) or ticks[-1] - ticks[0] > PATIENCE:
            loop.quit()

    timer.timeout.connect(tick)
    timer.start()
    act()
    loop.exec()
    timer.stop()
    if not until():
        raise SystemExit("The window did not get there in time.")
    return 1000 * np.diff(ticks)


def rows(window, folder, original, count):
    def row(title, act, until=lambda: True):
        found = gaps(act, until)
        return title, f"{found.sum():,.0f}", f"{found.max():.0f}"

    def open_folder():
        window.open(folder)
        window.work.learner.pause()

    def has_thumbnails():
        document = window.work.document
        return document.visible and document.content_key(document.visible[0]) in window.work.grid.thumbnails

    yield row("Open, to the first thumbnails", open_folder, has_thumbnails)
    document, browser = window.work.document, window.work.browser
    yield row("The rest of the listing", list, lambda: document.scanned and not window.jobs.task(Lane.FOLDER))
    bar = browser.grid.verticalScrollBar()
    frames = [gaps(partial(bar.setValue, 60 * step)).max() for step in range(1, 200)]
    yield f"Scroll (median frame {statistics.median(frames):.0f} ms)", "", f"{max(frames):.0f}"
    for title, wanted in {
        "state": Filter(state="untagged"),
        "class": Filter(class_id=1),
        "name": Filter(text="7"),
        "nothing": Filter(),
    }.items():
        yield row(f"Filter by {title}", partial(browser.worklist.narrow, wanted))
    doubts = np.random.default_rng(0).random(count).tolist()
    window.work.learner.uncertainties.update(zip(document.names, doubts, strict=True))
    for order in ("state", "class", "uncertainty", "name"):
        yield row(f"Sort by {order}", partial(browser.worklist.sort, order))

    def tag():
        window.commands["class.2"].trigger()
        window.work.learner.pause()

    browser.worklist.narrow(Filter(state="untagged"))
    yield row("Tag one image, filtered", tag)
    add = partial(os.link, original, folder / "img_new.jpg")
    yield row("Pick up a new file", add, lambda: len(document.names) > count)
    yield row("Select all", browser.grid.selectAll)
    yield row("Tag all", tag)


def main(count=IMAGES):
    with application() as scratch:
        original = make_folder(folder := scratch / "images", count)
        with empty_window() as window:
            QApplication.processEvents()
            print_table(
                f"The grid with {count:,} images, training paused",
                ("Action", "Took (ms)", "Longest stall (ms)"),
                rows(window, folder, original, count),
            )
        print_jobs(scratch / "themes", count)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
