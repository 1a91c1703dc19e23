"""Linear readouts of an encoder's patch features, taken slice by slice."""

import hashlib
from collections.abc import Sequence

import numpy as np
from PIL import Image

from tagseg.arrays import Arrays, Floats, unit
from tagseg.cache import cached
from tagseg.errors import stop
from tagseg.features import Encoder
from tagseg.parallel import each
from tagseg.progress import Progress
from tagseg.solvers.softmax import fit_softmax
from tagseg.tumor.frame import Frame
from tagseg.tumor.scan import Box, Scan

WIDTHS = {"deep": 768, "dct": 576}


def slice_tokens(
    scan: Scan, box: Box, encoder: Encoder, *, side: int, slices: int, white: float, progress: Progress
) -> tuple[Frame, Floats]:
    """`box` as `side` x `side` patches, in as many `slices` if it has depth: their frame and features."""
    shape, axes = scan.voxels.shape, range(scan.voxels.ndim)
    # Slices run across the thickest axis or, among equals, the shortest.
    depth = sorted(axes, key=lambda axis: (-round(scan.spacing[axis], 2), shape[axis]))[:-2]
    frame, fine = (
        Frame.over(box, (slices if axis in depth else n for axis in axes)) for n in (side, side * 7)
    )
    front = list(range(len(depth)))
    planes = np.moveaxis(fine.take(scan.voxels), depth, front)
    greys = np.clip(planes * (255 / (white or 1)), 0, 255).astype(np.uint8).reshape(-1, *planes.shape[-2:])

    def encode(grey: Floats) -> Floats:
        def compute() -> Arrays:
            picture = Image.fromarray(grey).resize((side * encoder.patch,) * 2, Image.Resampling.BICUBIC)
            look, context = encoder.describe(np.asarray(picture.convert("RGB")))
            look = unit(look - look.mean(axis=2, keepdims=True))
            return {"tokens": np.dstack([unit(context), 0.7 * look]).astype(np.float16)}

        digest = hashlib.sha256(grey.tobytes()).hexdigest()
        return cached(("slice", *encoder.key, side, digest), compute)["tokens"]

    encoded = each(encode, list(greys), stage="Reading the scan", progress=progress, failed=stop)
    tokens = np.array([found for _, found in encoded])
    return frame, np.moveaxis(tokens.reshape(*planes.shape[:-2], side, side, -1), front, depth)


def fit_probe(samples: Sequence[tuple[Floats, Floats]]) -> Floats:
    """From pairs of (tokens, class shares). Shares that sum to less than 1 count for that much."""
    tokens, shares = (np.concatenate(column, dtype=np.float32) for column in zip(*samples, strict=True))
    known = shares.sum(axis=1)
    return fit_softmax(tokens, shares / known[:, None], weights=known, ridge=2e-5, steps=20)


def read_out(coefficients: Floats, inputs: Floats) -> Floats:
    return np.asarray(inputs.astype(np.float32, copy=False) @ coefficients[:-1] + coefficients[-1])
