"""How long the real window's GUI thread is held up, what its commonest steps cost, and its memory.

With no display, run it under Xvfb or with QT_QPA_PLATFORM=offscreen. Memory is read from Linux's /proc.
"""

import os
import shutil
import statistics
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from PySide6.QtCore import Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from tagseg.formats import read_tags
from tagseg.workflows.projects import create_project, image_names
from tagseg_app.jobs import Lane
from tests.benchmarks.report import DATA, images, print_table
from tests.benchmarks.stroke_latency import LARGE, application, empty_window, enlarge, settle, wait

PAGES, REPEATS, DISTINCT = 500, 3, 6
LINGER = 5  # the memory run stays for one full picture in this many, and skims the rest as a held key does
SQUARE, BRUSH = (4096, 4096), 50
_LEFT = Qt.MouseButton.LeftButton


@contextmanager
def opened(folder):
    with empty_window() as window:
        window.open(folder)
        wait(lambda: window.work.review.subject)
        yield window


def longest_stall(act):
    """The longest gap, in milliseconds, between the ticks of a timer that is due every one."""
    ticks, timer = [time.perf_counter()], QTimer(interval=1)
    timer.setTimerType(Qt.TimerType.PreciseTimer)
    timer.timeout.connect(lambda: ticks.append(time.perf_counter()))
    timer.start()
    act()
    timer.stop()
    return 1000 * np.diff([*ticks, time.perf_counter()]).max()


def breathe():
    wait(lambda: True)


def page(window):
    window.commands["next"].trigger()
    wait(lambda: window.work.review.subject)


def paint(window, steps=30):
    """A line across the picture. Returns each step's CPU time on the GUI thread, repaint included."""
    canvas, seconds = window.work.stage.canvas, []
    height, width = window.work.review.subject.shape
    row = np.random.default_rng(len(window.work.document.project.done)).uniform(0, height)
    points = [canvas.to_screen((0.2 + 0.012 * step) * width, row).toPoint() for step in range(steps)]
    QTest.mousePress(canvas, _LEFT, pos=points[0])
    for point in points[1:]:
        breathe()
        before = time.thread_time()
        QTest.mouseMove(canvas, point)
        for _ in range(2):  # the scene's update, then the paint that it asks for
            QApplication.processEvents()
        seconds.append(time.thread_time() - before)
    QTest.mouseRelease(canvas, _LEFT, pos=points[-1])
    return seconds


def stalls(title, folder, repeats):
    with opened(folder) as window:
        work = window.work
        review = work.review
        settle(window)

        def paging():
            page(window)
            wait(lambda: review.mask is not None)

        def painting():
            before = review.prediction
            paint(window)
            wait(lambda: review.prediction is not before)

        def accepting():
            name = work.document.current
            wait(lambda: review.can_accept)
            window.commands["accept"].trigger()
            wait(lambda: work.document.snapshot.annotation(name).accepted)
            work.document.go_to(name)
            wait(lambda: review.accepted is not None and review.is_editable)
            window.commands["withdraw"].trigger()

        def training():
            paint(window)
            wait(lambda: window.jobs.task(Lane.MODEL))
            paint(window)
            wait(lambda: work.learner.is_idle)

        window.commands["tool.brush"].trigger()
        acts = ((paging, repeats), (painting, repeats), (accepting, repeats), (training, 1))
        return title, *(f"{max(longest_stall(act) for _ in range(times)):.0f}" for act, times in acts)


def next_picture(window, *, cold):
    """CPU milliseconds from the key to the picture on screen, less the reading ahead that follows."""
    document, review, shown = window.work.document, window.work.review, []
    wait(lambda: not window.jobs.task(Lane.PICTURE))

    def draw(_):
        window.work.stage.canvas.repaint()
        shown.append(time.process_time())

    review.loader.drafted.connect(draw)
    before, own = time.process_time(), time.thread_time()
    document.step(5 if cold else 1)
    if review.subject:
        draw(None)
        shown[0] = before + time.thread_time() - own
    wait(lambda: shown and review.subject)
    review.loader.drafted.disconnect(draw)
    return 1000 * (shown[0] - before)


def steps(folder, square, repeats):
    with opened(folder) as window:
        settle(window)
        for title, cold in (("prefetched", False), ("cold, as a draft", True)):
            times = [next_picture(window, cold=cold) for _ in range(repeats)]
            yield f"Next 12 MP JPEG, {title}", f"{statistics.median(times):.1f}"
    with opened(square) as window:
        window.commands["tool.brush"].trigger()
        window.work.toolbox.resize(BRUSH)
        settle(window)
        yield f"{BRUSH}-pixel brush step on 4096 x 4096", f"{1000 * statistics.median(paint(window)):.1f}"


def memory(folder, pages):
    with opened(folder) as window:
        review, drafts = window.work.review, []
        review.loader.drafted.connect(lambda _: drafts.append(True))
        for done in range(1, pages + 1):
            drafts.clear()
            window.commands["next"].trigger()
            wait(lambda done=done: review.subject or (drafts and done % LINGER))
            if done % max(1, pages // 5) == 0:
                resident = int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")
                yield done, resident >> 20


def main(pages=PAGES, repeats=REPEATS):
    photos = images("photos", "train", "images")
    with application() as scratch:
        small, large, many, some, square = folders = [scratch / name for name in "abcde"]
        for folder in folders:
            folder.mkdir()
        for photo in photos:
            shutil.copyfile(photo, small / photo.name)
        tags = read_tags(DATA / "photos/train/tags.csv", image_names(small)).by_image
        chosen = photos[:: len(photos) // DISTINCT][:DISTINCT]
        for photo in chosen:
            enlarge(photo, LARGE, large / photo.name)
        for folder, count in ((many, pages + 1), (some, 6 * repeats + 1)):
            for number in range(count):
                (folder / f"{number:04}.jpg").hardlink_to(large / chosen[number % DISTINCT].name)
        enlarge(photos[0], SQUARE, square / "square.jpg")
        create_project(small, tags)
        create_project(large, {photo.name: tags[photo.name] for photo in chosen})

        print_table(
            "Memory while paging through 12 MP JPEGs", ("Images", "Resident (MiB)"), memory(many, pages)
        )
        print_table("Steps, with their repaint", ("Step", "Median CPU (ms)"), steps(some, square, repeats))
        print_table(
            "Longest stall of the GUI thread (ms)",
            ("Pictures", "Paging", "Painting", "Accepting", "Training"),
            (stalls(*case, repeats) for case in (("Photos", small), ("12 MP JPEGs", large))),
        )


if __name__ == "__main__":
    main()
