"""What the benchmarks share. Each is a module whose `main()` prints Markdown tables."""

import json
import statistics
import subprocess
import sys
import time
from pathlib import Path

from tagseg.images import find_images

SHARED = Path(__file__).resolve().parents[3] / "shared"
DATA = SHARED / "data"
CASES = ("photos", "things", "steel", "aerial")


def images(*parts):
    """The pictures in a folder of the data, as in `images("steel", "test", "images")`."""
    folder = DATA.joinpath(*parts)
    if not folder.is_dir():
        raise SystemExit(f"{folder}: is missing. This benchmark needs the data in ../shared/data.")
    return find_images(folder)


def score(case, masks):
    """`miou`, `boundary_f`, `pixel_accuracy` and per-class `iou` of a folder of masks."""
    command = [sys.executable, SHARED / "tools" / "score.py", DATA / case, masks]
    return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)


def timed(work, repeats=1):
    """What `work()` returns, and the median of the seconds that it takes."""
    seconds = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = work()
        seconds.append(time.perf_counter() - start)
    return result, statistics.median(seconds)


def print_table(title, header, rows):
    """Rows appear as they are computed, if `rows` is a generator."""
    print(f"### {title}\n\n| {' | '.join(header)} |\n{'|---' * len(header)}|", flush=True)
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)
    print()
