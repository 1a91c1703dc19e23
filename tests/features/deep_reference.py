"""What transformers makes of two synthetic pictures. `python -m tests.features.deep_reference` writes it."""

from pathlib import Path

import numpy as np

FILE = Path(__file__).with_suffix(".npz")
GRIDS = {"small": (6, 8), "wide": (2, 40)}
"""In patches. The model was trained on 37 a side, so positions are both thinned and stretched."""


def picture(name):
    """Coloured tiles that straddle the patches, with noise."""
    rng = np.random.RandomState(0)  # unlike `default_rng`, promised never to change
    height, width = (14 * side for side in GRIDS[name])
    tiles = (
        rng.randint(216, size=(height, width, 3)).repeat(23, axis=0)[:height].repeat(23, axis=1)[:, :width]
    )
    return (tiles + rng.randint(40, size=tiles.shape)).astype(np.uint8)


def digest(patches):
    """Every token, but only every eighth channel, to keep the file small."""
    return np.vstack(patches)[:, ::8]


if __name__ == "__main__":
    from tests.benchmarks.peers import torch_tokens

    np.savez(FILE, **{name: digest(torch_tokens(picture(name))) for name in GRIDS})
