"""Re-creations of the pixel classifiers that people use today; not the programs themselves.

A peer works in steps that can be timed apart:

    grid = peer.features(picture)
    model = peer.fit([sample(grid, labels), ...])
    mask = peer.predict(model, grid, labels.shape)

They get what TagSeg gets: the same DINOv2 weights, reader and writer, and every core that the process may
use, one image to a core. Limit both sides with `taskset`. Needs the `peers` extra.
"""

import functools
import math
import threading
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from PIL import Image
from scipy import ndimage
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import Normalizer

from tagseg.classes import LabelClass, default_color
from tagseg.errors import stop
from tagseg.features.deep import PATCH
from tagseg.features.weights import REPOSITORY, REVISION
from tagseg.formats import MaskFolder
from tagseg.images import read_image, to_rgb
from tagseg.parallel import cores, each
from tagseg.progress import silent

VOID = 255
TOKENS = 600
SIGMAS = (0.7, 1, 1.6, 3.5, 5, 10)

_loading = threading.Lock()


def filter_features(picture):
    """(H, W, 49 per channel): ilastik's filters, at all of its default scales."""
    planes = []
    for channel in np.moveaxis(np.atleast_3d(picture.pixels), 2, 0).astype(np.float32):
        planes.append(_blur(channel, 0.3))
        for sigma in SIGMAS:
            smooth = _blur(channel, sigma)
            y, x, yy, xy, xx = (_blur(channel, sigma, o) for o in [(1, 0), (0, 1), (2, 0), (1, 1), (0, 2)])
            tensor = (_blur(product, sigma / 2) for product in (y * y, x * y, x * x))
            planes += [smooth, xx + yy, np.hypot(x, y), smooth - _blur(channel, 0.66 * sigma)]
            planes += [*_eigenvalues(*tensor), *_eigenvalues(yy, xy, xx)]
    return np.dstack(planes)


def _blur(plane, sigma, order=0):
    return ndimage.gaussian_filter(plane, sigma, order)


def _eigenvalues(yy, xy, xx):
    middle, reach = (yy + xx) / 2, np.hypot((yy - xx) / 2, xy)
    return middle + reach, middle - reach


def token_features(picture):
    """(rows, columns, 384): about 600 DINOv2 tokens."""
    rgb = to_rgb(picture)
    scale = math.sqrt(TOKENS / rgb.shape[0] / rgb.shape[1])
    return torch_tokens(in_patches(rgb, round(rgb.shape[0] * scale), round(rgb.shape[1] * scale)))


def in_patches(rgb, rows, columns):
    return np.asarray(Image.fromarray(rgb).resize((columns * PATCH, rows * PATCH), Image.Resampling.BICUBIC))


def torch_tokens(rgb, threads=1):
    """The final patch tokens of `DeepEncoder.tokens`, by transformers."""
    with _loading:
        model = _dinov2()
    import torch

    torch.set_num_threads(threads)
    pixels = (rgb / np.float32(255) - np.float32([0.485, 0.456, 0.406])) / np.float32([0.229, 0.224, 0.225])
    with torch.inference_mode():
        tokens = model(torch.from_numpy(pixels).permute(2, 0, 1)[None]).last_hidden_state[0].numpy()
    patches = tokens[1 + model.config.num_register_tokens :]
    return patches.reshape(rgb.shape[0] // PATCH, rgb.shape[1] // PATCH, -1)


@functools.cache
def _dinov2():
    from transformers import AutoModel

    return AutoModel.from_pretrained(REPOSITORY, revision=REVISION, token=False).eval()


def sample(grid, labels, limit=None):
    """(features, classes, counts) of an image's labelled pixels, or of `limit` of them drawn at random.

    Pixels of one class in one cell make one counted row: the same model as from repeated rows, but sooner.
    """
    pixels = np.argwhere(labels != VOID)
    if limit is not None and len(pixels) > limit:
        pixels = np.random.default_rng(int(labels.sum())).choice(pixels, limit, replace=False)
    cells = ((pixels + 0.5) * grid.shape[:2] / labels.shape).astype(int)
    rows, counts = np.unique(np.column_stack([cells, labels[*pixels.T]]), axis=0, return_counts=True)
    return grid[rows[:, 0], rows[:, 1]], rows[:, 2], counts


def _forest(features, classes, counts):
    # With `max_samples` as a fraction, each tree draws as many rows as the counts sum to.
    forest = RandomForestClassifier(100, max_samples=1.0, n_jobs=cores(), random_state=0)
    return forest.fit(features, classes, counts).set_params(n_jobs=1)


def _probe(features, classes, counts):
    probe = make_pipeline(Normalizer(), LogisticRegression(C=10, max_iter=1000))
    return probe.fit(features, classes, logisticregression__sample_weight=counts)


@dataclass(frozen=True)
class Peer:
    features: Callable
    learn: Callable

    def fit(self, samples):
        """A model, from what `sample` returned for each labelled image."""
        return self.learn(*(np.concatenate(part) for part in zip(*samples, strict=True)))

    def predict(self, model, grid, shape):
        """The mask. A coarse grid is classified first, and its probabilities are enlarged smoothly."""
        odds = model.predict_proba(grid.reshape(-1, grid.shape[2])).astype(np.float32)
        planes = (Image.fromarray(plane.reshape(grid.shape[:2])) for plane in odds.T)
        enlarged = [np.asarray(plane.resize(shape[::-1], Image.Resampling.BILINEAR)) for plane in planes]
        return model.classes_[np.argmax(enlarged, axis=0)].astype(np.uint16)

    def segment(self, model, paths, folder, names):
        """From files to a folder of masks, as `tagseg segment` goes."""

        def write(path):
            picture = read_image(path)
            masks.write(path.name, self.predict(model, self.features(picture), picture.pixels.shape[:2]))

        masks = mask_folder(folder, paths, names)
        on_every_core(write, paths)


PEERS = {
    "ilastik-style": Peer(filter_features, _forest),
    "Convpaint-style": Peer(token_features, _forest),
    "linear probe": Peer(token_features, _probe),
}


def on_every_core(work, paths):
    return [result for _, result in each(work, paths, stage="", progress=silent, failed=stop)]


def mask_folder(folder, paths, names):
    """Where to write, by file name, masks in which value v means `names[v]`."""
    classes = [LabelClass(number, name, default_color(number)) for number, name in enumerate(names, 1)]
    return _Shifted(folder, {path.name: path for path in paths}, classes)


class _Shifted(MaskFolder):
    def write(self, name, mask):
        # Id 0 is always the background, which a case's first class need not be.
        return super().write(name, mask + 1)
