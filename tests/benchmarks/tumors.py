"""Tumor masks on real scans: `scores`, `published`, `robustness` and `speed`. Name any, or run them all."""

import csv
import functools
import os
import sys
import tempfile
from dataclasses import replace

import numpy as np
from scipy import ndimage

from tagseg.classes import LabelClass, default_color
from tagseg.errors import stop
from tagseg.images import read_image
from tagseg.parallel import each
from tagseg.progress import silent
from tagseg.tumor import outline, train_model
from tagseg.tumor.frame import grown, overlap, whole
from tagseg.tumor.scan import Case, Scan
from tagseg.workflows.tumors import scan_of
from tests.benchmarks.report import DATA, print_table, timed
from tests.benchmarks.tumor_baselines import BASELINES

KINDS = ("tumor-slices", "tumor-volumes")
HEADER = ["Method", "Slices: Dice", "CR", "Excess", "Volumes: Dice", "CR", "Excess", "Active", "Necrotic"]


@functools.cache
def cases(kind, part):
    with (DATA / kind / part / "boxes.csv").open() as file:
        return [
            Case(
                scan_of(read_image(DATA / kind / part / "images" / row["image"])),
                read_image(DATA / kind / part / "masks" / row["image"], indices=True).pixels.astype(
                    np.uint16
                ),
                (tuple(slice(*map(int, side.split(":"))) for side in row["box"].split()),),
            )
            for row in csv.DictReader(file)
        ]


def trained(kind, examples, method="default"):
    names = (DATA / kind / "classes.txt").read_text().splitlines()
    classes = [LabelClass(number, name, default_color(number)) for number, name in enumerate(names)][1:]
    return train_model([lambda case=case: case for case in examples], classes, method=method)


@functools.cache
def model_of(kind, method="default"):
    return trained(kind, cases(kind, "train"), method)


def dice(found, true):
    return 2 * (found & true).sum() / max(1, found.sum() + true.sum())


def measured(segment, examples):
    """Means of Dice, correspondence ratio, false voxels per true one, and each part's Dice."""

    def measure(case):
        labels = segment(case)
        found, true = labels > 0, case.labels > 0
        match, excess = (found & true).sum() / true.sum(), (found & ~true).sum() / true.sum()
        return (
            dice(found, true),
            match - excess / 2,
            excess,
            *(dice(labels == k, case.labels == k) for k in (1, 2)),
        )

    return np.mean(
        [row for _, row in each(measure, examples, stage="", progress=silent, failed=stop)], axis=0
    )


def boxed(model=None):
    return lambda case: outline(case.scan, model=model, boxes=case.boxes)


def unboxed(model):
    return lambda case: outline(case.scan, model=model)


def row(name, segmenter, *, parts=True):
    slices, volumes = (measured(segmenter(kind), cases(kind, "test")) for kind in KINDS)
    cells = [f"{figure:.3f}" for figure in (*slices[:3], *volumes)]
    return name, *(cells if parts else [*cells[:-2], "", ""])


def scores():
    runs = {
        "No training": lambda kind: boxed(),
        "Trained": lambda kind: boxed(model_of(kind)),
        "Trained, no box": lambda kind: unboxed(model_of(kind)),
    }
    print_table("The default method", HEADER, (row(*run) for run in runs.items()))

    model, in_volume, alone = model_of("tumor-volumes"), [], []
    for case in cases("tumor-volumes", "test"):
        healthy = np.flatnonzero(~case.labels.any(axis=(0, 1)) & case.scan.voxels.any(axis=(0, 1)))
        in_volume.extend(~outline(case.scan, model=model).any(axis=(0, 1))[healthy])
        alone.extend(
            not outline(Scan(case.scan.voxels[..., k], (1, 1)), model=model).any() for k in healthy[::4]
        )
    rows = [("Within their volume", in_volume), ("Every fourth, as a 2D picture", alone)]
    header = ["Tumor-free slices", "Count", "Left empty"]
    print_table("With no box", header, [(name, len(found), f"{np.mean(found):.0%}") for name, found in rows])


def published():
    def rows():
        for method in ("ksca", "spectral", "kscsa"):
            yield row(f"`{method}`", lambda kind, method=method: boxed(model_of(kind, method)))
        for name, baseline in BASELINES.items():
            yield row(name, lambda _, f=baseline: lambda case: f(case.scan, case.boxes[0]), parts=False)

    print_table("Published variants and baselines, given the box", HEADER, rows())


def rescaled(case):
    return replace(case, scan=replace(case.scan, voxels=7.3 * (case.scan.voxels / 1000) ** 0.8))


def biased(case):
    ramps = sum(
        np.meshgrid(*(np.linspace(-0.3, 0.3, n) for n in case.labels.shape), indexing="ij", sparse=True)
    )
    return replace(case, scan=replace(case.scan, voxels=case.scan.voxels * np.exp(ramps, dtype=np.float32)))


def thickened(case):
    """Every third sample along the last axis, each the mean of three."""
    voxels = ndimage.uniform_filter1d(case.scan.voxels, 3)[..., 1::3]
    *others, last = case.boxes[0]
    box = (*others, slice(last.start // 3, min(-(-last.stop // 3), voxels.shape[-1])))
    return Case(Scan(voxels, (*case.scan.spacing[:-1], 3.0)), case.labels[..., 1::3], (box,))


def reboxed(case, looseness):
    tight = ndimage.find_objects((case.labels > 0).view(np.uint8))[0]
    return replace(case, boxes=(overlap(grown(tight, looseness), whole(case.labels.shape)),))


def robustness():
    """Slices are the test part. Volumes are all twelve, each by a model of the other two thirds."""
    changes = {
        "As given": lambda case: case,
        "Intensities scaled, with gamma 0.8": rescaled,
        "Bias field, 30% along each axis": biased,
        "One axis at a third of the resolution": thickened,
        "Tight boxes": functools.partial(reboxed, looseness=1),
        "Boxes twice the tumor's size": functools.partial(reboxed, looseness=2),
    }
    volumes = cases("tumor-volumes", "train") + cases("tumor-volumes", "test")
    folds = [
        (trained("tumor-volumes", [c for n, c in enumerate(volumes) if n % 3 != k]), volumes[k::3])
        for k in range(3)
    ]
    groups = [[(model_of("tumor-slices"), cases("tumor-slices", "test"))], folds]

    def cell(group, change, segmenter):
        means = [measured(segmenter(model), list(map(change, held)))[0] for model, held in group]
        return f"{np.mean(means):.3f}"

    def rows():
        for name, change in changes.items():
            yield name, *(cell(group, change, way) for group in groups for way in (lambda _: boxed(), boxed))
        yield (
            "No box",
            *(figure for group in groups for figure in ("", cell(group, changes["As given"], unboxed))),
        )

    print_table(
        "Dice", ["Change", "Slices: no training", "Trained", "Volumes: no training", "Trained"], rows()
    )


def speed():
    models = {kind: model_of(kind) for kind in KINDS}

    def median(segment, kind):
        examples = cases(kind, "test")[:20]
        segment(cases(kind, "train")[0])
        with tempfile.TemporaryDirectory() as os.environ["TAGSEG_CACHE"]:
            return (
                f"{1000 * np.median([timed(lambda case=case: segment(case))[1] for case in examples]):.0f} ms"
            )

    runs = {"Box, no training": lambda _: boxed(), "Box, trained": boxed, "No box": unboxed}
    rows = ([name, *(median(way(models[kind]), kind) for kind in KINDS)] for name, way in runs.items())
    print_table("From a loaded scan to its mask, with nothing cached", ["Job", "Slice", "Volume"], rows)


def main():
    for table in (scores, published, robustness, speed):
        if table.__name__ in sys.argv or len(sys.argv) == 1:
            table()


if __name__ == "__main__":
    main()
