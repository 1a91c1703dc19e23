"""A volume's example as examples of its slices, which is all that a filter bank works on."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache, partial
from typing import TypeVar

import numpy as np

from tagseg.arrays import UNLABELLED, Labels
from tagseg.classes import BACKGROUND
from tagseg.errors import Skip, skipping
from tagseg.images import Geometry, read_geometry
from tagseg.segmentation.crops import matching_side, sample_crops
from tagseg.segmentation.examples import Example, PixelLabels

T = TypeVar("T")

_SAMPLE = 8
"""Neighbouring slices teach much the same."""
_MATCHED = 15
"""The ordinary pictures whose size a large picture's squares follow."""


def every_slice(example: Example) -> list[Example]:
    """A picture, or a slice, is its own only slice."""
    if not (geometry := _whole_volume(example)):
        return [example]
    if labels := example.labels:
        example = replace(example, labels=PixelLabels(labels.key, cache(labels.load)))
    return [_slice(example, geometry, index) for index in range(geometry.slice_count)]


def sampled(examples: Iterable[Example], skip: Skip) -> list[Example]:
    """Each whole volume gives way to a few of its slices, and each large picture to a few squares."""
    flat, kinds = [], [(example, example.large) for example in examples]
    labelled = [example for example, large in kinds if not large and (example.tags or example.labels)]
    side = cache(lambda: matching_side(spread(labelled, _MATCHED)))
    for example, large in kinds:
        with skipping(example.path, skip):
            if large:
                flat += sample_crops(example, large.shape, side())
            else:
                geometry = _whole_volume(example)
                flat += _sample(example, geometry) if geometry else [example]
    return flat


def spread(items: Sequence[T], most: int) -> list[T]:
    count = max(0, min(most, len(items)))
    return [items[step * len(items) // count] for step in range(count)]


def _whole_volume(example: Example) -> Geometry | None:
    return read_geometry(example.path) if example.slice is None else None


def _sample(example: Example, geometry: Geometry) -> list[Example]:
    """Slices from end to end and, if there are labels, as many again from where each class lies."""
    chosen = set(_centred(range(geometry.slice_count)))
    if not example.labels:
        return [_slice(example, geometry, index) for index in sorted(chosen)]
    planes = np.ascontiguousarray(geometry.slices(example.labels.load()))
    held = [set(np.unique(plane).tolist()) - {UNLABELLED} for plane in planes]
    for class_id in set().union(*held):
        showing = [index for index, ids in enumerate(held) if class_id in ids]
        if class_id != BACKGROUND.id or chosen.isdisjoint(showing):
            chosen.update(_centred(showing))
    # A labelled slice speaks for itself: the volume's tags may well be about its other slices.
    untagged, unlabelled = replace(example, tags=frozenset()), replace(example, labels=None)
    return [_slice(untagged if held[index] else unlabelled, geometry, index) for index in sorted(chosen)]


def _centred(indices: Sequence[int]) -> list[int]:
    return spread(indices[len(indices) // (2 * _SAMPLE) :], _SAMPLE)


def _slice(example: Example, geometry: Geometry, index: int) -> Example:
    whole = example.labels
    labels = whole and PixelLabels(f"{whole.key}/{index}", partial(_plane, whole, geometry, index))
    return replace(example, labels=labels, slice=index)


def _plane(labels: PixelLabels, geometry: Geometry, index: int) -> Labels:
    return np.array(geometry.slices(labels.load())[index])
