"""A tiled JPEG TIFF with no pyramid, through `tagseg segment` and through the window.

    python -m tests.benchmarks.gigapixel [SIDE [dct|deep]]

The bank is trained on twelve tagged crops of 1,024 pixels. Each run is a process of its own, with an empty
cache. With no display, use Xvfb or QT_QPA_PLATFORM=offscreen.
"""

import gc
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import tifffile

import tagseg
from tagseg.segmentation import Settings
from tagseg.workflows.projects import create_project
from tests.benchmarks.report import print_table
from tests.large_pictures import NAMES, scene, write_crops, write_scene

CELL, CROP = 480, 1024
_MEASURED = (
    "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True); "
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss >> 10)"
)


def run(cache, *arguments):
    """Python's seconds, its peak of resident memory, and the last line that it printed."""
    start = time.perf_counter()
    # By way of a small process: a child's peak starts at its parent's size.
    command = [sys.executable, "-c", _MEASURED, sys.executable, *map(str, arguments)]
    done = subprocess.run(
        command, env=os.environ | {"TAGSEG_CACHE": str(cache)}, check=True, stdout=subprocess.PIPE, text=True
    )
    *said, peak = ["", *done.stdout.splitlines()]
    return time.perf_counter() - start, f"{int(peak):,} MiB", said[-1]


def ious(path, bank):
    """Of each class, over every seventh tile."""
    ids = [next(label.id for label in bank.classes if label.name == name) for name in NAMES[1:]]
    counts = np.zeros((2, 2))
    with tifffile.TiffFile(path) as file:
        for number, (tile, (_, _, top, left, _), _) in enumerate(
            file.pages.first.segments(buffersize=1 << 16)
        ):
            if number % 7 == 0:
                found = tile[0, : file.pages.first.imagelength - top, : file.pages.first.imagewidth - left, 0]
                truth = scene(top, left, *found.shape, CELL)[1]
                for kind, class_id in enumerate(ids):
                    ours, true = found == class_id, truth == kind + 1
                    counts[kind] += (ours & true).sum(), (ours | true).sum()
    return counts[:, 0] / counts[:, 1]


def in_the_window(folder):
    """Open, pan at every zoom, paint, and pan again while it trains and segments."""
    from PySide6.QtCore import QPointF, QSettings
    from PySide6.QtWidgets import QApplication

    from tagseg_app.jobs import Lane
    from tagseg_app.theme import apply_theme
    from tests.benchmarks.stroke_latency import wait
    from tests.benchmarks.window_stalls import breathe, longest_stall, opened, paint

    gc.disable()
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(folder.parent))
    apply_theme(QApplication(["TagSeg"]))
    start = time.perf_counter()
    with opened(folder) as window:
        first, work = time.perf_counter() - start, window.work
        canvas, sharp = work.stage.canvas, []

        def pan():
            canvas.fit()
            for _ in range(8):
                canvas.zoom(2)
                for _ in range(15):
                    canvas.pan(QPointF(), QPointF(30, 18))
                    breathe()
                stopped = time.perf_counter()
                wait(lambda: not window.jobs.task(Lane.CLOSEUP))
                sharp.append(time.perf_counter() - stopped)

        stall = longest_stall(pan)
        wait(lambda: work.review.mask is not None)
        masked = time.perf_counter() - start
        canvas.fit()
        window.commands["tool.brush"].trigger()
        paint(window)
        busy_stall = longest_stall(pan)
        wait(lambda: work.learner.is_idle)
    figures = [
        f"{first:.1f} s",
        f"{masked:.1f} s",
        f"{stall:.0f} ms",
        f"{busy_stall:.0f} ms",
        f"{max(sharp):.2f} s",
    ]
    print(json.dumps(figures))


def main(side=32_768, features="dct"):
    side = int(side)
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        os.environ["TAGSEG_CACHE"], folder = str(scratch / "cache"), scratch / "images"
        create_project(folder, write_crops(folder, CROP, CELL), Settings(features=features))
        bank = tagseg.train(folder, scratch / "x.bank")
        write_scene(folder / "0.tif", (side, side), CELL, compression="jpeg", bigtiff=True)
        title = f"{side:,} x {side:,} pixels, {features} features"

        command = (
            "segment",
            scratch / "x.bank",
            folder / "0.tif",
            "-o",
            scratch / "masks",
            "--format",
            "tiff",
        )
        seconds, peak, _ = run(scratch / "a", "-m", "tagseg", *command)
        scores = (f"{100 * iou:.1f}" for iou in ious(scratch / "masks/0.tif", bank))
        header = ["Time", "Peak memory", "Stripes IoU", "Dots IoU"]
        print_table(f"`tagseg segment` on {title}", header, [(f"{seconds:.0f} s", peak, *scores)])

        _, peak, said = run(scratch / "b", "-m", __spec__.name, "window", folder)
        header = ["First picture", "First mask", "Longest stall, panning", "After a stroke", "Sharp within"]
        print_table(f"The window on {title}", [*header, "Peak memory"], [(*json.loads(said), peak)])


if __name__ == "__main__":
    if sys.argv[1:2] == ["window"]:
        in_the_window(Path(sys.argv[2]))
    else:
        main(*sys.argv[1:])
