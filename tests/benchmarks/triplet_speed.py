"""The row-action solver against cvxpy, on the triplets of real focal images."""

import statistics

import numpy as np

from tagseg.features.descriptors import describe_all
from tagseg.features.descriptors.blur import PATCHES
from tagseg.recognition.patch_sets import PatchSpace, patch_distances
from tagseg.solvers.set_distances import lifted
from tagseg.solvers.triplets import choose_triplets, learn_weights
from tests.benchmarks.report import images, print_table, timed

C, TRIPLETS, PROBLEMS = 0.1, 2000, 5


def solve_with_cvxpy(rows, C):
    """The weights and the objective."""
    import cvxpy as cp

    weights = cp.Variable(rows.shape[1], nonneg=True)
    problem = cp.Problem(cp.Minimize(cp.sum_squares(weights) / 2 + C * cp.sum(cp.pos(1 - rows @ weights))))
    problem.solve(cp.CLARABEL)
    return weights.value, problem.value


def problems():
    """Each has 2,000 triplets: more neighbours are taken until there are so many."""
    paths = images("objects", "train")
    labels = np.array([path.parent.name for path in paths])
    sets = describe_all(paths, list(PATCHES)).patch_sets()
    placed = PatchSpace.measure(sets).place(sets)
    others = [lifted(patches) for patches in placed]
    rng = np.random.default_rng(0)
    for row in rng.choice(len(paths), PROBLEMS, replace=False):
        distances = np.delete(patch_distances(placed, row, others), row, axis=0)
        same = np.delete(labels == labels[row], row)
        choices = (choose_triplets(distances, same, neighbours=count) for count in range(5, len(paths)))
        near, far = next(pairs for pairs in choices if len(pairs[0]) >= TRIPLETS)
        yield rng.permutation(distances[far] - distances[near])[:TRIPLETS]


def measure(rows):
    found, seconds = timed(lambda: learn_weights(rows, C=C, rng=np.random.default_rng(0)), repeats=5)
    (_, objective), slow = timed(lambda: solve_with_cvxpy(rows, C))
    return seconds, slow, found.objective / objective - 1, np.mean(found.weights == 0)


def main():
    fast, slow, excess, zeros = zip(*map(measure, problems()), strict=True)
    fast, slow = statistics.median(fast), statistics.median(slow)
    print_table(
        f"One focal image's weights from {TRIPLETS:,} triplets (median of {PROBLEMS})",
        ["solver", "time", "times faster than cvxpy", "worst excess over cvxpy's objective", "zero weights"],
        [
            [
                "row action",
                f"{1000 * fast:.1f} ms",
                f"{slow / fast:.0f}",
                f"{max(excess):.0e}",
                f"{np.median(zeros):.0%}",
            ],
            ["cvxpy (Clarabel)", f"{slow:.1f} s", 1, "", ""],
            ["published", "1-2 s", "", "", "about 60%"],
        ],
    )


if __name__ == "__main__":
    main()
