"""Multinomial logistic regression on soft labels."""

import numpy as np

from tagseg.arrays import Floats


def softmax(scores: Floats, *, axis: int = -1) -> Floats:
    """As SciPy's, whose import would slow the start of every prediction."""
    odds = np.exp(scores - scores.max(axis=axis, keepdims=True))
    return np.asarray(odds / odds.sum(axis=axis, keepdims=True))


def fit_softmax(inputs: Floats, targets: Floats, *, weights: Floats, ridge: float, steps: int = 30) -> Floats:
    """Minimise weighted mean cross-entropy + ridge / 2 * |coefficients|^2.

    `inputs` is (samples, features), and each row of `targets` (samples, classes) sums to 1. Returns
    (features + 1, classes), the intercept last. L-BFGS needs few steps, as it runs in whitened coordinates.
    """
    from scipy.optimize import minimize

    share = (weights / weights.sum()).astype(np.float32)[:, None]
    design = np.column_stack([inputs, np.ones(len(inputs), np.float32)])
    spread, axes = np.linalg.eigh((design * share).T @ design)
    curvature = 0.05 * np.maximum(spread, 0)[:, None] + ridge
    whiten = (axes / np.sqrt(curvature.T)).astype(np.float32)
    shrink = ridge / curvature

    def loss(flat: Floats) -> tuple[float, Floats]:
        coefficients = flat.reshape(-1, targets.shape[1])
        scores = design @ (whiten @ coefficients.astype(np.float32))
        scores -= scores.max(axis=1, keepdims=True)
        odds = np.exp(scores)
        total = odds.sum(axis=1, keepdims=True)
        entropy = (share * targets * (np.log(total) - scores)).sum(dtype=float)
        gradient = whiten.T @ (design.T @ (share * (odds / total - targets))) + shrink * coefficients
        return entropy + (shrink * coefficients**2).sum() / 2, gradient.ravel()

    start = np.zeros(design.shape[1] * targets.shape[1])
    found = minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": steps}).x
    return np.asarray(whiten @ found.reshape(-1, targets.shape[1]), np.float32)
