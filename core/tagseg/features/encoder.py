"""An image as a grid of unit-length patch features."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np
from PIL import Image

from tagseg.arrays import Arrays, Floats, Indices, Rgb, unit
from tagseg.cache import cached
from tagseg.errors import TagSegError
from tagseg.features import dct, deep
from tagseg.features.colour import contrasts, embed, patch_colours
from tagseg.features.devices import precision_key
from tagseg.features.tiling import Zoom, grid_shape, in_views
from tagseg.features.weights import SHA256
from tagseg.images import Source, content_key, read_rgb
from tagseg.images.shapes import likely_shape
from tagseg.parallel import MEMORY
from tagseg.progress import Progress, silent

FeatureKind = Literal["deep", "dct"]

IDENTITIES = {"deep": f"dinov2-with-registers-small sha256:{SHA256}", "dct": "dct"}
"""What a bank calls the encoder that it needs."""

CONTEXT_WIDTH = 384
"""A feature's first entries say what the patch is part of; the rest say how it looks."""

_RECIPE = 1
_BYTES_A_PIXEL, _BYTES_A_PATCH, _MANY_PATCHES = 16, 40_000, 10_000
_WIDTHS = {"deep": 819, "dct": 627}
_PLAIN_WIDTHS = {"deep": 384, "dct": 45}
_LOOK_WEIGHT, _COLOUR_WEIGHT = 0.7, 0.3
_COLOUR_SCALE = np.array([60, 40, 40, 1.2], np.float32)
_EDGE_SCALE = np.array([25, 25, 25, 0.7], np.float32)


@dataclass(frozen=True, eq=False)
class Grid:
    features: Floats
    """(rows, columns, width). The patches tile the whole picture evenly."""
    colours: Floats
    """(rows, columns, 4), from `patch_colours`."""
    shape: Indices
    """The picture's height and width."""

    @property
    def patches(self) -> Floats:
        return self.features.reshape(-1, self.features.shape[2])


@dataclass(frozen=True)
class Encoder:
    key: tuple[object, ...]
    """All that its features depend on, the image aside."""
    zoom: Zoom
    patch: int
    describe: Callable[[Rgb], tuple[Floats, ...]]
    """From a view to its patches' (look, context), or to one grid that is used as it is."""

    def memory(self, source: Source) -> int:
        """About the most bytes that it takes to encode an image and to make its mask."""
        shape = likely_shape(source)
        patches = math.prod(grid_shape(shape, self.zoom))
        needed = _BYTES_A_PIXEL * math.prod(shape) + _BYTES_A_PATCH * patches
        # A large grid is seen in many views, which fill the cores by themselves.
        return max(needed, MEMORY // 2) if patches > _MANY_PATCHES else needed

    def encode(self, rgb: Rgb, progress: Progress = silent) -> Grid:
        rows, columns = grid_shape(rgb.shape[:2], self.zoom)
        size = (columns * self.patch, rows * self.patch)
        resized = np.asarray(Image.fromarray(rgb).resize(size, Image.Resampling.BICUBIC, reducing_gap=2))
        parts, colours = (
            in_views(self.describe, resized, self.patch, progress),
            patch_colours(resized, rows, columns),
        )
        features = unit(parts[0] if len(parts) == 1 else _combined(parts[0], parts[1], colours))
        return Grid(features, colours, np.array(rgb.shape[:2]))

    def grid(self, source: Source, rgb: Rgb | None = None, progress: Progress = silent) -> Grid:
        """A picture's or a slice's features, through the cache. Pass `rgb` if it has been read already."""

        def compute() -> Arrays:
            grid = self.encode(read_rgb(source) if rgb is None else rgb, progress)
            return vars(grid) | {"features": grid.features.astype(np.float16)}

        arrays = cached((*self.key, content_key(source)), compute)
        return Grid(arrays["features"].astype(np.float32), arrays["colours"], arrays["shape"])


def open_encoder(
    kind: FeatureKind,
    zoom: Zoom = "coarse",
    *,
    plain: bool = False,
    weights: Path | None = None,
    progress: Progress = silent,
) -> Encoder:
    """`plain` features are the final tokens or the DCT coefficients alone, as in the paper."""
    key = (IDENTITIES[kind], _RECIPE, zoom, plain)
    if kind == "deep":
        tokens = deep.open_deep(weights, progress).tokens
        describe = (lambda rgb: tokens(rgb)[1:]) if plain else tokens
        return Encoder(key + precision_key(), zoom, deep.PATCH, describe)
    if plain:
        return Encoder(key, zoom, dct.BLOCK, lambda rgb: (dct.coefficients(rgb),))
    return Encoder(key, zoom, dct.PATCH, dct.describe)


def check_identity(kind: FeatureKind, identity: object) -> None:
    """Raise unless a file that names this encoder can be used with ours."""
    if identity != IDENTITIES[kind]:
        raise TagSegError(f"needs an encoder that this TagSeg doesn't have ({identity}).")


def feature_width(kind: FeatureKind, *, plain: bool) -> int:
    return (_PLAIN_WIDTHS if plain else _WIDTHS)[kind]


def _combined(look: Floats, context: Floats, colours: Floats) -> Floats:
    look, context = (unit(part - part.mean(axis=2, keepdims=True)) for part in (look, context))
    return np.dstack(
        [
            unit(_smoothed(context, colours / _EDGE_SCALE)),
            _LOOK_WEIGHT * look,
            _COLOUR_WEIGHT * embed(colours / _COLOUR_SCALE, 48),
            _COLOUR_WEIGHT * contrasts(colours[..., 0]),
        ]
    )


def _smoothed(tokens: Floats, colours: Floats) -> Floats:
    """Single tokens are noisy, so each borrows from those neighbours that share its colour."""
    total = tokens.copy()
    first, rest, whole = slice(None, -1), slice(1, None), slice(None)
    for here, there, share in [
        ((whole, first), (whole, rest), 0.6),
        ((first, whole), (rest, whole), 0.6),
        ((first, first), (rest, rest), 0.3),
        ((first, rest), (rest, first), 0.3),
    ]:
        weight = share * np.exp(-((colours[here] - colours[there]) ** 2).sum(axis=2, keepdims=True) / 2)
        total[here] += weight * tokens[there]
        total[there] += weight * tokens[here]
    return total
