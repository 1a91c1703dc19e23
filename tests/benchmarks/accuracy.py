"""Our masks on each case's test images, from each kind of supervision."""

import argparse
import tempfile
from pathlib import Path

import tagseg
from tests.benchmarks.report import CASES, DATA, print_table, score

RUNS = {
    "tags": {"tags": "tags.csv"},
    "tags + strokes": {"tags": "tags.csv", "labels": "strokes"},
    "strokes": {"labels": "strokes"},
    "full masks": {"labels": "masks"},
    "tags, `dct`": {"tags": "tags.csv", "features": "dct"},
    "tags, paper": {"tags": "tags.csv", "method": "paper"},
    "tags, paper, `dct`": {"tags": "tags.csv", "method": "paper", "features": "dct"},
    "tags, paper, `dct`, RBF": {"tags": "tags.csv", "method": "paper", "features": "dct", "kernel": "rbf"},
}


def train(case, *, tags=None, labels=None, **choices):
    """`tags` and `labels` are relative to the case's training folder."""
    folder = DATA / case / "train"
    return tagseg.train(
        folder / "images",
        tags=tags and folder / tags,
        labels=labels and folder / labels,
        classes=labels and DATA / case / "classes.txt",
        **choices,
    )


def scored(case, bank):
    with tempfile.TemporaryDirectory() as masks:
        tagseg.segment(bank, DATA / case / "test" / "images", Path(masks))
        return score(case, masks)


def cell(case, bank):
    found = scored(case, bank)
    return f"{found['miou']} / {found['boundary_f']}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", nargs="+", choices=RUNS, default=list(RUNS))
    rows = (
        [run, *(cell(case, train(case, **RUNS[run])) for case in CASES)] for run in parser.parse_args().runs
    )
    print_table("TagSeg: mIoU / boundary F", ["Given", *CASES], rows)


if __name__ == "__main__":
    main()
