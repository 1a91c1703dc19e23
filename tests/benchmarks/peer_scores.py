"""How well the peers segment each case's test images, from its strokes and from its full masks."""

import argparse
import itertools
import tempfile
from pathlib import Path

from tagseg.images import read_image
from tests.benchmarks.peers import PEERS, mask_folder, on_every_core, sample
from tests.benchmarks.report import CASES, DATA, images, print_table, score

PIXELS_PER_IMAGE = {"strokes": None, "masks": 200}


def training_samples(case, features, given):
    """For each kind of label in `given`, the samples of every training image that has one."""

    def label_files(path):
        files = {kind: DATA / case / "train" / kind / f"{path.stem}.png" for kind in given}
        return {kind: file for kind, file in files.items() if file.exists()}

    def samples(path):
        grid = features(read_image(path))
        return {
            kind: sample(grid, read_image(file, indices=True).pixels, PIXELS_PER_IMAGE[kind])
            for kind, file in label_files(path).items()
        }

    found = on_every_core(samples, list(filter(label_files, images(case, "train", "images"))))
    return {kind: [image[kind] for image in found if kind in image] for kind in given}


def scores(case, features, peers, given, scratch):
    """By (kind of label, peer), for peers that share `features`, so that each image is encoded once."""
    samples = training_samples(case, features, given)
    models = {(kind, peer): PEERS[peer].fit(samples[kind]) for kind, peer in itertools.product(given, peers)}
    paths = images(case, "test", "images")
    names = (DATA / case / "classes.txt").read_text().splitlines()
    folders = {run: mask_folder(scratch.joinpath(*run), paths, names) for run in models}

    def write(path):
        picture = read_image(path)
        grid = features(picture)
        for (kind, peer), model in models.items():
            folders[kind, peer].write(path.name, PEERS[peer].predict(model, grid, picture.pixels.shape[:2]))

    on_every_core(write, paths)
    return {run: score(case, scratch.joinpath(*run)) for run in models}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", default=CASES, help=f"default: {' '.join(CASES)}")
    parser.add_argument("--given", nargs="+", choices=PIXELS_PER_IMAGE, default=list(PIXELS_PER_IMAGE))
    parser.add_argument("--peers", nargs="+", choices=PEERS, default=list(PEERS))
    options = parser.parse_args()
    cells = {run: [] for run in itertools.product(options.given, options.peers)}
    for case in options.cases:
        for features, peers in itertools.groupby(options.peers, lambda peer: PEERS[peer].features):
            with tempfile.TemporaryDirectory() as scratch:
                for run, found in scores(case, features, list(peers), options.given, Path(scratch)).items():
                    cells[run].append(f"{found['miou']} / {found['boundary_f']}")
    rows = [(*run, *row) for run, row in cells.items()]
    print_table("Peers: mIoU / boundary F", ["Given", "Method", *options.cases], rows)


if __name__ == "__main__":
    main()
