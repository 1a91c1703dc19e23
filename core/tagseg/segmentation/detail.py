"""Whether large pictures hold things too small to be seen in one view."""

import math
from collections.abc import Sequence

import numpy as np

from tagseg.arrays import Flags, Floats, unit
from tagseg.features.tiling import grid_shape
from tagseg.segmentation.collection import Collection, Summary

_WORTHWHILE = 2.5
"""How many times more patches the fine grid must have."""
_SMALL_STROKE = 4  # patches
_INDISTINCT = 0.8


def needs_fine_detail(
    summaries: Sequence[Summary], ids: Sequence[int], collection: Collection, labels: Floats
) -> bool:
    """True if at least half of the classes are small: by their strokes if they have any, or else because
    they come out as specks or look much like everything else."""
    gains = [
        math.prod(grid_shape(each.regions.shape, "fine")) / each.regions.members.size for each in summaries
    ]
    if np.median(gains) < _WORTHWHILE:
        return False
    leaders = labels.argmax(axis=1)
    small = []
    for column, class_id in list(enumerate(ids))[1:]:
        tagged = np.flatnonzero(collection.tags[:, column]).tolist()
        if strokes := _stroke_sizes(summaries, class_id):
            small.append(max(strokes) <= _SMALL_STROKE)
        elif len(tagged):
            spans = [collection.spans[image] for image in tagged]
            masks = [
                leaders[span][summaries[image].regions.members] == column
                for image, span in zip(tagged, spans, strict=True)
            ]
            small.append(_are_specks(masks) or _is_indistinct(collection, labels[:, column]))
    return bool(small) and 2 * sum(small) >= len(small)


def _stroke_sizes(summaries: Sequence[Summary], class_id: int) -> list[int]:
    """How many patches each connected stroke of the class touches."""
    from scipy.ndimage import label

    sizes: list[int] = []
    for summary in summaries:
        if summary.paint and class_id in summary.paint.ids:
            touched = summary.paint.cover[:, summary.paint.ids == class_id].reshape(
                summary.regions.members.shape
            )
            sizes.extend(np.bincount(label(touched)[0].ravel())[1:])
    return sizes


def _are_specks(masks: Sequence[Flags]) -> bool:
    from scipy.ndimage import binary_opening

    solid = sum(np.count_nonzero(binary_opening(mask, np.ones((3, 3)))) for mask in masks)
    return bool(solid <= 0.25 * sum(map(np.count_nonzero, masks)))


def _is_indistinct(collection: Collection, shares: Floats) -> bool:
    inside, outside = unit(np.array([shares, 1 - shares]) * collection.areas @ collection.vectors)
    return bool(inside @ outside > _INDISTINCT)
