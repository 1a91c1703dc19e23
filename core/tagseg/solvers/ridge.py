"""Ridge regression that answers for each group of samples as if it had never seen them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from tagseg.arrays import Floats


def held_out_ridge(
    inputs: Floats, groups: Sequence[slice], *, weights: Floats, ridge: float
) -> Callable[[Floats], Floats]:
    """A function from targets (samples, outputs) to exact leave-one-group-out predictions.

    The fit minimises the weighted mean squared error + ridge * |coefficients|^2, with an intercept. If H is
    its hat matrix, a group's held-out residuals are (I - H[group, group])^-1 times its ordinary ones.
    """
    from scipy.sparse import block_diag

    design = np.column_stack([inputs, np.ones(len(inputs), np.float32)])
    weighted = design * (weights / weights.sum()).astype(np.float32)[:, None]
    gram = (weighted.T @ design).astype(np.float64) + ridge * np.eye(design.shape[1])
    spread = design @ np.linalg.inv(gram).astype(np.float32)
    blocks = [spread[group] @ weighted[group].T for group in groups]
    inflate = block_diag([np.linalg.inv(np.eye(len(hat), dtype=np.float32) - hat) for hat in blocks], "csr")
    return lambda targets: targets - inflate @ (targets - spread @ (weighted.T @ targets))


@dataclass(frozen=True, eq=False)
class KernelRidge:
    coefficients: Floats
    intercept: Floats
    held_out: Floats
    """For each sample, the prediction of a fit on all the others."""

    def predict(self, kernel: Floats) -> Floats:
        """From (new samples, samples)."""
        return np.asarray(kernel @ self.coefficients + self.intercept)


def kernel_ridge(gram: Floats, targets: Floats, *, ridge: float) -> KernelRidge:
    """Minimise the summed squared error + ridge * |f|^2 in the kernel's space, with a free intercept.

    With A the inverse of `gram + ridge * I`, projected off the constant, a sample's held-out residual is its
    coefficient over its entry on A's diagonal.
    """
    from scipy.linalg import inv

    inverse = inv(gram + ridge * np.eye(len(gram)), overwrite_a=True, check_finite=False, assume_a="pos")
    sums = inverse.sum(axis=1)
    intercept = sums @ targets / sums.sum()
    coefficients = inverse @ (targets - intercept)
    leverage = np.maximum(inverse.diagonal() - sums**2 / sums.sum(), 1e-12)
    held_out = targets - coefficients / leverage[:, None]
    return KernelRidge(*(part.astype(gram.dtype) for part in (coefficients, intercept, held_out)))
