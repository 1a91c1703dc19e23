"""Whole `train` and `segment` processes on ever more small pictures. Give other counts as arguments."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

from tests.benchmarks.report import print_table, timed

COUNTS, MOST_DEEP = (500, 5000, 50_000), 500
SIZE = (128, 96)
COLOURS = {"red": (200, 60, 50), "blue": (50, 80, 200), "yellow": (220, 200, 60)}


def generate(folder, count):
    """A disc on a noisy ground in each, in a subfolder for its colour. No two are the same."""
    rng = np.random.default_rng(0)
    for number in range(count):
        tag = list(COLOURS)[number % len(COLOURS)]
        picture = Image.new("RGB", SIZE, tuple(rng.integers(90, 140, 3)))
        ImageDraw.Draw(picture).circle(
            tuple(rng.uniform(0.3, 0.7, 2) * SIZE), rng.uniform(15, 30), COLOURS[tag]
        )
        noisy = np.clip(picture + rng.normal(0, 6, (*SIZE[::-1], 3)), 0, 255).astype(np.uint8)
        (folder / tag).mkdir(parents=True, exist_ok=True)
        Image.fromarray(noisy).save(folder / tag / f"{number}.jpg")


def peak_of(arguments, cache):
    """Runs the command, and returns its peak memory in MiB."""
    command = [sys.executable, "-m", "tagseg", *arguments]
    process = subprocess.Popen(
        command, stdout=subprocess.DEVNULL, env=os.environ | {"TAGSEG_CACHE": str(cache)}
    )
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{arguments[0]} failed.")
    return usage.ru_maxrss >> (20 if sys.platform == "darwin" else 10)


def measure(count):
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        generate(images := scratch / "images", count)
        for features in ("dct", "deep") if count <= MOST_DEEP else ("dct",):
            bank = scratch / f"{features}.npz"
            for arguments in (
                ["train", images, "--features", features, "-o", bank],
                ["segment", bank, images, "-o", scratch / features],
            ):
                cache = scratch / f"{features}-{arguments[0]}"
                peak, seconds = timed(lambda a=arguments, c=cache: peak_of(a, c))
                held = sum(path.stat().st_size for path in cache.rglob("*.npz"))
                figures = (
                    f"{seconds:.1f}",
                    f"{1000 * seconds / count:.1f}",
                    f"{peak} MiB",
                    f"{held / 1e9:.2f} GB",
                )
                yield f"{count:,}", features, arguments[0], *figures


def main(counts=COUNTS):
    print_table(
        "Many pictures of 128 x 96 pixels, each command from an empty cache",
        ["Images", "Features", "Command", "Seconds", "Milliseconds an image", "Peak memory", "Cache"],
        (row for count in counts for row in measure(count)),
    )


if __name__ == "__main__":
    main([int(count) for count in sys.argv[1:]] or COUNTS)
