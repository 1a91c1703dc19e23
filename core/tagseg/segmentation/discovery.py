"""Groups of like patches in pictures that have no labels at all."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from tagseg.arrays import Floats, Indices, unit
from tagseg.classes import BACKGROUND, LabelClass, default_color
from tagseg.errors import Skip, TagSegError, stop
from tagseg.features.tiling import Zoom, grid_shape
from tagseg.images import fingerprint, read_rgb
from tagseg.parallel import checkpoint, each
from tagseg.progress import Progress, silent
from tagseg.segmentation.bank import Bank
from tagseg.segmentation.examples import Example
from tagseg.segmentation.origins import Origin, places_of
from tagseg.segmentation.regions import group_means
from tagseg.segmentation.settings import Settings
from tagseg.segmentation.tags import NEVER
from tagseg.segmentation.volumes import sampled, spread
from tagseg.solvers.hierarchy import select_in_stages

MOST_PICTURES = 48
_PATCH_BUDGET = 20_000
_MOST_PATCHES = 24_000
_CANDIDATES = 2600
_PENALTY = 0.025  # per patch
_ROUNDS = 4
_SHARPNESS = 20
_EXEMPLARS = 8
_APART = 3  # patches


@dataclass(frozen=True)
class Spot:
    """A place in a picture at hand. Its row and column are shares of the picture."""

    example: Example
    row: float
    column: float


@dataclass(frozen=True, eq=False)
class Group:
    label: LabelClass
    share: float
    """Of all the pictures' area."""
    exemplars: list[Spot]
    """Typical patches that lie apart, the most typical first."""
    pictures: list[Example]
    """Those that show it, most clearly first."""


@dataclass(frozen=True, eq=False)
class Discovery:
    bank: Bank
    """It has a class and a filter for each group, so it makes their masks as any bank would."""
    groups: list[Group]
    """The largest first."""


def find_groups(
    examples: Sequence[Example],
    settings: Settings,
    *,
    weights: Path | None = None,
    progress: Progress = silent,
    skip: Skip = stop,
) -> Discovery:
    """From at most `MOST_PICTURES` of the examples. `settings.more_filters` gives fewer or more groups."""
    examples = spread(sampled(spread(examples, MOST_PICTURES), skip), MOST_PICTURES)
    zoom = _affordable_zoom(examples) if settings.detail == "auto" else settings.detail
    encoder = settings.encoder(zoom, weights, progress)

    def sample(example: Example) -> tuple[Floats, Floats, Floats]:
        grid = encoder.grid(example.source, None, checkpoint)
        shape = grid.features.shape[:2]
        kept = np.random.default_rng(0).permutation(math.prod(shape))[: _MOST_PATCHES // len(examples)]
        return grid.patches[kept], places_of(kept, shape), places_of(kept, shape) * shape

    read = dict(
        each(
            sample,
            examples,
            stage="Computing features",
            progress=progress,
            failed=lambda example, error: skip(example.path, error),
            memory=lambda example: encoder.memory(example.source),
        )
    )
    if not read:
        raise TagSegError("No image could be read, so there is nothing to discover.")
    examples = list(read)
    vectors, places, cells = (np.concatenate(column) for column in zip(*read.values(), strict=True))
    images = np.repeat(np.arange(len(read)), [len(patches) for patches, _, _ in read.values()])
    # What all the patches share says nothing about how they differ.
    centre = vectors.mean(axis=0)
    directions = unit(vectors - centre)
    # More pictures hold more things.
    filters = _group_filters(directions, _PENALTY * settings.penalty_factor / len(read) ** 0.25, progress)
    likeness = directions @ filters.T
    members, groups = likeness.argmax(axis=1), []
    for index in range(len(filters)):
        own = np.flatnonzero(members == index)
        own = own[np.argsort(-likeness[own, index])]
        held = np.bincount(images[own], np.maximum(likeness[own, index], 1e-3) ** 4)
        groups.append(
            Group(
                LabelClass(index + 1, f"group {index + 1}", default_color(index + 1)),
                len(own) / len(members),
                [Spot(examples[images[at]], *places[at].tolist()) for at in _apart(own, images, cells)],
                [examples[image] for image in np.argsort(-held) if held[image]],
            )
        )
    return Discovery(_as_bank(groups, filters, centre, settings, zoom), groups)


def _affordable_zoom(examples: Sequence[Example]) -> Zoom:
    """With no labels to say how small things are, the finest that takes only seconds."""
    counts: dict[Zoom, int] = {"finest": 0, "fine": 0}
    for example in examples:
        try:
            shape = read_rgb(example.source).shape[:2]
        except TagSegError:  # reported when its features are computed
            continue
        counts = {zoom: count + math.prod(grid_shape(shape, zoom)) for zoom, count in counts.items()}
        if counts["fine"] > _PATCH_BUDGET:
            return "coarse"
    return "finest" if counts["finest"] <= _PATCH_BUDGET else "fine"


def _group_filters(directions: Floats, penalty: float, progress: Progress) -> Floats:
    """The LP decides the groups. One patch is a noisy filter, so each then moves to its group's mean."""
    candidates = directions[np.random.default_rng(0).permutation(len(directions))[:_CANDIDATES]]
    filters = candidates[
        np.unique(select_in_stages(candidates, penalty * len(candidates), progress=progress))
    ]
    for _ in range(_ROUNDS):
        members = np.unique((directions @ filters.T).argmax(axis=1), return_inverse=True)[1]
        filters = unit(group_means(directions, members))
    sizes = np.bincount((directions @ filters.T).argmax(axis=1))
    return filters[np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)]]


def _apart(ranked: Indices, images: Indices, cells: Floats) -> list[int]:
    """The first few that are not each other's neighbours; from the better half, and several pictures."""
    ranked, chosen = ranked[: len(ranked) // 2 + 1], list[int]()
    quota = math.ceil(_EXEMPLARS / len(np.unique(images[ranked]))) + 1
    while len(ranked) and len(chosen) < _EXEMPLARS:
        chosen.append(best := int(ranked[0]))
        is_full = np.count_nonzero(images[chosen] == images[best]) >= quota
        near = np.abs(cells[ranked] - cells[best]).max(axis=1) <= _APART
        ranked = ranked[(images[ranked] != images[best]) | ~(near | is_full)]
    return chosen


def _as_bank(groups: list[Group], filters: Floats, centre: Floats, settings: Settings, zoom: Zoom) -> Bank:
    count, firsts = len(groups), [group.exemplars[0] for group in groups]
    return Bank(
        (BACKGROUND, *(group.label for group in groups)),
        settings,
        zoom,
        filters,
        filter_classes=np.arange(count) + 1,
        readout=_SHARPNESS * np.eye(count, count + 1, 1, dtype=np.float32),
        bias=np.append(NEVER, -_SHARPNESS * filters @ centre),
        familiar=-1.0,
        shares=np.ones(count, np.float32),
        origins=tuple(
            Origin(fingerprint(each.example.path), each.example.slice, each.row, each.column)
            for each in firsts
        ),
    )
