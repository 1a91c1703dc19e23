"""Training as published: Ni, Phelps, Bouman and Bliss, 2012.

Every patch of an image counts for each of its tags, and only pruning tells the classes apart.
The penalties are our choice.
"""

from collections.abc import Sequence

import numpy as np

from tagseg.arrays import Floats, Indices
from tagseg.features import Encoder
from tagseg.progress import Progress
from tagseg.segmentation.examples import Example
from tagseg.segmentation.paint import paint_of
from tagseg.segmentation.settings import Settings
from tagseg.solvers.hierarchy import gaussian, linear, prune_between_classes, select_in_stages

_KERNELS = {"linear": linear, "rbf": gaussian}
_PENALTY = 0.002  # per patch

Survivors = dict[int, tuple[Floats, Floats]]
"""By class id: an image's prototypes, and how many patches each stands for."""


def survivors_of(example: Example, encoder: Encoder, settings: Settings) -> Survivors:
    """A class that is painted in the image takes its painted patches instead of all of them."""
    survivors = {}
    if example.tags:
        patches = encoder.grid(example.source).patches
        found = select_in_stages(patches, _PENALTY * len(patches), kernel=_KERNELS[settings.kernel])
        chosen, counts = np.unique(found, return_counts=True)
        survivors = dict.fromkeys(example.tags, (patches[chosen], counts.astype(np.float32)))
    if example.labels and len((paint := paint_of(example.source, example.labels, encoder)).sample):
        leaders = paint.ids[paint.cover[paint.sample].argmax(axis=1)]
        for class_id in np.unique(leaders):
            own = leaders == class_id
            survivors[int(class_id)] = paint.vectors[own].astype(np.float32), paint.weights[own]
    return survivors


def paper_filters(
    images: Sequence[Survivors], ids: Sequence[int], settings: Settings, progress: Progress
) -> tuple[Floats, Indices]:
    """The prototypes across images that survive pruning, and the position in `ids` of each one's class."""
    kernel, selected, positions = _KERNELS[settings.kernel], [], []
    for position, class_id in enumerate(ids):
        progress("Selecting filters", position, len(ids))
        if pooled := [image[class_id] for image in images if class_id in image]:
            vectors, counts = (np.concatenate(column) for column in zip(*pooled, strict=True))
            found = select_in_stages(
                vectors, _PENALTY * counts.sum(), weights=counts, kernel=kernel, solver=settings.solver
            )
            selected.append(vectors[np.unique(found)])
            positions += [position] * len(selected[-1])
    filters, classes = np.concatenate(selected), np.array(positions)
    kept = prune_between_classes(kernel(filters @ filters.T), classes)
    return filters[kept], classes[kept]
