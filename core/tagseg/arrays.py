"""Names for the kinds of array that pass between layers."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
"""Single precision, unless said otherwise."""
Indices = NDArray[np.intp]
Flags = NDArray[np.bool_]
Arrays = dict[str, NDArray[Any]]

Rgb = NDArray[np.uint8]
"""(H, W, 3), as shown on screen."""

Labels = NDArray[np.uint16]
"""(H, W) class ids. In the user's own labels, `UNLABELLED` marks the pixels they haven't touched."""

UNLABELLED = 65535


def spaced(count: int, most: int) -> slice:
    """Takes up to `most` of `count` things, evenly spaced."""
    return slice(None, None, -(-count // most))


def unit(vectors: Floats) -> Floats:
    """Scaled to length 1 along the last axis. Zero stays zero."""
    lengths = np.sqrt(np.einsum("...i,...i->...", vectors, vectors))[..., None]
    return np.asarray(vectors / np.maximum(lengths, 1e-12))
