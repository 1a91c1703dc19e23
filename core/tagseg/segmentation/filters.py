"""From labelled regions to prototypes and their readout."""

from dataclasses import dataclass

import numpy as np

from tagseg.arrays import Flags, Floats, Indices, unit
from tagseg.progress import Progress
from tagseg.segmentation.collection import Collection
from tagseg.segmentation.settings import Settings
from tagseg.segmentation.tags import NEVER
from tagseg.solvers.hierarchy import select_in_stages
from tagseg.solvers.softmax import fit_softmax

_PENALTY = 4e-4
_MOST_CANDIDATES = 1300
_STRANGENESS_MARGIN = 0.01


@dataclass(frozen=True, eq=False)
class Samples:
    """Regions, and after them the painted patches."""

    vectors: Floats
    codes: Floats
    targets: Floats
    weights: Floats
    images: Indices
    places: Floats


def weighted_samples(collection: Collection, labels: Floats) -> Samples:
    painted = collection.painted
    sizes = np.sqrt(collection.areas)
    unpainted = np.maximum(1 - collection.cover.sum(axis=1), 0)
    targets = np.vstack([labels, painted.targets])
    weights = np.concatenate([sizes / sizes.mean() * unpainted, 2 * painted.weights])
    # A small class counts for more, the more so where its labels are the user's and not our guesses.
    favour = 0.2 + 0.25 * weights[len(labels) :].sum() / weights.sum()
    weights *= targets @ (weights @ targets + 1) ** -favour
    return Samples(
        np.vstack([collection.vectors, painted.vectors]),
        np.vstack([collection.codes, painted.codes]),
        targets,
        weights,
        np.concatenate([collection.images, collection.images[painted.regions]]),
        np.vstack([collection.places, painted.places]),
    )


def select_filters(samples: Samples, barred: Flags, settings: Settings, progress: Progress) -> Indices:
    """Which samples are prototypes, class by class. A larger class pays less for each."""
    leaders = samples.targets.argmax(axis=1)
    classes = np.unique(leaders)
    sizes = np.sqrt(samples.weights @ samples.targets)
    chosen = [np.zeros(0, np.intp)]
    for done, label in enumerate(classes):
        progress("Selecting filters", done, len(classes))
        members = np.flatnonzero((leaders == label) & (samples.weights > 1e-3) & ~barred)
        members = members[:: len(members) // _MOST_CANDIDATES + 1]
        if len(members):
            weights = samples.weights[members] * samples.targets[members, label]
            penalty = _PENALTY * settings.penalty_factor * sizes.sum() / sizes[label]
            found = select_in_stages(
                unit(samples.codes[members]), penalty, weights=weights / weights.sum(), solver=settings.solver
            )
            chosen.append(members[np.unique(found)])
    return np.concatenate(chosen)


def shares_of(samples: Samples, chosen: Indices) -> Floats:
    """How much of its class each of the `chosen` samples stands for."""
    leaders, shares = samples.targets.argmax(axis=1), np.zeros(len(chosen), np.float32)
    for label in np.unique(leaders[chosen]):
        own, members = leaders[chosen] == label, leaders == label
        nearest = (samples.codes[members] @ unit(samples.codes[chosen[own]]).T).argmax(axis=1)
        held = np.bincount(nearest, samples.weights[members], np.count_nonzero(own))
        shares[own] = held / max(held.sum(), 1e-9)
    return shares


def fit_readout(samples: Samples, filters: Floats) -> tuple[Floats, Floats]:
    """(filters, classes) weights on the filters' responses, and a bias per class.

    The fit runs on an orthonormal basis of the filters' span. Penalising the readout itself would all but
    forbid the differences between similar filters, which are what tells classes apart.
    """
    spread, axes = np.linalg.eigh((filters @ filters.T).astype(np.float64))
    kept = spread > 1e-3
    to_basis = (axes[:, kept] / np.sqrt(spread[kept])).astype(np.float32)
    taught = samples.weights @ samples.targets > 1e-3
    fitted = fit_softmax(
        samples.vectors @ (filters.T @ to_basis),
        samples.targets[:, taught],
        weights=samples.weights,
        ridge=5e-5,
        steps=15,
    )
    readout = np.zeros((len(filters), len(taught)), np.float32)
    bias = np.full(len(taught), NEVER)
    readout[:, taught], bias[taught] = to_basis @ fitted[:-1], fitted[-1]
    return readout, bias


def familiarity(collection: Collection, filters: Floats, sources: Indices) -> float:
    """A response that nearly every region gets from filters of other images. Below it lies the unknown.

    A region's best response is averaged with its whole image's.
    """
    levels = []
    for image, span in list(enumerate(collection.spans))[:: len(collection.spans) // 80 + 1]:
        best = (collection.vectors[span] @ filters.T * (sources != image)).max(axis=1)
        levels.append((best + best @ collection.areas[span]) / 2)
    return float(np.quantile(np.concatenate(levels), 0.005)) - _STRANGENESS_MARGIN
