"""Every way to search, with the test pictures as queries; and the times of a suggestion and a search."""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from sklearn.neighbors import NearestNeighbors

import tagseg
from tagseg.errors import ignore
from tagseg.features.descriptors import Described, describe_all
from tagseg.progress import silent
from tagseg.recognition.comparison import mean_average_precision
from tagseg.recognition.indexes import CosineIndex, TagIndex, best_first
from tagseg.recognition.methods import SEARCHES
from tagseg.workflows.collections import read_collection
from tagseg.workflows.searching import build_index
from tests.benchmarks.report import DATA, images, print_table, timed


def precision(case, method, descriptors):
    collection = read_collection(DATA / case / "train", None, ignore)
    describe_all(list(collection.names), descriptors)
    queries = describe_all(images(case, "test"), descriptors)

    def work():
        paths, index = build_index(collection, method, descriptors, describe_flat, silent)
        return paths, index.scores(flat(queries), silent)

    def flat(described):
        if method is not SEARCHES["cosine"]:
            return described
        return Described(described.paths, {n: a.reshape(len(a), -1) for n, a in described.arrays.items()})

    def describe_flat(paths, names):
        return flat(describe_all(paths, names))

    (paths, scores), seconds = timed(work)
    kinds = [np.array([path.parent.name for path in part]) for part in (queries.paths, paths)]
    return f"{100 * mean_average_precision(scores, kinds[0][:, None] == kinds[1]):.1f}", f"{seconds:.1f}"


def method_rows(wanted):
    rows = [(name, method.descriptors) for name, method in SEARCHES.items()] + [("cosine", ("sub-images",))]
    for name, descriptors in rows:
        if not wanted or name in wanted:
            method = SEARCHES[name]
            scores = [part for case in ("objects", "themes") for part in precision(case, method, descriptors)]
            yield f"`{name}`", ", ".join(descriptors), "no" if method.tags == "ignored" else "yes", *scores


def time_rows():
    known, new = DATA / "objects" / "train", DATA / "themes"
    tagseg.suggest(known, new)
    job = "Suggest for 1,000 cached images from 1,515"
    yield f"{job}, in Python", f"{timed(lambda: tagseg.suggest(known, new), 3)[1]:.2f} s"
    with tempfile.TemporaryDirectory() as folder:
        command = [
            sys.executable,
            "-m",
            "tagseg",
            "suggest",
            known,
            new,
            "--overwrite",
            "-o",
            f"{folder}/a.csv",
        ]
        seconds = timed(lambda: subprocess.run(command, check=True, capture_output=True), 3)[1]
    yield f"{job}, as a whole process", f"{seconds:.2f} s"

    real, rng = describe_all(images("objects", "train"), ["deep"]), np.random.default_rng(0)
    rows = rng.integers(len(real), size=100_000)
    vectors = real.vectors()[rows] + 0.01 * rng.standard_normal((len(rows), real.widths[0]), np.float32)
    collection = Described([Path()] * len(rows), {"deep": vectors.astype(np.float16)})
    query, tags = real.take(np.arange(1)), read_collection(known, None, ignore).matrix(real.paths)[1][rows]
    for title, kind in [("cosine", CosineIndex), ("default", TagIndex)]:
        index, built = timed(lambda kind=kind: kind(collection, tags, silent))
        seconds = timed(lambda index=index: best_first(index.scores(query, silent)[0], len(rows)), 9)[1]
        yield f"Order 100,000 by `{title}` (indexed in {built:.1f} s)", f"{1000 * seconds:.0f} ms"
    peer = NearestNeighbors(n_neighbors=100, metric="cosine").fit(vectors)
    seconds = timed(lambda: peer.kneighbors(vectors[:1]), 5)[1]
    yield "The best 100 of them by scikit-learn's `NearestNeighbors`", f"{1000 * seconds:.0f} ms"


def main(*wanted):
    header = [
        "Method",
        "Descriptors",
        "Uses tags",
        "objects, mean AP",
        "Seconds",
        "themes, mean AP",
        "Seconds",
    ]
    print_table("Similar images", header, method_rows(wanted))
    print_table("Suggesting and searching, timed", ["Job", "Time"], time_rows())


if __name__ == "__main__":
    main(*sys.argv[1:])
