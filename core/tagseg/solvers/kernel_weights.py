"""Multiple kernel learning: the weights of Gaussian kernels under which SVMs have the widest margins.

Each method minimises J(weights), the sum of the SVMs' dual optima on the combined kernel. For a sum of
kernels K_m, the slope of J along weight m is -q_m / 2, where q_m is v'K_m v summed over the SVMs.

- `simple_mkl`: Rakotomamonjy, Bach, Canu and Grandvalet, "SimpleMKL", 2008. Over several widths a channel,
  it is the hybrid of Picard, Thome and Cord, "Combining complementary kernels in complex visual
  categorization".
- `lp_mkl`: Kloft et al., "Efficient and accurate lp-norm multiple kernel learning", 2009.
- `product_kernel_learning`: Picard, Thome, Cord and Rakotomamonjy, ESANN 2012.
"""

from dataclasses import dataclass, field

import numpy as np

from tagseg.arrays import Flags, Floats
from tagseg.errors import TagSegError
from tagseg.progress import Progress, silent, ticks
from tagseg.solvers import gaussians
from tagseg.solvers.svm import Machines, support_vector_machines

_STAGE = "Weighing kernels"
_NEGLIGIBLE = 1e-7
_MAX_TRIALS = 20
_MAX_SEARCHES = 6


@dataclass(frozen=True, eq=False)
class Weighted:
    weights: Floats
    """One for each channel and, within it, each width."""
    machines: Machines

    @property
    def objective(self) -> float:
        return self.machines.objective


@dataclass(frozen=True, eq=False)
class Problem:
    """J and its gradient."""

    distances: Floats
    """(channels, pairs), as in `gaussians`."""
    tags: Flags
    """(samples, machines). The machines share the weights."""
    C: float
    product: bool = False
    """Whether the kernels are multiplied, with the weights as powers. Otherwise they are added."""
    widths: Floats = field(default_factory=gaussians.ONE_WIDTH.copy)

    @property
    def kernels(self) -> int:
        return len(self.distances) * len(self.widths)

    def gram(self, weights: Floats) -> Floats:
        if self.product:
            return gaussians.square(gaussians.weighted_product(self.distances, weights, self.widths), 1)
        return gaussians.square(gaussians.weighted_sum(self.distances, weights, self.widths), weights.sum())

    def solve(self, weights: Floats, start: Weighted | None = None, progress: Progress = silent) -> Weighted:
        gram, earlier = self.gram(weights), start.machines if start else None
        machines = support_vector_machines(gram, self.tags, C=self.C, start=earlier, progress=progress)
        return Weighted(weights, machines)

    def gradient(self, at: Weighted) -> Floats:
        coefficients = at.machines.coefficients
        if not self.product:
            return -gaussians.energies(self.distances, coefficients, self.widths) / 2
        kernel = gaussians.weighted_product(self.distances, at.weights, self.widths)
        slopes = self.distances @ (kernel * gaussians.pair_weights(coefficients)) / 2
        return np.outer(slopes, self.widths).ravel()


def equal_weights(problem: Problem, *, progress: Progress = silent) -> Weighted:
    """The plain average of the kernels, or their geometric mean."""
    return problem.solve(np.full(problem.kernels, 1 / problem.kernels), progress=progress)


def simple_mkl(
    problem: Problem, *, tolerance: float = 0.01, max_rounds: int = 50, progress: Progress = silent
) -> Weighted:
    """Weights that sum to 1, by reduced gradients, until the relative duality gap is within `tolerance`."""
    best = equal_weights(problem, progress=progress)
    for _, tick in ticks(progress, _STAGE, max_rounds):
        gradient = problem.gradient(best)
        if gradient @ best.weights - gradient.min() <= tolerance * best.objective:
            break
        previous, best = best, _descend(problem, best, gradient, tick)
        if best is previous:
            break
    return best


def lp_mkl(
    problem: Problem,
    *,
    p: float = 2,
    tolerance: float = 1e-3,
    max_rounds: int = 50,
    progress: Progress = silent,
) -> Weighted:
    """Weights of unit p-norm, by their closed form and SVMs in turn, until the same gap is closed."""
    if not 1 <= p < np.inf:
        raise TagSegError(f"p must be a finite number, 1 or more, not {p}.")
    conjugate = p / (p - 1) if p > 1 else np.inf
    best = problem.solve(np.full(problem.kernels, problem.kernels ** (-1 / p)), progress=progress)
    for _, tick in ticks(progress, _STAGE, max_rounds):
        pulls = -problem.gradient(best)
        if _norm(pulls, conjugate) - pulls @ best.weights <= tolerance * best.objective:
            break
        weights = (best.weights**2 * pulls) ** (1 / (p + 1))
        best = problem.solve(weights / _norm(weights, p), best, tick)
    return best


def product_kernel_learning(
    problem: Problem, *, tolerance: float = 1e-4, max_rounds: int = 15, progress: Progress = silent
) -> Weighted:
    """Powers of 0 or more, by diagonal quasi-Newton steps, until a round gains under `tolerance` of J."""
    best = equal_weights(problem, progress=progress)
    gradient = problem.gradient(best)
    inverse_hessian: Floats = np.full(problem.kernels, 0.1 / problem.tags.shape[1])
    for _, tick in ticks(progress, _STAGE, max_rounds):
        previous, step = best, inverse_hessian * gradient
        # One long step could reach K = I, where J is low and flat, and nothing is like anything else.
        growth = np.maximum(-step, 0).sum()
        if growth > best.weights.sum():
            step = step * best.weights.sum() / growth
        for _trial in range(_MAX_TRIALS):
            weights = best.weights - step
            weights[weights < _NEGLIGIBLE] = 0
            if gradient @ (best.weights - weights) <= tolerance * best.objective:
                break
            trial = problem.solve(weights, best, tick)
            if trial.objective < best.objective:
                best = trial
            else:
                step = step / 10
        if previous.objective - best.objective <= tolerance * best.objective:
            break
        before, gradient = gradient, problem.gradient(best)
        change = np.where(gradient == before, np.inf, gradient - before)
        inverse_hessian = np.maximum((best.weights - previous.weights) / change, _NEGLIGIBLE)
    return best


def _norm(values: Floats, p: float) -> float:
    """Safe from overflow at a large p."""
    largest = values.max()
    return float(largest and largest * np.linalg.norm(values / largest, p))


def _corners(weights: Floats, gradient: Floats) -> list[Floats]:
    """The path down the reduced gradient, which bends wherever a weight vanishes and is frozen."""
    corners = [weights]
    free = np.ones(len(weights), bool)
    while True:
        largest = np.lexsort((-gradient, weights))[-1]
        direction = gradient[largest] - gradient
        direction[~free | ((weights == 0) & (direction < 0))] = 0
        direction[largest] = -direction.sum()
        falling = np.flatnonzero(direction < 0)
        if not len(falling):
            return corners
        room = weights[falling] / -direction[falling]
        weights = weights + room.min() * direction
        vanished = falling[weights[falling] < _NEGLIGIBLE]
        weights[vanished], free[vanished] = 0, False
        weights /= weights.sum()
        corners.append(weights)


def _descend(problem: Problem, best: Weighted, gradient: Floats, tick: Progress) -> Weighted:
    """Follow the corners while J falls, in strides that double, then search the last stretch."""
    corners = _corners(best.weights, gradient)
    start, reached, stride = best, 0, 1
    while reached < len(corners) - 1:
        ahead = min(reached + stride, len(corners) - 1)
        trial = problem.solve(corners[ahead], best, tick)
        if trial.objective >= best.objective:
            return _search(problem, best, trial, gradient if best is start else problem.gradient(best), tick)
        best, reached, stride = trial, ahead, 2 * stride
    return best


def _search(problem: Problem, near: Weighted, far: Weighted, gradient: Floats, tick: Progress) -> Weighted:
    """A lower point on the segment, along which J is convex: the foot of a parabola, drawn in as needed."""
    for _ in range(_MAX_SEARCHES):
        stretch = far.weights - near.weights
        slope = float(gradient @ stretch)
        if slope >= 0:
            break
        share = max(-slope / (2 * (far.objective - near.objective - slope)), 0.05)
        far = problem.solve(near.weights + share * stretch, near, tick)
        if far.objective < near.objective:
            return far
    return near
