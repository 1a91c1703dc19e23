"""From a filter bank to an image's mask."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import numpy as np
from PIL import Image

from tagseg.arrays import UNLABELLED, Floats, Labels, Rgb
from tagseg.cache import Sparing, following
from tagseg.errors import Skip, TagSegError, skipping, stop
from tagseg.images import read_geometry, read_rgb, read_volume, resized
from tagseg.parallel import checkpoint, each
from tagseg.progress import Progress, silent
from tagseg.segmentation.bank import Bank
from tagseg.segmentation.examples import Example
from tagseg.segmentation.volumes import every_slice, sampled
from tagseg.solvers.softmax import softmax
from tagseg.tiles import TiledLabels

if TYPE_CHECKING:
    from tagseg.segmentation.scores import PatchScores

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Prediction:
    mask: Labels
    """Snapped to edges. The user's own labels are kept as they are."""
    scores: "PatchScores"
    chances: Floats
    """The winning class's probability, at a scale that may be smaller than the picture's."""
    painted: Labels | None

    @cached_property
    def patch_mask(self) -> Labels:
        """The winner in each patch, at the picture's size."""
        return _with_strokes(_by_patch(self.scores, self.mask.shape), self.painted)

    @cached_property
    def confidence(self) -> Floats:
        """(H, W): the chance that the mask is right at each pixel."""
        novelty = resized(self.scores.novelty, self.chances.shape)
        confidence = resized(_discounted(self.chances, novelty), self.mask.shape)
        if self.painted is None:
            return confidence
        return np.where(self.painted == UNLABELLED, confidence, np.float32(1))

    @property
    def uncertainty(self) -> float:
        """The share of the image that is expected to be wrong."""
        return _doubt(self.scores)


def predict(
    bank: Bank,
    example: Example,
    *,
    rgb: Rgb | None = None,
    weights: Path | None = None,
    progress: Progress = silent,
) -> Prediction:
    """The example's tags and strokes count, even those that the bank was not trained on.

    Pass the picture as `rgb` if it has been read already. A volume with no slice stands for its middle one.
    """
    from tagseg.segmentation.blocks import Blocks
    from tagseg.segmentation.scores import score_patches
    from tagseg.segmentation.snap import snap

    if example.large:
        mask, scores = Blocks(bank, example, weights=weights, progress=progress).unpacked(progress)
        painted = example.labels.load() if example.labels else None
        return Prediction(mask, scores, softmax(scores.logits).max(axis=2), painted)
    example = _flat(example)
    encoder = bank.settings.encoder(bank.zoom, weights, progress)
    if rgb is None:
        rgb = read_rgb(example.source)
        grid = encoder.grid(example.source, rgb, progress)
    else:
        # The file may have changed since, and the cache must only ever hold what is in it.
        grid = encoder.grid(example.source, None, progress)
        if tuple(grid.shape) != rgb.shape[:2]:
            return predict(bank, example, weights=weights, progress=progress)
    painted = example.labels.load() if example.labels else None
    scores = score_patches(bank, grid, example.present, painted)
    if bank.settings.method == "paper":
        mask, chances = _by_patch(scores, rgb.shape), softmax(scores.logits).max(axis=2)
    else:
        mask, chances = snap(scores.logits, scores.ids, rgb, progress)
    return Prediction(_with_strokes(mask, painted), scores, chances, painted)


def class_chances(bank: Bank, example: Example, prediction: Prediction) -> dict[int, Floats]:
    """Each class's probability, by id, at a scale that may be smaller than the picture's."""
    from tagseg.segmentation.snap import snapped_chances

    logits, painted = prediction.scores.logits, prediction.painted
    if bank.settings.method == "paper" or example.large:
        planes = softmax(logits).transpose(2, 0, 1)
    else:
        planes = snapped_chances(logits, read_rgb(example.source))
    chances = dict(zip(prediction.scores.ids.tolist(), planes, strict=True))
    if painted is None:
        return chances
    return {
        class_id: np.where(painted == UNLABELLED, resized(plane, painted.shape), painted == class_id)
        for class_id, plane in chances.items()
    }


def predict_many(
    bank: Bank,
    examples: Sequence[Example],
    *,
    weights: Path | None = None,
    progress: Progress = silent,
    skip: Skip = stop,
) -> Iterator[tuple[Example, Prediction]]:
    """In the order given, on every core."""
    return _batch(_prediction, bank, examples, weights, progress, skip)


def predict_masks(
    bank: Bank,
    examples: Sequence[Example],
    *,
    weights: Path | None = None,
    progress: Progress = silent,
    skip: Skip = stop,
) -> Iterator[tuple[Example, Labels | TiledLabels]]:
    """Whole images' masks. A volume's is put together from all its slices, or left out if any fails.

    Large pictures come first, each made on every core, and their masks are tiled.
    """
    from tagseg.segmentation.blocks import Blocks

    wholes, slices = {example.path: example for example in examples}, []
    for example in examples:
        with skipping(example.path, skip):
            if example.large:
                yield example, Blocks(bank, example, weights=weights, progress=progress).whole(progress)
            else:
                slices += every_slice(example)
    for path, mask in whole_masks(bank, slices, weights=weights, progress=progress, skip=skip):
        yield wholes[path], mask


def whole_masks(
    bank: Bank,
    flats: Sequence[Example],
    *,
    weights: Path | None = None,
    progress: Progress = silent,
    skip: Skip = stop,
) -> Iterator[tuple[Path, Labels]]:
    """`predict_masks`, given pictures and all of each volume's slices in order."""
    failures = set()

    def failed(path: Path, error: TagSegError) -> None:
        if path not in failures:
            failures.add(path)
            skip(path, error)

    for flat, found in _batch(_mask, bank, flats, weights, progress, failed):
        if flat.slice is None:
            yield flat.path, found
        elif flat.path not in failures:
            if flat.slice == 0:
                geometry = read_geometry(flat.path) or read_volume(flat.path).geometry
                mask = np.empty(geometry.shape, np.uint16)
            geometry.slices(mask)[flat.slice] = found
            if flat.slice == geometry.slice_count - 1:
                yield flat.path, mask


def uncertainty(bank: Bank, example: Example, *, weights: Path | None = None) -> float:
    """`predict(...).uncertainty`, without the cost of the mask."""
    return _doubt(patch_scores(bank, example, weights=weights))


def patch_scores(bank: Bank, example: Example, *, weights: Path | None = None) -> "PatchScores":
    from tagseg.segmentation.scores import score_patches

    example = _flat(example)
    grid = bank.settings.encoder(bank.zoom, weights, silent).grid(example.source)
    return score_patches(bank, grid, example.present, example.labels.load() if example.labels else None)


def _batch(
    work: Callable[[Bank, Path | None, Sparing, Example], T],
    bank: Bank,
    examples: Sequence[Example],
    weights: Path | None,
    progress: Progress,
    skip: Skip,
) -> Iterator[tuple[Example, T]]:
    encoder = bank.settings.encoder(bank.zoom, weights, progress)
    return each(
        partial(work, bank, weights, Sparing()),
        examples,
        stage="Segmenting",
        progress=progress,
        failed=lambda example, error: skip(example.path, error),
        memory=lambda example: encoder.memory(example.source),
        portable=True,
    )


def _prediction(bank: Bank, weights: Path | None, policy: Sparing, example: Example) -> Prediction:
    with following(policy):
        return predict(bank, example, weights=weights, progress=checkpoint)


def _mask(bank: Bank, weights: Path | None, policy: Sparing, example: Example) -> Labels:
    return _prediction(bank, weights, policy, example).mask


def _flat(example: Example) -> Example:
    """The middle slice of a volume, or a square of a large picture."""
    slices = sampled([example], stop) if example.large else every_slice(example)
    return slices[len(slices) // 2]


def _by_patch(scores: "PatchScores", shape: tuple[int, ...]) -> Labels:
    winners = Image.fromarray(scores.ids[scores.logits.argmax(axis=2)])
    return np.array(winners.resize((shape[1], shape[0]), Image.Resampling.NEAREST))


def _with_strokes(mask: Labels, painted: Labels | None) -> Labels:
    if painted is not None:
        np.copyto(mask, painted, where=painted != UNLABELLED)
    return mask


def _discounted(chances: Floats, novelty: Floats) -> Floats:
    return np.clip(chances, 0, 1) * (1 - 0.6 * novelty)


def _doubt(scores: "PatchScores") -> float:
    return float(1 - _discounted(softmax(scores.logits).max(axis=2), scores.novelty).mean())
