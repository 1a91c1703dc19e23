"""From an image, or a part of one, to the images that are most like it."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tagseg.arrays import Rgb
from tagseg.errors import Skip, TagSegError, skipping, stop
from tagseg.features.descriptors import Described, describe_pixels
from tagseg.formats.boxes import parse_box
from tagseg.formats.tables import write_table
from tagseg.images import large_picture, read_rgb
from tagseg.progress import Progress, chunks, silent
from tagseg.recognition.indexes import Index, best_first, is_instructive
from tagseg.recognition.methods import SEARCHES, Method, chosen
from tagseg.workflows.cluster import on_cluster
from tagseg.workflows.collections import Collection, check_table_output, read_collection, read_subjects
from tagseg.workflows.suggesting import Describe, TooFewTags, describer, names_in

_SCORES_AT_ONCE = 1 << 24
_REGION_SIDE = 2048  # the most pixels that a region of a large picture is read at


class Match(NamedTuple):
    image: str
    score: float
    """Higher is more alike."""


def search(
    queries: str | Path,
    images: str | Path,
    output: str | Path | None = None,
    *,
    tags: str | Path | None = None,
    method: str = "default",
    features: Sequence[str] = (),
    top: int = 100,
    region: str | None = None,
    weights: str | Path | None = None,
    scheduler: str | None = None,
    overwrite: bool = False,
    progress: Progress = silent,
    skip: Skip = stop,
) -> dict[str, list[Match]]:
    """For each query, by relative name, the `top` images, best first. Saved at `output` if one is given.

    `images` is a folder or a project. `region`, as in "40:90 55:120", takes those rows and columns of each
    query in place of the whole. The workers of the Dask `scheduler` describe the images.
    """
    output, tags, weights = (Path(path) if path else None for path in (output, tags, weights))
    way = chosen(SEARCHES, method)
    descriptors, describe = way.reading(names_in(features)), describer(weights, progress, skip)
    if top < 1:
        raise TagSegError(f"A search must ask for at least one image, not {top}.")
    if output:
        check_table_output(output, tags, overwrite=overwrite)
    subjects, collection = read_subjects(Path(queries)), read_collection(Path(images), tags, skip)
    with on_cluster(scheduler):
        if region is None:
            asked = describe(list(subjects), descriptors)
        else:
            asked = _describe_regions(list(subjects), region, descriptors, weights, skip)
        paths, index = build_index(collection, way, descriptors, describe, progress)
    found, size = {}, max(1, _SCORES_AT_ONCE // len(paths))
    for rows in chunks(progress, "Searching", len(asked), size):
        some = asked.take(np.arange(*rows.indices(len(asked))))
        for query, scores in zip(some.paths, index.scores(some, progress), strict=True):
            best = best_first(scores, top)
            found[subjects[query]] = [Match(collection.names[paths[k]], float(scores[k])) for k in best]
    if output:
        lines = (
            (query, rank, match.image, round(match.score, 6))
            for query, matches in found.items()
            for rank, match in enumerate(matches, 1)
        )
        write_table(output, [("query", "rank", "image", "score"), *lines])
    return found


def build_index(
    collection: Collection, method: Method, descriptors: Sequence[str], describe: Describe, progress: Progress
) -> tuple[list[Path], Index]:
    """The images that could be read, in the order of the index's scores."""
    if method.tags == "needed" and not is_instructive(collection.matrix(list(collection.tags))[1]):
        raise TooFewTags(
            f'"{method.title}" learns from tags. Tag images with two classes, or choose another method.'
        )
    if method.most_images and len(collection.names) > method.most_images:
        raise TagSegError(
            f'"{method.title}" compares every patch with every other, so it takes {method.most_images:,} '
            f"images at most, not {len(collection.names):,}. Choose another method, or a subfolder."
        )
    if not (described := describe(list(collection.names), descriptors)):
        raise TagSegError("None of the images to search among can be read.")
    tags = collection.matrix(described.paths)[1]
    return described.paths, method.load()(described, tags, progress, **method.options)


def duplicates(
    images: str | Path,
    output: str | Path | None = None,
    *,
    overwrite: bool = False,
    progress: Progress = silent,
    skip: Skip = stop,
) -> list[list[str]]:
    """The groups of near-duplicates in a folder, by relative name. Saved at `output` if one is given."""
    if output:
        check_table_output(Path(output), None, overwrite=overwrite)
    names = read_subjects(Path(images))
    found = duplicates_among(list(names), describer(None, progress, skip), progress)
    groups = [[names[path] for path in group] for group in found]
    if output:
        rows = ((number, name) for number, group in enumerate(groups, 1) for name in group)
        write_table(Path(output), [("group", "image"), *rows])
    return groups


def duplicates_among(paths: Sequence[Path], describe: Describe, progress: Progress) -> list[list[Path]]:
    from tagseg.recognition.duplicates import DESCRIPTOR, duplicate_groups

    if not (described := describe(paths, [DESCRIPTOR])):
        return []
    groups = duplicate_groups(described.vectors(), progress=progress)
    return [[described.paths[row] for row in group] for group in groups]


def _describe_regions(
    paths: Sequence[Path], region: str, descriptors: Sequence[str], weights: Path | None, skip: Skip
) -> Described:
    crops = {}
    for path in paths:
        with skipping(path, skip):
            crops[path] = _read_region(path, region)
    return Described.of(
        {p: describe_pixels(rgb, descriptors, weights) for p, rgb in crops.items()}, descriptors
    )


def _read_region(path: Path, region: str) -> Rgb:
    try:
        if not (large := large_picture(path)):
            rgb = read_rgb(path)
            return rgb[parse_box(region, rgb.shape[:2])].copy()
        rows, columns = parse_box(region, large.shape)
    except ValueError as error:
        raise TagSegError(f"{path}: the region {error}") from None
    height, width = rows.stop - rows.start, columns.stop - columns.start
    step = -(-max(height, width) // _REGION_SIDE)
    return large.read((rows, columns), (-(-height // step), -(-width // step)))
