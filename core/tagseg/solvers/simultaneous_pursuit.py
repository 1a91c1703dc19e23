"""Supervised local sparse coding: the samples that share a tag must share their atoms.

Thiagarajan et al., "Supervised local sparse coding of sub-image features for image retrieval", 2012.
For the samples Y of one group, and W the diagonal of their mean locality weights:

    minimise  |Y - P W^(-1) X|^2,  with at most L rows of X not zero

Scaling the atoms cannot change the best such fit, so locality acts through the greedy choice alone.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tagseg.arrays import Floats, Indices, unit
from tagseg.errors import TagSegError
from tagseg.progress import Progress, silent
from tagseg.solvers.local_coding import Dictionary, Weighting, locality, nearest_solution

_ROUNDING = 1e-5


@dataclass(frozen=True, eq=False)
class SharedCode:
    support: Indices
    """The atoms, in the order chosen."""
    coefficients: Floats
    """(samples, support), for the unscaled atoms."""


def simultaneous_pursuit(gram: Floats, correlations: Floats, weights: Floats, *, sparsity: int) -> SharedCode:
    """Simultaneous orthogonal matching pursuit, from inner products as `sparse_codes` takes them.

    Each step adds the atom with the greatest |p_k'R| / w_k, and takes its new direction out of the
    residual R. It stops early when no atom has anything to add.
    """
    if sparsity < 1:
        raise TagSegError(f"A code needs at least one atom, not {sparsity}.")
    left = np.array(correlations, float)  # R'P
    directions = np.empty((0, len(gram)))  # the atoms' coordinates in an orthonormal basis of the support
    support: list[int] = []
    for _ in range(sparsity):
        fresh = gram.diagonal() - (directions**2).sum(axis=0)
        pull = np.sqrt(np.einsum("ij,ij->j", left, left))
        useful = (fresh > _ROUNDING) & (pull > _ROUNDING)
        if not useful.any():
            break
        best = int((useful * pull / weights).argmax())
        direction = (gram[best] - directions[:, best] @ directions) / np.sqrt(fresh[best])
        left -= np.outer(left[:, best] / direction[best], direction)
        directions = np.vstack([directions, direction])
        support.append(best)
    coefficients = np.linalg.solve(gram[np.ix_(support, support)].astype(float), correlations[:, support].T)
    return SharedCode(np.array(support, np.intp), coefficients.T)


def learn_supervised_dictionary(
    samples: Floats,
    groups: Sequence[Indices],
    atoms: Floats,
    *,
    weighting: Weighting,
    sparsity: int = 10,
    rounds: int = 5,
    progress: Progress = silent,
) -> Dictionary:
    """Refine `atoms` by turns of coding each group of unit samples, and least squares over all groups.

    Groups may overlap. An atom that no group chooses stays as it is, for samples unlike any tag.
    """
    costs = []
    for done in range(rounds):
        gram, normal, target = atoms @ atoms.T, np.zeros((len(atoms),) * 2), np.zeros(atoms.shape)
        error = 0.0
        for number, group in enumerate(groups):
            progress("Learning from tags", done * len(groups) + number, rounds * len(groups))
            members = samples[group]
            correlations = members @ atoms.T
            weights = locality(correlations, weighting).mean(axis=0)
            code = simultaneous_pursuit(gram, correlations, weights, sparsity=sparsity)
            normal[np.ix_(code.support, code.support)] += code.coefficients.T @ code.coefficients
            target[code.support] += code.coefficients.T @ members
            error += (members**2).sum() - (code.coefficients * correlations[:, code.support]).sum()
        costs.append(float(error / max(sum(map(len, groups)), 1)))
        atoms = unit(nearest_solution(normal, target, atoms))
    return Dictionary(atoms, costs)
