"""A whole picture as DINOv2 sees it."""

from pathlib import Path

import numpy as np
from PIL import Image

from tagseg.arrays import Floats, Rgb, unit
from tagseg.features.deep import PATCH, open_deep
from tagseg.features.tiling import shape_of

_PATCHES = 480


def summary(rgb: Rgb, weights: Path | None = None) -> Floats:
    """The class token and the mean final token say what is there; the mean early token, how it looks."""
    rows, columns = shape_of(rgb.shape[:2], _PATCHES)
    view = Image.fromarray(rgb).resize((columns * PATCH, rows * PATCH), Image.Resampling.BICUBIC)
    whole, early, final = open_deep(weights).all_tokens(np.asarray(view))
    return unit(np.stack([whole, final.mean(axis=(0, 1)), early.mean(axis=(0, 1))])).ravel()
