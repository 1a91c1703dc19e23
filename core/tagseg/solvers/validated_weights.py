"""Kernel weights and widths chosen by leave-one-out cross-validation, where margins cannot choose them.

Ridge regression of the tags on a kernel K has its held-out errors in closed form: with H = (K + ridge I)^-1,
sample i's are (HY)_i / H_ii. Their sum of squares is smooth in the weights.
The ridge is chosen with them, or useless kernels would be given weight to stand in for it.
"""

from dataclasses import replace

import numpy as np
from scipy.linalg import inv
from scipy.optimize import minimize
from scipy.special import softmax

from tagseg.arrays import Flags, Floats
from tagseg.progress import Progress, silent
from tagseg.solvers import gaussians
from tagseg.solvers.kernel_weights import Problem

_LEAST_RIDGE = 0.005
"""Keeps K invertible in single precision."""
_LIKELY_RIDGE = 0.05
_MAX_HALVINGS = 6


def held_out_error(distances: Floats, tags: Flags, weights: Floats, ridge: float) -> tuple[float, Floats]:
    """The sum of squared held-out errors, and its slopes along each kernel's weight and, last, the ridge."""
    gram = gaussians.square(gaussians.weighted_sum(distances, weights), weights.sum())
    inverse, own, duals = _regress(gram, tags, ridge)
    errors = duals / own
    squares = np.square(errors).sum(axis=1, keepdims=True)
    through_own, through_duals = inverse * np.sqrt(squares / own), inverse @ (errors / own) @ duals.T
    slopes = 2 * (through_own.T @ through_own) - through_duals - through_duals.T  # along each entry of K
    pairs = 2 * gaussians.condensed(slopes)
    gradient = np.array([*(gaussians.gaussian(channel) @ pairs for channel in distances), 0], float)
    return float(squares.sum(dtype=float)), gradient + slopes.trace()


def validated_weights(
    distances: Floats, tags: Flags, *, max_trials: int = 8, progress: Progress = silent
) -> Floats:
    """Weights that sum to 1. A normal prior on their logarithms keeps them near equal if samples are few."""
    trials = 0

    def surprise(logits: Floats) -> tuple[float, Floats]:
        """Minus the log posterior per sample, were the errors normal."""
        nonlocal trials
        progress("Weighing kernels", min(trials, max_trials), max_trials)
        trials += 1
        weights, ridge = softmax(logits[:-1]), _LIKELY_RIDGE * np.exp(min(2 * logits[-1], 20))
        error, slopes = held_out_error(distances, tags, weights, _LEAST_RIDGE + ridge)
        error += 1e-12
        slopes = np.append(weights * (slopes[:-1] - slopes[:-1] @ weights), 2 * ridge * slopes[-1])
        return (np.log(error) + logits @ logits / len(tags)) / 2, slopes / (2 * error) + logits / len(tags)

    options = {"maxfun": max_trials, "maxls": 4, "gtol": 1e-4}
    start = np.zeros(len(distances) + 1)
    found = minimize(surprise, start, jac=True, method="L-BFGS-B", options=options)
    return np.asarray(softmax(found.x[:-1]))


def widened(problem: Problem, weights: Floats, *, progress: Progress = silent) -> Problem:
    """The problem with all its distances halved, again and again, for as long as the held-out error falls.

    A rare tag has its widest margin where K is nearly I, so a method that is free to narrow the kernels
    overdoes it.
    """
    best, least = problem, np.inf
    for done in range(_MAX_HALVINGS + 1):
        progress("Choosing a kernel width", done, _MAX_HALVINGS + 1)
        trial = replace(problem, widths=problem.widths / 2**done)
        _, own, duals = _regress(trial.gram(weights), problem.tags, _LIKELY_RIDGE)
        error = np.square(duals / own).sum(dtype=float)
        if error >= least:
            break
        best, least = trial, error
    return best


def _regress(gram: Floats, tags: Flags, ridge: float) -> tuple[Floats, Floats, Floats]:
    """H, its diagonal as a column, and HY. `gram` is overwritten."""
    gram[np.diag_indices_from(gram)] += ridge
    inverse = inv(gram, overwrite_a=True, check_finite=False)
    return inverse, inverse.diagonal()[:, None], inverse @ (tags - tags.mean(axis=0)).astype(inverse.dtype)
