"""From a classifier's scores to the chance that a tag is right."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, log_expit

from tagseg.arrays import Flags, Floats

_PRIORS = {True: ((0, 1.5, 0), 2.0), False: ((1.5, 0, -0.5), 1.0)}
"""The weights' guess and its spread, by whether tags are exclusive."""
_FEW = 4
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
    guess, spread = np.array(_PRIORS[exclusive][0]), _PRIORS[exclusive][1]
    # A few images may show no slope at all, and every image would then be given every tag.
    least = guess[0] * _FEW / (_FEW + len(tags))

    def loss(weights: Floats) -> tuple[float, Floats]:
        margins, offset = signs * (evidence @ weights), (weights - guess) / spread
        gradient = offset / spread - (signs * expit(-margins)) @ evidence
        return offset @ offset / 2 - log_expit(margins).sum(), gradient

    return Calibration(minimize(loss, guess, jac=True, bounds=[(least, None), (0, None), (None, None)]).x)


def _evidence(scores: Floats) -> Floats:
    second, best = np.partition(scores, -2, axis=1)[:, -2:].T
    rival = np.where(scores == best[:, None], second[:, None], best[:, None])
    return np.dstack([scores, scores - rival, np.ones_like(scores)])
