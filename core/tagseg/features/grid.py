"""An image as a grid of unit-length patch features."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np
from PIL import Image

from tagseg.arrays import Floats, Rgb
from tagseg.features import dct
from tagseg.features.cache import cached
from tagseg.features.deep import PATCH, open_deep
from tagseg.features.weights import SHA256
from tagseg.images import fingerprint, read_image, to_rgb
from tagseg.progress import Progress, silent

FeatureKind = Literal["deep", "dct"]
Detail = Literal["coarse", "normal", "fine"]

_PATCHES = {"coarse": 300, "normal": 600, "fine": 1200}


@dataclass(frozen=True)
class Encoder:
    key: tuple[object, ...]
    patch: int
    patches: int
    describe: Callable[[Rgb], Floats]

    def encode(self, rgb: Rgb) -> Floats:
        scale = math.sqrt(self.patches / rgb.shape[0] / rgb.shape[1])
        rows, columns = (min(max(1, round(side * scale)), self.patches) for side in rgb.shape[:2])
        resized = Image.fromarray(rgb).resize(
            (columns * self.patch, rows * self.patch), Image.Resampling.BICUBIC
        )
        return unit(self.describe(np.asarray(resized)))

    def grid(self, path: Path, rgb: Rgb | None = None) -> Floats:
        def compute() -> dict[str, Floats]:
            return {"grid": self.encode(to_rgb(read_image(path)) if rgb is None else rgb).astype(np.float16)}

        return cached((*self.key, fingerprint(path)), compute)["grid"].astype(np.float32)


def open_encoder(
    kind: FeatureKind,
    detail: Detail,
    *,
    plain: bool,
    weights: Path | None = None,
    progress: Progress = silent,
) -> Encoder:
    if kind == "dct":
        return Encoder(
            (kind, detail, plain), dct.BLOCK, _PATCHES[detail], dct.coefficients if plain else dct.texture
        )
    deep = open_deep(weights, progress)
    return Encoder((SHA256, detail), PATCH, _PATCHES[detail], lambda rgb: deep.tokens(rgb)[1])


def unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12))
