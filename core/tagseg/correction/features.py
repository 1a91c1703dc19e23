"""The patch features that the wand compares."""

from pathlib import Path

from tagseg.arrays import Floats
from tagseg.images import Source
from tagseg.progress import silent
from tagseg.segmentation import Bank


def patch_features(bank: Bank, source: Source, weights: Path | None = None) -> Floats:
    """(rows, columns, width), as the bank sees the picture or slice. Predicting it has cached them."""
    return bank.settings.encoder(bank.zoom, weights, silent).grid(source).features
