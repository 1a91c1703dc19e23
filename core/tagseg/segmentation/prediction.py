"""From a filter bank to an image's mask."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image

from tagseg.arrays import UNLABELLED, Floats, Labels
from tagseg.errors import Skip, stop
from tagseg.images import read_image, to_rgb
from tagseg.parallel import each
from tagseg.progress import Progress, silent
from tagseg.segmentation.bank import Bank
from tagseg.segmentation.examples import Example
from tagseg.segmentation.snap import snap
from tagseg.segmentation.training import encoder_for
from tagseg.solvers.softmax import softmax


@dataclass(frozen=True, eq=False)
class Prediction:
    mask: Labels
    patch_mask: Labels
    confidence: Floats
    uncertainty: float


def predict(
    bank: Bank, example: Example, *, weights: Path | None = None, progress: Progress = silent
) -> Prediction:
    rgb = to_rgb(read_image(example.path))
    grid = encoder_for(bank.settings, weights, progress).grid(example.path, rgb)
    chances = softmax(grid @ (bank.filters.T @ bank.readout) + bank.bias)
    size, ids = rgb.shape[1::-1], np.array([label.id for label in bank.classes], np.uint16)
    maps = snap(
        np.array(
            [Image.fromarray(p).resize(size, Image.Resampling.BILINEAR) for p in chances.transpose(2, 0, 1)]
        ),
        rgb,
    )
    mask = ids[maps.argmax(axis=0)]
    patch_mask = np.array(Image.fromarray(ids[chances.argmax(axis=2)]).resize(size, Image.Resampling.NEAREST))
    if example.labels:
        labels = example.labels.load()
        for result in (mask, patch_mask):
            np.copyto(result, labels, where=labels != UNLABELLED)
    return Prediction(mask, patch_mask, maps.max(axis=0), float(1 - chances.max(axis=2).mean()))


def predict_many(
    bank: Bank,
    examples: Sequence[Example],
    *,
    weights: Path | None = None,
    progress: Progress = silent,
    skip: Skip = stop,
) -> Iterator[tuple[Example, Prediction]]:
    encoder_for(bank.settings, weights, progress)
    return each(
        lambda e: predict(bank, e, weights=weights),
        examples,
        stage="Segmenting",
        progress=progress,
        failed=lambda e, error: skip(e.path, error),
    )


def uncertainty(bank: Bank, example: Example, *, weights: Path | None = None) -> float:
    grid = encoder_for(bank.settings, weights, silent).grid(example.path)
    return float(1 - softmax(grid @ (bank.filters.T @ bank.readout) + bank.bias).max(axis=2).mean())
