"""The prototype program as it is written on paper, for a general solver."""

import cvxpy as cp
import numpy as np
from cvxpy.atoms.affine.binary_operators import multiply

from tagseg.arrays import Floats


def solve_program(
    cost: Floats, penalty: float, *, integer: bool = False, backend: str = "HIGHS"
) -> tuple[Floats, float]:
    """The selector matrix and the optimum, for `cost[i, j]` of representing sample j by candidate i."""
    shares = cp.Variable(cost.shape, nonneg=True)
    opened = cp.Variable((len(cost), 1), boolean=integer)
    problem = cp.Problem(
        cp.Minimize(multiply(cost, shares).sum() + penalty * opened.sum()),
        [shares <= opened, shares.sum(axis=0) == 1],
    )
    optimum = problem.solve(solver=backend)
    return np.asarray(shares.value), float(optimum)
