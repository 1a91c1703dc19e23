"""Every job as a whole process, the first run after installing included, and as a call from Python."""

import os
import shutil
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image

import tagseg
from tagseg.cli.commands import app
from tests.benchmarks.report import DATA, images, print_table, timed

JOBS = {
    "`--help`": "--help",
    "`train`, 50 photos": "train tagged -o bank.npz",
    "`segment`, one photo": "segment bank.npz one -o masks",
    "`segment`, one of 12 megapixels": "segment bank.npz large -o masks",
    "`segment`, 100 photos": "segment bank.npz many -o masks",
    "`discover`, one photo": "discover one -o groups",
    "`import`, 50 tags": "import tags.csv tagged",
    "`export`, 50 photos as COCO": "export tagged --format coco -o coco",
    "`suggest`, 100 photos from 50": "suggest tagged many -o suggested.csv",
    "`search`, one photo among 100": "search one many -o found.csv",
    "`compare`, 50 photos, every method": "compare tagged -o compared",
    "`duplicates`, 100 photos": "duplicates many -o copies.csv",
    "`restore`, one photo": "restore one -o clean",
    "`restore`, one of 12 megapixels": "restore large -o clean",
    "`tumor segment`, one volume with a box": "tumor segment scan --boxes boxes.csv -o tumor",
}


def lay_out(folder):
    """Pictures that no setting was chosen on: the test parts of `themes` and `tumor-volumes`."""
    photos = images("themes", "test")
    tagged = [path for first in range(0, 150, 30) for path in photos[first : first + 10]]
    places = {folder / "tagged" / path.parent.name / path.name: path for path in tagged}
    places |= {folder / "many" / path.name: path for path in photos[200:]}
    scan = images("tumor-volumes", "test", "images")[0]
    for place, path in (places | {folder / "scan" / scan.name: scan}).items():
        place.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, place)
    for name, size in [("one", (640, 480)), ("large", (4240, 2830))]:
        (folder / name).mkdir()
        smooth = np.asarray(Image.open(photos[20]).resize(size, Image.Resampling.BICUBIC))
        grainy = np.clip(smooth + np.random.default_rng(0).normal(0, 5, smooth.shape), 0, 255)
        Image.fromarray(grainy.astype(np.uint8)).save(folder / name / "photo.jpg", quality=95)
    rows = "".join(f"{path.parent.name}/{path.name},{path.parent.name}\n" for path in tagged)
    (folder / "tags.csv").write_text(f"image,tags\n{rows}")
    boxes = (DATA / "tumor-volumes/test/boxes.csv").read_text().splitlines()
    (folder / "boxes.csv").write_text("\n".join([boxes[0], *(row for row in boxes if scan.name in row)]))


def rows(scratch, wanted):
    installed = scratch / "installed"  # what outlives a first run: the encoder's graph, and the vocabularies
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # pip compiles what it installs
    os.environ["TAGSEG_CACHE"] = str(installed)
    tagseg.compare("tagged", methods=["average"])
    for entry in installed.glob("features/*/*"):
        if entry.stat().st_size < 100_000:
            entry.unlink()

    def use_cache(seed=None):
        shutil.rmtree(scratch / "cache", ignore_errors=True)
        if seed:
            shutil.copytree(seed, scratch / "cache")
        os.environ["TAGSEG_CACHE"] = str(scratch / "cache")

    for number, (job, line) in enumerate(JOBS.items()):
        if wanted and line.split()[0] not in (*wanted, "train"):
            continue
        arguments = line.split() + ["--overwrite"] * ("-o" in line.split())

        def process(arguments=arguments, **environment):
            command = [sys.executable, "-m", "tagseg", *arguments]
            return timed(partial(subprocess.run, command, env=os.environ | environment, check=True))[1]

        def call(arguments=arguments):
            return timed(lambda: app(arguments, standalone_mode=False))[1]

        compiled = {"NUMBA_CACHE_DIR": str(scratch / f"compiled {number}")}
        use_cache()
        first = process(**compiled)
        use_cache(installed)
        new, again = process(**compiled), process(**compiled)
        call()
        use_cache(installed)
        yield job, *(f"{seconds:.2f}" for seconds in (first, new, again, call()))


def main(*wanted):
    with tempfile.TemporaryDirectory() as name:
        os.chdir(name)
        lay_out(Path(name))
        header = ["Job", "First run", "New pictures", "The same again", "From Python, new pictures"]
        print_table("Seconds for each job", header, list(rows(Path(name), wanted)))


if __name__ == "__main__":
    main(*sys.argv[1:])
