"""Looking inside a filter bank: what its filters look like, and where they respond."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image

from tagseg.arrays import Floats, Rgb
from tagseg.errors import TagSegError, ignore
from tagseg.features.tiling import Zoom, grid_shape
from tagseg.images import Source, fingerprint, large_picture, read_rgb
from tagseg.parallel import each
from tagseg.progress import Progress, silent
from tagseg.segmentation import Bank, Example
from tagseg.segmentation.crops import square_about
from tagseg.segmentation.discovery import MOST_PICTURES, Spot
from tagseg.segmentation.origins import patch_at, places_of
from tagseg.segmentation.volumes import sampled, spread

CROP = 96
"""A crop's side, in pixels."""
_CROP_PATCHES = 5


@dataclass(frozen=True, eq=False)
class Whereabouts:
    spots: list[Spot | None]
    """For each filter. None if no image could be read."""
    stand_ins: frozenset[int]
    """The filters whose own image is not at hand, and whose spot is their best match."""


def locate(
    bank: Bank, paths: Sequence[Path], *, weights: Path | None = None, progress: Progress = silent
) -> Whereabouts:
    """Find the filters among `paths`, which are read in order until every source has turned up."""
    wanted, found = {origin.image for origin in bank.origins}, dict[str, Path]()
    for done, path in enumerate(paths):
        progress("Finding the filters' images", done, len(paths))
        with suppress(TagSegError):
            if (content := fingerprint(path)) in wanted:
                found.setdefault(content, path)
        if len(found) == len(wanted):
            break
    spots = [
        Spot(Example(found[image], slice=index), row, column) if image in found else None
        for image, index, row, column in bank.origins
    ]
    lost = [index for index, spot in enumerate(spots) if spot is None]
    if lost:
        matches = _best_matches(bank, paths, weights, progress)
        spots = [spot or match for spot, match in zip(spots, matches, strict=True)]
    return Whereabouts(spots, frozenset(lost))


def heaviest_first(bank: Bank) -> dict[int, list[int]]:
    """The filters of each class that has any, by class id, with the background last."""
    order = np.argsort(-bank.shares, kind="stable")
    positions = sorted(np.unique(bank.filter_classes), key=lambda position: position == 0)
    return {bank.classes[at].id: order[bank.filter_classes[order] == at].tolist() for at in positions}


def crops(spots: Iterable[Spot], zoom: Zoom, progress: Progress = silent) -> dict[Spot, Rgb]:
    """Each spot's patch with its surroundings. Those of unreadable images are left out."""
    by_source: dict[Source, dict[Spot, Spot]] = {}
    for spot in spots:
        close = _close(spot)
        by_source.setdefault(close.example.source, {})[spot] = close
    cut: dict[Spot, Rgb] = {}
    for done, (source, own) in enumerate(by_source.items()):
        progress("Cutting crops", done, len(by_source))
        with suppress(TagSegError):
            rgb = read_rgb(source)
            cut |= {spot: _crop(rgb, close, zoom) for spot, close in own.items()}
    return cut


def response(
    bank: Bank, index: int, source: Source, *, weights: Path | None = None, progress: Progress = silent
) -> Floats:
    """Per patch, from 0 for an answer that is ordinary in this picture to 1 for a perfect match."""
    if isinstance(source, Path) and large_picture(source):
        raise TagSegError(f"{source}: is too large for a map of one filter's response. Try a crop of it.")
    responses = _responses(bank, source, weights, progress)
    ordinary = float(np.median(responses))
    return np.asarray(np.clip((responses[..., index] - ordinary) / max(1 - ordinary, 1e-3), 0, 1) ** 2)


def winner(bank: Bank, spot: Spot, class_id: int, *, weights: Path | None = None) -> int:
    """The filter that answers most strongly at `spot`, among those of the class that won it."""
    responses = _responses(bank, spot.example.source, weights, silent)
    answers = responses[patch_at(spot.row, spot.column, responses.shape)]
    rivals = heaviest_first(bank).get(class_id, range(bank.filter_count))
    return max(rivals, key=lambda index: answers[index])


def _close(spot: Spot) -> Spot:
    """A spot in a large picture, as one in a square of its real pixels."""
    if not (large := spot.example.large):
        return spot
    square = square_about(spot.example, large.shape, spot.row, spot.column)
    assert square.crop
    return Spot(square, *square.crop.from_picture(spot.row, spot.column))


def _responses(bank: Bank, source: Source, weights: Path | None, progress: Progress) -> Floats:
    grid = bank.settings.encoder(bank.zoom, weights, progress).grid(source, None, progress)
    return (grid.patches @ bank.filters.T).reshape(*grid.features.shape[:2], -1)


def _best_matches(
    bank: Bank, paths: Sequence[Path], weights: Path | None, progress: Progress
) -> list[Spot | None]:
    examples = sampled(map(Example, spread(paths, MOST_PICTURES)), ignore)
    best, spots = np.full(bank.filter_count, -np.inf), list[Spot | None]([None] * bank.filter_count)
    encoder = bank.settings.encoder(bank.zoom, weights, progress)
    for example, responses in each(
        lambda example: _responses(bank, example.source, weights, silent),
        spread(examples, MOST_PICTURES),
        stage="Matching filters",
        progress=progress,
        failed=ignore,
        memory=lambda example: encoder.memory(example.source),
    ):
        flat = responses.reshape(-1, bank.filter_count)
        peaks, places = flat.max(axis=0), places_of(flat.argmax(axis=0), responses.shape)
        for index in np.flatnonzero(peaks > best):
            best[index], spots[index] = peaks[index], Spot(example, *places[index].tolist())
    return spots


def _crop(rgb: Rgb, spot: Spot, zoom: Zoom) -> Rgb:
    height, width = rgb.shape[:2]
    side = max(1, min(round(_CROP_PATCHES * height / grid_shape((height, width), zoom)[0]), height, width))
    top = min(max(round(spot.row * height - side / 2), 0), height - side)
    left = min(max(round(spot.column * width - side / 2), 0), width - side)
    return np.array(Image.fromarray(rgb[top : top + side, left : left + side]).resize((CROP, CROP)))
