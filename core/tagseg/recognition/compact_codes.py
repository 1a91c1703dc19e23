"""Evolved binary codes: a few bytes an image, near in Hamming distance when the images share a tag."""

from typing import Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, TransformerMixin, clone
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from tagseg.arrays import Flags, Floats
from tagseg.errors import TagSegError
from tagseg.progress import Progress, chunks, silent
from tagseg.recognition.classifier import TagClassifier, tag_matrix
from tagseg.solvers.evolution import Breeding, evolve_embedding
from tagseg.solvers.hamming import hamming_distances, pack
from tagseg.solvers.pairs import Pairs, discriminant_axes, draw_pairs
from tagseg.solvers.sampling import balanced_rows

_PRECISIONS = [np.float32, np.float16]
_CHUNK = 2048
_SHARPNESS = 2.0  # of the kernel, per mean squared distance between samples
_SHRINKAGE = 0.01
_ENOUGH = 2000  # samples
_VOTE = 1e-3  # worth less than a bit


class CompactEmbedding(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Evolutionary compact embedding. `transform` gives (samples, bits) flags, for `solvers.hamming.pack`.

    The trees' `terminals` are the standardised "features" themselves, or "discriminant" coordinates of a
    Gaussian kernel on `landmarks` samples. `alphas_` holds the bits' weights.
    """

    def __init__(
        self,
        bits: int = 64,
        *,
        terminals: Literal["discriminant", "features"] = "discriminant",
        landmarks: int = 1024,
        pairs: int = 60_000,
        batches: int = 2,
        population: int = 128,
        generations: int = 30,
        patience: int = 10,
        rebalance: bool = True,
        max_samples: int = 10_000,
        random_state: int | None = 0,
    ) -> None:
        self.bits = bits
        self.terminals = terminals
        self.landmarks = landmarks
        self.pairs = pairs
        self.batches = batches
        self.population = population
        self.generations = generations
        self.patience = patience
        self.rebalance = rebalance
        self.max_samples = max_samples
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike, *, progress: Progress = silent) -> Self:
        """`y` is a label per sample, or a 0/1 (samples, tags) matrix. A pair matches if it shares a tag."""
        if self.terminals not in ("discriminant", "features"):
            raise TagSegError(f"The terminals are 'discriminant' or 'features', not {self.terminals!r}.")
        samples, y = validate_data(self, X, y, dtype=_PRECISIONS, multi_output=True, ensure_min_samples=2)
        rng, tags = np.random.default_rng(self.random_state), tag_matrix(y)[1]
        rows = balanced_rows(tags, self.max_samples, rng)
        samples, tags = samples[rows].astype(np.float32), tags[rows]
        pairs = draw_pairs(tags, min(self.pairs, 4 * len(rows) ** 2), rng=rng)
        terminals = self._learn_terminals(samples, tags, pairs, rng, progress)
        if self.terminals == "discriminant" and 2 * len(rows) <= _ENOUGH:
            terminals, tags = _jittered(terminals, tags, rng)
            pairs = draw_pairs(tags, min(self.pairs, 10 * _ENOUGH), rng=rng)
        self.embedding_ = evolve_embedding(
            terminals,
            pairs,
            self.bits,
            rng=rng,
            breeding=Breeding(self.population, self.generations, self.patience),
            batches=self.batches,
            rebalance=self.rebalance,
            progress=progress,
        )
        self.alphas_ = self.embedding_.alphas
        return self

    def transform(self, X: ArrayLike, *, progress: Progress = silent) -> Flags:
        check_is_fitted(self)
        samples = validate_data(self, X, dtype=_PRECISIONS, reset=False)
        bits = np.empty((len(samples), len(self.alphas_)), bool)
        for rows in chunks(progress, "Coding images", len(samples), _CHUNK):
            terminals = samples[rows] - self.mean_
            if self.terminals == "discriminant":
                terminals = (self._kernel(terminals) - self.kernel_mean_) @ self.axes_
            bits[rows] = self.embedding_.encode(terminals * self.scales_)
        return bits

    def _learn_terminals(
        self, samples: Floats, tags: Flags, pairs: Pairs, rng: np.random.Generator, progress: Progress
    ) -> Floats:
        self.mean_ = samples.mean(axis=0)
        terminals = samples - self.mean_
        if self.terminals == "discriminant":
            progress("Finding what tells the tags apart", 0, 2)
            self.landmarks_ = terminals[balanced_rows(tags, self.landmarks, rng)]
            # Few samples lie far apart, and a sharp kernel would see nothing between them.
            sharpness = _SHARPNESS * min(2 * len(samples) / _ENOUGH, 1) ** 0.5
            self.gamma_ = sharpness / (2 * float(terminals.var(axis=0).sum()) or 1)
            kernel = self._kernel(terminals)
            self.kernel_mean_ = kernel.mean(axis=0)
            kernel -= self.kernel_mean_
            progress("Finding what tells the tags apart", 1, 2)
            count = int(tags.any(axis=0).sum())
            self.axes_ = discriminant_axes(kernel, pairs, count, shrinkage=_SHRINKAGE)
            terminals = kernel @ self.axes_
        spread = terminals.std(axis=0)
        # Standardising must not blow rounding errors up into a coordinate.
        floor = 1e-3 * spread.max() if self.terminals == "discriminant" else 0
        self.scales_ = 1 / np.where(spread > floor, spread, np.inf)
        return np.asarray(terminals * self.scales_)

    def _kernel(self, centred: Floats) -> Floats:
        return np.asarray(rbf_kernel(centred, self.landmarks_, gamma=self.gamma_))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        tags.transformer_tags.preserves_dtype = []
        return tags


def _jittered(terminals: Floats, tags: Flags, rng: np.random.Generator) -> tuple[Floats, Flags]:
    """Noisy copies. Almost any tree fits a few samples; only one with a wide margin fits these."""
    copies = np.tile(terminals, (_ENOUGH // len(tags), 1))
    # Standardised classes lie further apart, the more of them there are.
    noise = min(0.2 * np.sqrt(terminals.shape[1]), 0.7) * terminals.std(axis=0)
    return copies + noise * rng.normal(size=copies.shape), np.resize(tags, (len(copies), tags.shape[1]))


class HammingClassifier(TagClassifier):
    """The nearest neighbour among the codes of an `embedding`, with bits counted or `weighted` by alpha.

    A tag's score is how much nearer the nearest sample with it is than the nearest without it, as a share
    of the greatest distance. Many samples share a code, so those that tie for nearest vote.
    """

    def __init__(self, embedding: CompactEmbedding | None = None, *, weighted: bool = False) -> None:
        self.embedding = embedding
        self.weighted = weighted

    def fit(self, X: ArrayLike, y: ArrayLike, *, progress: Progress = silent) -> Self:
        samples, y = validate_data(self, X, y, dtype=_PRECISIONS, multi_output=True)
        tags = self._learn_tags(y)
        self.embedding_ = clone(self.embedding or CompactEmbedding()).fit(samples, y, progress=progress)
        codes = pack(self.embedding_.transform(samples, progress=progress))
        both = np.hstack([codes, pack(tags)])
        _, distinct, self.counts_ = np.unique(both, axis=0, return_index=True, return_counts=True)
        self.codes_, self.tags_ = codes[distinct], tags[distinct]
        return self

    def tag_scores(self, X: ArrayLike, *, progress: Progress = silent) -> Floats:
        samples = validate_data(self, X, dtype=_PRECISIONS, reset=False)
        queries = pack(self.embedding_.transform(samples, progress=progress))
        weights = self.embedding_.alphas_ if self.weighted else None
        farthest = float(self.embedding_.bits if weights is None else weights.sum()) or 1.0
        tag, member = np.nonzero(self.tags_.T)
        present, starts = np.unique(tag, return_index=True)
        scores = np.full((len(queries), len(self.classes_)), -1.0)
        for row, query in enumerate(queries):
            progress("Comparing codes", row, len(queries))
            distances = hamming_distances(query, self.codes_, weights=weights) / farthest
            scores[row, present] = distances.min() - np.minimum.reduceat(distances[member], starts)
            nearest = distances == distances.min()
            votes = self.counts_[nearest] @ self.tags_[nearest] / self.counts_[nearest].sum()
            for own in np.flatnonzero(votes):
                scores[row, own] = distances[~self.tags_[:, own]].min(initial=1) - distances.min()
            scores[row] += _VOTE * (votes - 0.5)
        return scores
