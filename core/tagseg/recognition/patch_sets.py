"""Images as sets of patches, and the distances from each patch of one image to the others."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.distance import cdist

from tagseg.arrays import Floats, Indices, unit
from tagseg.errors import TagSegError, stop
from tagseg.parallel import each
from tagseg.progress import Progress, silent
from tagseg.solvers.set_distances import lifted, nearest_distances

Sets = Sequence[ArrayLike]
"""One image: a (patches, width) array for each type of patch."""

DIMENSIONS, WHITENING = 31, 0.5
_SAMPLE = 128
"""Images from which the principal directions are found."""
_IMAGES_AT_ONCE = 1024
_LEAST_VARIANCE = 1e-4
"""As a share of the greatest. Whitening must not blow rounding errors up."""


@dataclass(frozen=True, eq=False)
class PatchSpace:
    """For each type of patch, the principal directions in which patches are compared.

    Each direction is divided by its spread to the power `whitening`. Unless that is 0, patches are then
    put on a sphere, or the bland ones near its centre would be the nearest to everything.
    """

    shapes: list[tuple[int, ...]]
    centres: list[Floats]
    directions: list[Floats]
    radii: list[float] | None

    @classmethod
    def measure(
        cls, images: Sequence[Sets], dimensions: int = DIMENSIONS, whitening: float = WHITENING
    ) -> "PatchSpace":
        if not len(images) or not len(images[0]):
            raise TagSegError("Local distances need at least one image, with at least one set of patches.")
        if dimensions < 1 or not 0 <= whitening <= 1:
            raise TagSegError("dimensions must be 1 or more, and whitening from 0 to 1.")
        shapes = [np.shape(patches) for patches in images[0]]
        sample = [_checked(image, shapes) for image in _some(images)]
        centres, directions, radii = [], [], []
        for patches in map(np.concatenate, zip(*sample, strict=True)):
            centres.append(patches.mean(axis=0))
            patches -= centres[-1]
            variances, axes = np.linalg.eigh(patches.T @ patches / len(patches))
            variances = np.maximum(variances[-dimensions:], _LEAST_VARIANCE * variances[-1] + 1e-12)
            directions.append(axes[:, -dimensions:] / variances ** (whitening / 2))
            radii.append(float(np.sqrt(variances.sum())))
        return cls(shapes, centres, directions, radii if whitening else None)

    def place(self, images: Sequence[Sets], progress: Progress = silent) -> list[Floats]:
        """For each type, (images, patches, dimensions)."""
        placed = [
            np.empty((len(images), shape[0], directions.shape[1]), np.float32)
            for shape, directions in zip(self.shapes, self.directions, strict=True)
        ]
        for row, image in enumerate(images):
            progress("Preparing patches", row, len(images))
            for kind, patches in enumerate(_checked(image, self.shapes)):
                points = (patches - self.centres[kind]) @ self.directions[kind]
                placed[kind][row] = self.radii[kind] * unit(points) if self.radii else points
        return placed

    def weighted_distances(
        self, focal: list[Floats], weights: Floats, images: Sequence[Sets], progress: Progress
    ) -> Floats:
        """(focal, images), from placed `focal` images and their rows of `weights`, in bounded memory."""

        def to_block(block: Sequence[Sets]) -> list[Floats]:
            others = [lifted(patches) for patches in self.place(block, progress)]
            found = each(
                lambda row: patch_distances(focal, row, others) @ weights[row],
                range(len(weights)),
                stage="Comparing patches",
                progress=progress,
                failed=stop,
            )
            return [distances for _, distances in found]

        distances = np.empty((len(weights), len(images)), np.float32)
        for first in range(0, len(images) if len(weights) else 0, _IMAGES_AT_ONCE):
            columns = slice(first, first + _IMAGES_AT_ONCE)
            distances[:, columns] = to_block(images[columns])
        return distances


def patch_distances(focal: list[Floats], row: int, others: list[Floats]) -> Floats:
    """(others, patches of all types), from one of the placed `focal` images to the `lifted` others."""
    return np.hstack([nearest_distances(own[row], sets) for own, sets in zip(focal, others, strict=True)])


def plain_distances(
    queries: Sequence[Sets],
    images: Sequence[Sets],
    *,
    dimensions: int = DIMENSIONS,
    whitening: float = WHITENING,
    progress: Progress = silent,
) -> Floats:
    """(queries, images), with no tags: the mean distance from a query's patch to the image's nearest."""
    space = PatchSpace.measure(images, dimensions, whitening)
    count = sum(shape[0] for shape in space.shapes)
    weights = np.full((len(queries), count), 1 / count, np.float32)
    return space.weighted_distances(space.place(queries, progress), weights, images, progress)


@dataclass(frozen=True, eq=False)
class Matches:
    """Why a focal image is like a query, for one type of patch. Each array has an entry per focal patch."""

    shares: Floats
    """How much the patch mattered. Over all types they sum to 1, unless nothing is alike."""
    partners: Indices
    """The query's patch that is nearest to it."""


def match_patches(
    focal: Sequence[Floats], query: Sequence[Floats], weights: Floats, usual: Floats
) -> list[Matches]:
    """For two placed images. A patch matters by its weight, times how much nearer than `usual` it comes."""
    tables = [cdist(own, other) for own, other in zip(focal, query, strict=True)]
    gains = weights * np.maximum(usual - np.concatenate([table.min(axis=1) for table in tables]), 0)
    shares = np.split(gains / (gains.sum() or 1), np.cumsum([len(table) for table in tables])[:-1])
    return [Matches(share, table.argmin(axis=1)) for share, table in zip(shares, tables, strict=True)]


def plain_matches(focal: Sets, query: Sets, images: Sequence[Sets]) -> list[Matches]:
    """With no tags: all weigh the same, and what is usual is measured on some of the `images`."""
    space = PatchSpace.measure(images)
    pair = space.place([focal, query])
    others = [lifted(patches) for patches in space.place(_some(images))]
    usual = patch_distances(pair, 0, others).mean(axis=0)
    return match_patches([p[0] for p in pair], [p[1] for p in pair], np.ones_like(usual), usual)


def _some(images: Sequence[Sets]) -> Sequence[Sets]:
    return images[:: 1 + len(images) // _SAMPLE]


def _checked(image: Sets, shapes: list[tuple[int, ...]]) -> list[Floats]:
    sets = [np.asarray(patches, np.float32) for patches in image]
    if not all(patches.ndim == 2 and patches.size and np.isfinite(patches).all() for patches in sets):
        raise TagSegError("An image must be a tuple of (patches, width) arrays of finite numbers.")
    if (found := [patches.shape for patches in sets]) != shapes:
        raise TagSegError(f"Every image needs sets of the same shapes, but {found} is not {shapes}.")
    return sets
