"""From a classifier's scores to the chance that a tag is right."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, log_expit

from tagseg.arrays import Flags, Floats

_PRIOR_SPREAD = 2.0
_RUNNERS_UP = 2


@dataclass(frozen=True, eq=False)
class Calibration:
    """One logistic for all tags, of a tag's score and of its lead over the image's best other tag."""

    weights: Floats

    def __call__(self, scores: Floats) -> Floats:
        return np.asarray(expit(_evidence(scores) @ self.weights))


def calibrate(held_out: Floats, tags: Flags, *, exclusive: bool) -> Calibration:
    """Fit it to scores that were given without seeing `tags`. With few of them, a cautious guess prevails.

    The slopes cannot be negative, so the order of an image's tags stays that of their scores.
    """
    # The many tags that are never in the running would otherwise decide the slopes.
    places = (-held_out).argsort(axis=1).argsort(axis=1)
    running = places < tags.sum() // max(len(tags), 1) + _RUNNERS_UP
    evidence, signs = _evidence(held_out)[running].astype(float), np.where(tags[running], 1, -1)
    guess = np.array([0, 1.5, 0] if exclusive else [1.5, 0, 0])

    def loss(weights: Floats) -> tuple[float, Floats]:
        margins, offset = signs * (evidence @ weights), (weights - guess) / _PRIOR_SPREAD
        gradient = offset / _PRIOR_SPREAD - (signs * expit(-margins)) @ evidence
        return offset @ offset / 2 - log_expit(margins).sum(), gradient

    return Calibration(minimize(loss, guess, jac=True, bounds=[(0, None), (0, None), (None, None)]).x)


def _evidence(scores: Floats) -> Floats:
    second, best = np.partition(scores, -2, axis=1)[:, -2:].T
    rival = np.where(scores == best[:, None], second[:, None], best[:, None])
    return np.dstack([scores, scores - rival, np.ones_like(scores)])
