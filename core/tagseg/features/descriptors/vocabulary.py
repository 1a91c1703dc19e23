"""Visual words. They come from generated pictures, so that a descriptor depends on its own picture alone."""

import threading
from collections.abc import Callable

import numpy as np
from PIL import Image, ImageDraw

from tagseg.arrays import Arrays, Floats, Rgb
from tagseg.cache import cached
from tagseg.features.descriptors.planes import layout
from tagseg.features.descriptors.table import DESCRIPTORS
from tagseg.parallel import one_blas_thread

_PICTURES, _SAMPLES_EACH, _ROUNDS = 12, 600, 6
_SIDE = 256
_WORDS, _GRID = 256, 4
_SOFTNESS = 0.015
"""A place counts towards every word, by exp(-squared distance / this)."""
_POWER = 0.22
"""Well under a square root: whether a word occurs says more than how often."""


class Vocabulary:
    def __init__(self, name: str, local: Callable[[Rgb], Floats]) -> None:
        """`local` describes a grid of places, as (rows, columns, width). `name` is the descriptor's."""
        self._name, self._local = name, local
        self._lock = threading.Lock()
        self._words: Floats | None = None

    def words(self) -> Floats:
        with self._lock:
            if self._words is None:
                key = ("vocabulary", self._name, DESCRIPTORS[self._name].version)
                self._words = cached(key, self._learn)["words"]
            return self._words

    def histogram(self, rgb: Rgb) -> Floats:
        words, local = self.words(), self._local(rgb)
        nearness = 2 * words @ local.reshape(-1, local.shape[2]).T - (words**2).sum(axis=1, keepdims=True)
        shares = np.exp(np.maximum((nearness - nearness.max(axis=0)) / _SOFTNESS, -30))
        shares /= shares.sum(axis=0)
        return layout(shares.reshape(-1, *local.shape[:2]), (_GRID,), power=_POWER)

    def _learn(self) -> Arrays:
        from scipy.cluster.vq import vq

        # numpy freezes the stream of RandomState alone, and threads would reorder the sums.
        rng = np.random.RandomState(0)
        with one_blas_thread():
            places = (np.concatenate(self._local(dead_leaves(rng))) for _ in range(_PICTURES))
            samples = np.concatenate([rng.permutation(each)[:_SAMPLES_EACH] for each in places])
            words = rng.permutation(samples)[:_WORDS]
            for _ in range(_ROUNDS):
                nearest = vq(samples, words)[0]
                for word in np.unique(nearest):
                    words[word] = samples[nearest == word].mean(axis=0)
        return {"words": words}


def dead_leaves(rng: np.random.RandomState) -> Rgb:
    """Shapes of every size dropped on each other, which gives the edges and corners of a photograph."""
    side = 2 * _SIDE
    canvas = Image.new("L", (side, side), 128)
    draw = ImageDraw.Draw(canvas)
    for radius in side * 0.03 / np.sqrt(rng.uniform(0.004, 1, rng.randint(60, 500))):
        corners = rng.choice([3, 4, 4, 32])
        outline = np.exp(2j * np.pi * (np.arange(corners) + 0.5) / corners)
        outline = outline.real + 1j * outline.imag * rng.uniform(0.1, 1)
        turn = rng.choice([0, 0.25, rng.rand(), rng.rand()])  # level and upright edges are the commonest
        outline = radius * outline * np.exp(2j * np.pi * turn) + complex(*rng.uniform(0, side, 2))
        draw.polygon([(point.real, point.imag) for point in outline], fill=rng.randint(256))
    grainy = np.asarray(canvas.reduce(2)) + rng.normal(0, 2, (_SIDE, _SIDE))
    return np.dstack([np.clip(grainy, 0, 255).astype(np.uint8)] * 3)
