"""From a filter bank to an image's mask."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from PIL import Image

from tagseg.arrays import UNLABELLED, Floats, Labels
from tagseg.errors import Skip, stop
from tagseg.images import read_image, to_rgb
from tagseg.parallel import each
from tagseg.progress import Progress, silent
from tagseg.segmentation.bank import Bank
from tagseg.segmentation.examples import Example
from tagseg.solvers.softmax import softmax

if TYPE_CHECKING:
    from tagseg.segmentation.scores import PatchScores


@dataclass(frozen=True, eq=False)
class Prediction:
    mask: Labels
    """Snapped to edges. The user's own labels are kept as they are."""
    patch_mask: Labels
    """The winner in each patch, at the picture's size."""
    confidence: Floats
    """(H, W): the chance that the mask is right at each pixel."""
    uncertainty: float
    """The share of the image that is expected to be wrong."""


def predict(
    bank: Bank, example: Example, *, weights: Path | None = None, progress: Progress = silent
) -> Prediction:
    """The example's tags and strokes count, even those that the bank was not trained on."""
    from tagseg.segmentation.scores import score_patches
    from tagseg.segmentation.snap import resized, snap

    encoder = bank.settings.encoder(bank.zoom, weights, progress)
    rgb = to_rgb(read_image(example.path))
    painted = example.labels.load() if example.labels else None
    scores = score_patches(bank, encoder.grid(example.path, rgb), example.tags, painted)
    progress("Segmenting", 0, 1)
    winners = Image.fromarray(scores.ids[scores.logits.argmax(axis=2)])
    patch_mask = np.array(winners.resize(rgb.shape[1::-1], Image.Resampling.NEAREST))
    if bank.settings.method == "paper":
        mask, chances = patch_mask.copy(), softmax(scores.logits).max(axis=2)
    else:
        columns, chances = snap(scores.logits, rgb)
        mask = scores.ids[columns]
    confidence = resized(_calibrated(chances, resized(scores.novelty, chances.shape)), rgb.shape)
    if painted is not None:
        known = painted != UNLABELLED
        mask[known] = patch_mask[known] = painted[known]
        confidence = np.where(known, np.float32(1), confidence)
    return Prediction(mask, patch_mask, confidence, _doubt(scores))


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
    bank.settings.encoder(bank.zoom, weights, progress)
    return each(
        lambda example: predict(bank, example, weights=weights),
        examples,
        stage="Segmenting",
        progress=progress,
        failed=lambda example, error: skip(example.path, error),
    )


def uncertainty(bank: Bank, example: Example, *, weights: Path | None = None) -> float:
    """`predict(...).uncertainty`, without the cost of the mask."""
    from tagseg.segmentation.scores import score_patches

    grid = bank.settings.encoder(bank.zoom, weights, silent).grid(example.path)
    return _doubt(score_patches(bank, grid, example.tags, example.labels.load() if example.labels else None))


def _calibrated(chances: Floats, novelty: Floats) -> Floats:
    return np.clip(chances, 0, 1) * (1 - 0.6 * novelty)


def _doubt(scores: "PatchScores") -> float:
    return float(1 - _calibrated(softmax(scores.logits).max(axis=2), scores.novelty).mean())
