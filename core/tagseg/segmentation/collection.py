"""The training images' regions and painted patches, stacked into the arrays that learning works on."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from tagseg.arrays import Flags, Floats, Indices, unit
from tagseg.features import Encoder
from tagseg.segmentation.examples import Example
from tagseg.segmentation.origins import places_of
from tagseg.segmentation.paint import Paint, paint_of
from tagseg.segmentation.regions import Regions, group_means, regions_of

_CODE_WIDTH = 192
_AXIS_SAMPLES = 4000
_MOST_PAINTED = 45_000


@dataclass(frozen=True, eq=False)
class Summary:
    """All that training needs of one image."""

    tags: frozenset[int]
    regions: Regions
    paint: Paint | None


def summarise(example: Example, encoder: Encoder) -> Summary:
    paint = paint_of(example.source, example.labels, encoder) if example.labels else None
    return Summary(example.tags, regions_of(example.source, encoder), paint)


@dataclass(frozen=True, eq=False)
class PaintedPatches:
    vectors: Floats
    codes: Floats
    targets: Floats
    """(patches, classes), each row summing to 1."""
    weights: Floats
    regions: Indices
    places: Floats


@dataclass(frozen=True, eq=False)
class Collection:
    """One row per region, image after image. Classes are columns, with the background first."""

    vectors: Floats
    codes: Floats
    """The vectors along their leading principal axes: quicker to compare, and less noisy."""
    places: Floats
    """(regions, 2): the row and column of the most typical patch, as shares of the picture."""
    areas: Floats
    salience: Floats
    landmarks: Flags
    kinship: Any
    """Sparse (regions, regions), within each image."""
    cover: Floats
    """(regions, classes): the share that the user painted."""
    patch_counts: Indices
    images: Indices
    spans: list[slice]
    """Each image's rows."""
    tags: Flags
    """(images, classes)."""
    painted: PaintedPatches

    def per_image(self, values: Floats, combine: np.ufunc = np.add) -> Floats:
        return combine.reduceat(values, [span.start for span in self.spans])


def collect(summaries: Sequence[Summary], ids: Sequence[int]) -> Collection:
    """Tags and paint of classes outside `ids` are dropped."""
    from scipy.sparse import block_diag

    regions = [summary.regions for summary in summaries]
    sizes = [len(each.areas) for each in regions]
    spans = [slice(*ends) for ends in pairwise(np.cumsum([0, *sizes]))]
    vectors = np.concatenate([each.vectors for each in regions], dtype=np.float32)
    directions = unit(vectors)
    centre, axes = _principal_axes(directions)

    cover = np.zeros((len(vectors), len(ids)), np.float32)
    samples: list[tuple[Any, ...]] = [
        (vectors[:0], cover[:0], cover[:0, 0], np.zeros(0, np.intp), np.zeros((0, 2)))
    ]
    stride = sum(len(summary.paint.sample) for summary in summaries if summary.paint) // _MOST_PAINTED + 1
    for summary, span in zip(summaries, spans, strict=True):
        if paint := summary.paint:
            members, shares = summary.regions.members.ravel(), paint.cover @ (paint.ids[:, None] == ids)
            cover[span] = group_means(shares, members)
            kept = np.flatnonzero(shares[paint.sample].any(axis=1))[::stride]
            sample = paint.sample[kept]
            samples.append(
                (
                    paint.vectors[kept],
                    shares[sample],
                    stride * paint.weights[kept],
                    span.start + members[sample],
                    places_of(sample, summary.regions.members.shape),
                )
            )
    patches, shares, weights, owners, places = (
        np.concatenate(column) for column in zip(*samples, strict=True)
    )

    shares **= 2  # a patch on a boundary leans to its larger part

    return Collection(
        vectors=vectors,
        codes=directions @ axes - centre @ axes,
        places=np.concatenate([places_of(each.typical, each.members.shape) for each in regions]),
        areas=np.concatenate([each.areas for each in regions]),
        salience=np.concatenate([each.salience for each in regions]),
        landmarks=np.concatenate([each.landmarks for each in regions]),
        kinship=block_diag([each.kinship for each in regions], "csr"),
        cover=cover,
        patch_counts=np.concatenate([np.bincount(each.members.ravel()) for each in regions]),
        images=np.repeat(np.arange(len(sizes)), sizes),
        spans=spans,
        tags=np.array([[class_id in summary.tags for class_id in ids] for summary in summaries]),
        painted=PaintedPatches(
            patches,
            patches @ axes - centre @ axes,
            shares / shares.sum(axis=1, keepdims=True),
            weights,
            owners,
            places,
        ),
    )


def _principal_axes(vectors: Floats) -> tuple[Floats, Floats]:
    sample = vectors[:: len(vectors) // _AXIS_SAMPLES + 1]
    centre = sample.mean(axis=0)
    centred = sample - centre
    return centre, np.ascontiguousarray(np.linalg.eigh(centred.T @ centred)[1][:, : -_CODE_WIDTH - 1 : -1])
