"""The prototype program with each row's Euclidean length in place of its maximum:

minimise  -sum(similarity * B) + penalty * sum_i |B[i]|
such that B >= 0 and every column of B sums to 1
"""

import numpy as np

_VANISHED = 1e-9


def group_lasso(similarity, penalty, *, steps=1000):
    """B, by majorising each length |b| with (|b|^2 / l + l) / 2, where l is that row's last length.

    The columns then separate, and B[i, j] = l[i] * max(similarity[i, j] - level[j], 0) / penalty, at the
    level where column j sums to 1. Rows that vanish are dropped, so later steps cost little.
    """
    scores = np.asarray(similarity, float) / penalty
    rows, lengths, level = np.arange(len(scores)), np.ones(len(scores)), scores.min(axis=0) - 1
    for _ in range(steps):
        # Newton's method, which ends exactly on a convex, piecewise linear sum.
        while True:
            margin = np.maximum(scores - level, 0)
            surplus = lengths @ margin - 1
            if np.abs(surplus).max() < 1e-6:
                break
            level += surplus / (lengths @ (margin > 0))
        used, shares = rows, lengths[:, None] * margin
        lengths = np.linalg.norm(shares, axis=1)
        alive = lengths > _VANISHED
        rows, lengths, scores = rows[alive], lengths[alive], scores[alive]
    selector = np.zeros(np.shape(similarity))
    selector[used] = shares
    return selector
