"""From a filter bank to an image's mask."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from PIL import Image

from tagseg.arrays import UNLABELLED, Floats, Labels, Rgb
from tagseg.errors import Skip, TagSegError, stop
from tagseg.images import read_rgb, read_volume, resized
from tagseg.parallel import each
from tagseg.progress import Progress, silent
from tagseg.segmentation.bank import Bank
from tagseg.segmentation.examples import Example
from tagseg.segmentation.volumes import every_slice
from tagseg.solvers.softmax import softmax

if TYPE_CHECKING:
    from tagseg.segmentation.scores import PatchScores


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
    from tagseg.segmentation.scores import score_patches
    from tagseg.segmentation.snap import snap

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
    if bank.settings.method == "paper":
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
    # Opened here, so that missing weights are one error and not one for each image.
    encoder = bank.settings.encoder(bank.zoom, weights, progress)
    return each(
        lambda example: predict(bank, example, weights=weights),
        examples,
        stage="Segmenting",
        progress=progress,
        failed=lambda example, error: skip(example.path, error),
        at_once=encoder.at_once,
    )


def predict_masks(
    bank: Bank,
    examples: Sequence[Example],
    *,
    weights: Path | None = None,
    progress: Progress = silent,
    skip: Skip = stop,
) -> Iterator[tuple[Example, Labels]]:
    """Whole images' masks. A volume's is put together from all its slices, or left out if any fails."""
    wholes, slices, failures = {example.path: example for example in examples}, [], set()

    def failed(path: Path, error: TagSegError) -> None:
        if path not in failures:
            failures.add(path)
            skip(path, error)

    for example in examples:
        try:
            slices += every_slice(example)
        except TagSegError as error:
            failed(example.path, error)
    for flat, prediction in predict_many(bank, slices, weights=weights, progress=progress, skip=failed):
        if flat.slice is None:
            yield flat, prediction.mask
        elif flat.path not in failures:
            if flat.slice == 0:
                geometry = read_volume(flat.path).geometry
                mask = np.empty(geometry.shape, np.uint16)
            geometry.slices(mask)[flat.slice] = prediction.mask
            if flat.slice == geometry.slice_count - 1:
                yield wholes[flat.path], mask


def uncertainty(bank: Bank, example: Example, *, weights: Path | None = None) -> float:
    """`predict(...).uncertainty`, without the cost of the mask."""
    return _doubt(patch_scores(bank, example, weights=weights))


def patch_scores(bank: Bank, example: Example, *, weights: Path | None = None) -> "PatchScores":
    from tagseg.segmentation.scores import score_patches

    example = _flat(example)
    grid = bank.settings.encoder(bank.zoom, weights, silent).grid(example.source)
    return score_patches(bank, grid, example.present, example.labels.load() if example.labels else None)


def _flat(example: Example) -> Example:
    slices = every_slice(example)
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
