"""Retraining and segmenting beside the Convpaint-style peer, and how training grows with the folder."""

import csv
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from PIL import Image

import tagseg
from tests.benchmarks.accuracy import train
from tests.benchmarks.peer_scores import training_samples
from tests.benchmarks.peers import PEERS
from tests.benchmarks.report import DATA, images, print_table, timed

PEER = PEERS["Convpaint-style"]
NAMES = (DATA / "photos" / "classes.txt").read_text().splitlines()


def row(job, ours, theirs):
    return job, f"{ours:.2f} s", f"{theirs:.2f} s", f"{theirs / ours:.1f}"


def beside_the_peer(scratch):
    samples = training_samples("photos", PEER.features, ["strokes", "masks"])
    train("photos", tags="tags.csv", labels="strokes")
    train("photos", labels="masks")
    bank, from_tags = timed(lambda: train("photos", tags="tags.csv", labels="strokes"), 3)
    _, theirs = timed(lambda: PEER.fit(samples["strokes"]))
    yield row("Retrain on photos: our tags and strokes, its strokes", from_tags, theirs)
    model, theirs = timed(lambda: PEER.fit(samples["masks"]))
    yield row("Retrain on photos: our tags and strokes, its full masks", from_tags, theirs)
    yield row("Retrain on photos: full masks", timed(lambda: train("photos", labels="masks"))[1], theirs)

    large = scratch / "large"
    large.mkdir()
    for path in images("photos", "test", "images")[:8]:
        Image.open(path).resize((4240, 2830), Image.Resampling.BICUBIC).save(large / path.name, quality=92)
    tagseg.segment(bank, next(large.iterdir()), scratch / "compiled")
    os.environ["TAGSEG_CACHE"] = str(scratch / "empty cache")
    for job, folder in [
        ("Segment 59 new photos", DATA / "photos/test/images"),
        ("Segment 8 of 12 MP", large),
    ]:
        _, ours = timed(lambda f=folder: tagseg.segment(bank, f, scratch / "ours", overwrite=True))
        _, theirs = timed(
            lambda f=folder: PEER.segment(model, sorted(f.iterdir()), scratch / f.name / "peer", NAMES)
        )
        yield row(job, ours, theirs)


def growth(scratch):
    """Whole `tagseg train` processes on an empty cache. The larger folder adds nine crops of each photo."""
    with (DATA / "photos/train/tags.csv").open() as file:
        rows = list(csv.DictReader(file))[::2]
    for copies in (1, 10):
        folder = scratch / f"{copies} copies"
        folder.mkdir()
        lines = ["image,tags"]
        for copy in range(copies):
            for each in rows:
                photo = Image.open(DATA / "photos/train/images" / each["image"])
                photo.crop((copy, copy, *photo.size)).save(folder / f"{copy}_{each['image']}", quality=95)
                lines.append(f"{copy}_{each['image']},{each['tags']}")
        (folder / "tags.csv").write_text("\n".join(lines))
        command = [
            sys.executable,
            "-m",
            "tagseg",
            "train",
            folder,
            "--tags",
            folder / "tags.csv",
            "--overwrite",
        ]
        environment = os.environ | {"TAGSEG_CACHE": str(folder / ".cache")}
        cells = []
        for _ in ("cold", "warm"):
            process = subprocess.Popen(
                [*command, "-o", scratch / "bank.npz"], env=environment, stdout=subprocess.DEVNULL
            )
            (_, status, usage), seconds = timed(lambda pid=process.pid: os.wait4(pid, 0))
            assert status == 0
            cells.append(f"{seconds:.1f} s, {usage.ru_maxrss >> 10} MiB")
        yield len(lines) - 1, *cells


def main():
    with tempfile.TemporaryDirectory() as scratch:
        if "growth" in sys.argv:
            print_table("Training time and peak memory", ["Images", "New", "Cached"], growth(Path(scratch)))
        else:
            print_table(
                "Speed", ["Job", "TagSeg", "Convpaint-style", "Ratio"], beside_the_peer(Path(scratch))
            )


if __name__ == "__main__":
    main()
