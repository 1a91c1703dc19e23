"""The window's speed beside labelme's and napari's, all measured alike, from outside.

Each runs maximised in a fresh process. A figure is the CPU time of all its threads, from the input until the
result is in the X server's frame buffer; so napari's includes OpenGL in software. It needs Linux, Xvfb,
openbox and xdotool. `--peers PYTHON` names an interpreter that has labelme 7 and napari.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, contextmanager
from itertools import product
from pathlib import Path

import numpy as np
from PIL import Image

from tagseg.segmentation import Settings
from tagseg.workflows.projects import create_project
from tests.benchmarks.report import print_table

WIDTH, HEIGHT = 1366, 768
SPOT = (800, 380)  # on the canvas of all three
BRUSH, STEP = 50, 10  # in the picture's pixels, and in the screen's
# Each picture has its own, so that one pixel of the screen tells which is on show.
COLORS = list(product((40, 120, 200), (70, 170), (20, 220)))
_MAXIMISE = """<openbox_config xmlns="http://openbox.org/3.4/rc"><applications>
<application type="normal"><maximized>yes</maximized></application></applications></openbox_config>"""
_GUEST = Path(__file__).with_name("window_guest.py")
_PATIENCE = 60  # seconds


@contextmanager
def running(*command, **options):
    with subprocess.Popen(list(map(str, command)), **options) as process:
        try:
            yield process
        finally:
            process.terminate()


def wait(condition, what):
    deadline = time.monotonic() + _PATIENCE
    while not condition():
        if time.monotonic() > deadline:
            raise SystemExit(f"Gave up waiting for {what}.")
        time.sleep(0.001)


def cpu(process):
    """Milliseconds so far, by Linux's clock for that process, with those of its finished children."""
    children = Path(f"/proc/{process.pid}/stat").read_text().rpartition(")")[2].split()[13:15]
    own = time.clock_gettime(~process.pid << 3 | 2)
    return 1000 * (own + sum(map(int, children)) / os.sysconf("SC_CLK_TCK"))


def peak_mib(process):
    return int(Path(f"/proc/{process.pid}/status").read_text().partition("VmHWM:")[2].split()[0]) / 1024


def rest(process, seconds=0.25):
    def is_idle():
        before = cpu(process)
        time.sleep(seconds)
        return cpu(process) - before < 20 * seconds

    wait(is_idle, "the window to rest")


def order(process, words):
    print(words, file=process.stdin, flush=True)


class Desktop:
    def __init__(self, stack, scratch, display):
        self.environment = os.environ | {"QT_QPA_PLATFORM": "xcb", "QT_SCALE_FACTOR": "1"}
        self.environment["TAGSEG_CACHE"] = os.environ.get("TAGSEG_CACHE", str(scratch / "cache"))
        self._scratch = scratch
        options = ("-screen", 0, f"{WIDTH}x{HEIGHT}x24", "-fbdir", scratch, "-nocursor", "-displayfd", 1)
        server = stack.enter_context(running("Xvfb", *display, *options, stdout=subprocess.PIPE, text=True))
        self.environment["DISPLAY"] = f":{int(server.stdout.readline())}"
        file = np.memmap(scratch / "Xvfb_screen0", np.uint8, "r")
        self._screen = file[-4 * WIDTH * HEIGHT :].reshape(HEIGHT, WIDTH, 4)[..., 2::-1]
        (rules := scratch / "openbox.xml").write_text(_MAXIMISE)
        ready = scratch / "ready"
        stack.enter_context(self.start("openbox", "--config-file", rules, "--startup", f"touch {ready}"))
        wait(ready.exists, "openbox")

    def start(self, *command):
        """With no preferences, and none left behind."""
        home = tempfile.mkdtemp(dir=self._scratch)
        environment = self.environment | {"HOME": home, "XDG_CONFIG_HOME": home}
        environment["XDG_CACHE_HOME"] = os.environ.get("XDG_CACHE_HOME", str(Path.home() / ".cache"))
        return running(*command, env=environment, stdin=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True)

    def send(self, *events):
        subprocess.run(["xdotool", *map(str, events)], env=self.environment, check=True)

    def shows(self, number, at=SPOT):
        return np.abs(self._screen[at[::-1]].astype(int) - COLORS[number]).max() < 20

    @contextmanager
    def window(self, *command):
        """Entered as the first picture appears."""
        wait(lambda: not any(map(self.shows, range(len(COLORS)))), "the last window to close")
        with self.start(*command) as process:
            wait(lambda: self.shows(0) or process.poll() is not None, f"the picture in {command}")
            if process.poll() is not None:
                raise SystemExit(f"{' '.join(map(str, command))}: stopped. Run it to see why.")
            yield process


def make_folder(folder, width, height, count):
    """Grain makes a file as costly to decode as a camera's. Built-in features need no download."""
    folder.mkdir()
    grain = np.random.default_rng(0).integers(0, 21, (height, width, 3), np.uint8)
    for number, color in enumerate(COLORS[:count]):
        Image.fromarray(grain + np.uint8(color) - 10).save(folder / f"{number:02}.jpg", quality=92)
    create_project(folder, {"00.jpg": ["thing"]}, Settings(features="dct"))
    return folder


def launch(desktop, command, repeats):
    """The first run only warms the disk's cache."""
    runs = []
    for _ in range(repeats + 1):
        with desktop.window(*command) as process:
            runs.append((cpu(process), peak_mib(process)))
    return np.median(runs[1:], axis=0)


def next_picture(desktop, command, repeats):
    """Prefetched is the D key. Cold is a jump, in the list of files, to one that was never a neighbour."""
    with desktop.window(*command) as process:

        def cost(number, go):
            rest(process)
            before = cpu(process)
            go()
            wait(lambda: desktop.shows(number), f"picture {number} in {command}")
            return cpu(process) - before

        rest(process, 1)
        steps = range(1, repeats + 1)
        prefetched = [cost(number, lambda: desktop.send("key", "d")) for number in steps]
        cold = [cost(repeats + 2 * n, lambda n=n: order(process, f"row {repeats + 2 * n}")) for n in steps]
    return statistics.median(prefetched), statistics.median(cold)


def brush_step(desktop, command, steps=20):
    with desktop.window(*command) as process:
        rest(process, 1)
        order(process, f"brush {BRUSH}")
        rest(process)
        x, y = SPOT[0], SPOT[1] - STEP * steps // 2
        desktop.send("mousemove", x, y, "mousedown", 1)
        rest(process)
        before = cpu(process)
        for at in ((x, y + STEP * (step + 1)) for step in range(steps)):
            desktop.send("mousemove", *at)
            wait(lambda at=at: not desktop.shows(0, at), f"paint in {command}")
        spent = cpu(process) - before
        desktop.send("mouseup", 1)
    return (spent / steps,)


def rows(desktop, scratch, peers, repeats):
    small = make_folder(scratch / "small", 640, 480, 3)
    large = make_folder(scratch / "large", 4000, 3000, 3 * repeats + 1)
    square = make_folder(scratch / "square", 4096, 4096, 1)

    def compare(titles, measure, ours, name, theirs):
        figures = measure(ours)
        others = [f"{name}: {figure:.1f}" for figure in measure(theirs)] if peers else [""] * len(titles)
        return zip(titles, (f"{figure:.1f}" for figure in figures), others, strict=True)

    programs = [Path(sys.executable).with_name("tagseg"), Path(peers or "python").with_name("labelme")]
    for size, folder in (("0.3 MP", small), ("12 MP", large)):
        yield from compare(
            (f"Launch to first image, {size} (ms)", "Peak memory by then (MiB)"),
            lambda command: launch(desktop, command, repeats),
            (programs[0], "open", folder),
            "labelme",
            (programs[1], folder),
        )
    tagseg = (sys.executable, "-P", _GUEST, "tagseg", "open")
    yield from compare(
        ("Next 12 MP JPEG, prefetched (ms)", "Next 12 MP JPEG, cold (ms)"),
        lambda command: next_picture(desktop, command, repeats),
        (*tagseg, large),
        "labelme",
        (peers, "-P", _GUEST, "labelme", large),
    )
    yield from compare(
        (f"{BRUSH}-pixel brush step with repaint, 4096 x 4096 (ms)",),
        lambda command: brush_step(desktop, command),
        (*tagseg, square),
        "napari",
        (peers, "-P", _GUEST, "napari", square / "00.jpg", BRUSH),
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peers", metavar="PYTHON", default=os.environ.get("PEERS_PYTHON"))
    parser.add_argument("--repeats", type=int, choices=(1, 2, 3), default=3)
    parser.add_argument("--display", nargs=1, default=[], help="for Xvfb, such as :9; a free one by default")
    options = parser.parse_args()
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        figures = rows(Desktop(stack, scratch, options.display), scratch, options.peers, options.repeats)
        print_table("The window, in CPU time", ("Measure", "TagSeg", "Peer"), figures)


if __name__ == "__main__":
    main()
