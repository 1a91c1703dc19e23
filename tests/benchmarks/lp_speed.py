"""The prototype solver against cvxpy, on the deep patch features of real images, with penalty 0.002 N."""

import functools
import itertools
import math

import numpy as np

from tagseg.features.deep import open_deep
from tagseg.images import read_image, to_rgb
from tagseg.solvers.prototypes import select_prototypes
from tagseg.solvers.prototypes_cvxpy import solve_program
from tests.benchmarks.peers import in_patches
from tests.benchmarks.report import images, print_table, timed

CASES = ("photos", "steel", "aerial")
POOLED = None
"""In place of an image's number: patches drawn from ten images."""

_RATE = 0.002


@functools.cache
def patches(path, side):
    tokens = open_deep().tokens(in_patches(to_rgb(read_image(path)), side, side))[1].reshape(side**2, -1)
    return tokens / np.linalg.norm(tokens, axis=1, keepdims=True)


def similarity(case, source, size):
    paths = images(case, "train", "images")
    paths = paths[:: len(paths) // 10][:10]
    if source is POOLED:
        features = np.concatenate([patches(path, 24) for path in paths])
    else:
        features = patches(paths[source], math.ceil(math.sqrt(size)))
    features = np.random.default_rng(0).choice(features, size, replace=False)
    return features @ features.T


def ours(matrix, repeats=1):
    return timed(lambda: select_prototypes(matrix, _RATE * len(matrix)), repeats)


def general(matrix, **options):
    """cvxpy's optimum and seconds, from the matrix to the answer."""
    cost = matrix.max(axis=0).astype(float) - matrix
    return timed(lambda: solve_program(cost, _RATE * len(matrix), **options)[1])


def excess(value, reference):
    return f"{100 * (value / reference - 1):z.3f}%"


def accuracy(matrix):
    (found, _), (optimum, _) = ours(matrix), general(matrix, integer=True)
    return len(found.indices), f"{found.objective:.3f}", f"{optimum:.3f}", excess(found.objective, optimum)


def speed(matrix):
    found, seconds = ours(matrix, repeats=15)
    (optimum, highs), (_, clarabel) = (general(matrix, backend=name) for name in ("HIGHS", "CLARABEL"))
    times = (
        f"{1000 * seconds:.2f}",
        f"{highs:.1f}",
        f"{clarabel:.1f}",
        f"{min(highs, clarabel) / seconds:,.0f}",
    )
    return len(found.indices), *times, excess(found.objective, optimum)


def scale(matrix):
    found, seconds = ours(matrix, repeats=3)
    return len(found.indices), f"{seconds:.3f}", excess(found.objective, found.lower_bound)


def table(title, header, measure, cases, sources, sizes):
    def row(size, case, source):
        name = "pooled" if source is POOLED else f"image {source + 1}"
        return size, case, name, *measure(similarity(case, source, size))

    rows = itertools.starmap(row, itertools.product(sizes, cases, sources))
    print_table(title, ["N", "Case", "Patches", "Prototypes", *header], rows)


def main(cases=CASES, exact=(100, 200), medium=400, large=4000):
    # Compiling and importing are not what is timed.
    warm_up = similarity(cases[0], 0, 25)
    ours(warm_up), general(warm_up), general(warm_up, backend="CLARABEL")

    header = ["Ours", "Integer optimum", "Above it"]
    table("Objective, against HiGHS's branch and bound", header, accuracy, cases, (0, 5, POOLED), exact)
    header = ["Ours, ms", "HiGHS, s", "Clarabel, s", "Times as fast as the quicker", "Above the LP's optimum"]
    table("Time, against the LP through cvxpy", header, speed, cases, (0, POOLED), [medium])
    table("A large problem", ["Seconds", "Certified gap"], scale, cases, (0, POOLED), [large])


if __name__ == "__main__":
    main()
