"""From examples to a filter bank."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from tagseg.arrays import UNLABELLED
from tagseg.classes import BACKGROUND, LabelClass
from tagseg.errors import Skip, TagSegError, stop
from tagseg.features.grid import Encoder, open_encoder, unit
from tagseg.parallel import each
from tagseg.progress import Progress, silent
from tagseg.segmentation.bank import Bank
from tagseg.segmentation.examples import Example
from tagseg.segmentation.settings import Settings
from tagseg.solvers.prototypes import select_prototypes
from tagseg.solvers.softmax import fit_softmax, softmax


def missing_supervision(examples: Sequence[Example], classes: Sequence[LabelClass]) -> str | None:
    """The user's next step, if there is too little to train on."""
    if not classes:
        return "Name a class: something that you want masks of."
    if not any(example.labels or example.tags - {BACKGROUND.id} for example in examples):
        return "Tag a few images with the classes that they show, or paint a stroke on each class."
    return None


def encoder_for(settings: Settings, weights: Path | None, progress: Progress) -> Encoder:
    plain = settings.method == "paper"
    return open_encoder(settings.features, settings.detail, plain=plain, weights=weights, progress=progress)


def prepare(
    paths: Sequence[Path],
    settings: Settings,
    *,
    weights: Path | None = None,
    progress: Progress = silent,
    skip: Skip = stop,
) -> None:
    """Fill the feature cache, in the order given."""
    encoder = encoder_for(settings, weights, progress)
    for _ in each(encoder.grid, paths, stage="Computing features", progress=progress, failed=skip):
        pass


def train_bank(
    examples: Sequence[Example],
    classes: Sequence[LabelClass],
    settings: Settings,
    *,
    weights: Path | None = None,
    progress: Progress = silent,
    skip: Skip = stop,
) -> Bank:
    """Select each class's prototypes and fit their readout. `classes` leaves out the background."""
    if advice := missing_supervision(examples, classes):
        raise TagSegError(advice)
    encoder = encoder_for(settings, weights, progress)
    known = (BACKGROUND, *classes)
    ids = np.array([label.id for label in known])

    def regions(example: Example) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        grid = encoder.grid(example.path)
        patches = grid.reshape(-1, grid.shape[2])
        groups = select_prototypes(patches @ patches.T, 0.002 * len(patches), tolerance=0.01).assignment
        members = (groups == np.unique(groups)[:, None]).astype(np.float32)
        painted = np.zeros((len(patches), len(ids)), np.float32)
        if example.labels:
            labels = example.labels.load()
            y, x = np.nonzero(labels != UNLABELLED)
            cell = y * grid.shape[0] // labels.shape[0] * grid.shape[1] + x * grid.shape[1] // labels.shape[1]
            np.add.at(painted, cell, labels[y, x, None] == ids)
        return unit(members @ patches), members.mean(axis=1), members @ painted

    taught = [example for example in examples if example.tags or example.labels]
    found = list(
        each(
            regions,
            taught,
            stage="Computing features",
            progress=progress,
            failed=lambda e, error: skip(e.path, error),
        )
    )
    if not found:
        raise TagSegError("None of the tagged images could be read.")
    vectors, areas, painted = (np.concatenate([parts[n] for _, parts in found]) for n in range(3))
    sizes = [len(parts[0]) for _, parts in found]
    owner = np.repeat(np.arange(len(found)), sizes)
    tags = np.array([np.isin(ids, list(example.tags)) for example, _ in found])
    best = np.maximum.reduceat(vectors @ vectors.T, np.cumsum([0, *sizes[:-1]]), axis=1)
    evidence = np.zeros((len(vectors), len(ids)), np.float32)
    for k in range(1, len(ids)):
        if tags[:, k].any() and not tags[:, k].all():
            rivals = np.sort(best[:, ~tags[:, k]], axis=1)[:, -10:]
            evidence[:, k] = best[:, tags[:, k]].mean(axis=1) - rivals.mean(axis=1)
    tags[:, 0] = True
    targets = softmax(np.where(tags[owner], evidence / 0.05, -np.inf))
    drawn = painted.any(axis=1)
    targets[drawn] = painted[drawn] / painted[drawn].sum(axis=1, keepdims=True)
    areas *= drawn | np.array([bool(example.tags) for example, _ in found])[owner]
    chosen = []
    for k in range(len(ids)):
        progress("Selecting filters", k, len(ids))
        members = np.flatnonzero((targets.argmax(axis=1) == k) & (areas > 0))
        if len(members):
            kernel = vectors[members] @ vectors[members].T
            picks = select_prototypes(
                kernel, 0.003 * areas[members].sum(), weights=areas[members], solver=settings.solver
            )
            chosen += list(members[picks.indices])
    fitted = fit_softmax(vectors @ vectors[chosen].T, targets, weights=areas, ridge=1e-4)
    return Bank(known, settings, vectors[chosen], targets.argmax(axis=1)[chosen], fitted[:-1], fitted[-1])
