"""Searching a collection by its images' codes: sparse ones by cosine, binary ones by Hamming distance."""

from typing import Any

import numpy as np

from tagseg.arrays import Flags, Floats, unit
from tagseg.features.descriptors import Described
from tagseg.progress import Progress
from tagseg.recognition.compact_codes import CompactEmbedding
from tagseg.recognition.local_codes import LocalSparseCoder, SupervisedSparseCoder
from tagseg.solvers.hamming import hamming_distances, pack
from tagseg.solvers.local_coding import Weighting


class _PooledIndex:
    def __init__(self, coder: Any, collection: Described, progress: Progress) -> None:
        self._coder = coder
        self._codes = self._coded(collection, progress)

    def scores(self, queries: Described, progress: Progress) -> Floats:
        return self._coded(queries, progress) @ self._codes.T

    def _coded(self, images: Described, progress: Progress) -> Floats:
        return unit(self._coder.transform(images.vectors(), progress=progress))


class LocalCodeIndex(_PooledIndex):
    def __init__(self, collection: Described, tags: Flags, progress: Progress, weighting: Weighting) -> None:
        coder = LocalSparseCoder(weighting).fit(collection.vectors(), progress=progress)
        super().__init__(coder, collection, progress)


class SupervisedCodeIndex(_PooledIndex):
    def __init__(self, collection: Described, tags: Flags, progress: Progress) -> None:
        coder = SupervisedSparseCoder().fit(collection.vectors(), tags, progress=progress)
        super().__init__(coder, collection, progress)


class HammingIndex:
    """A score is the weighted share of the bits that agree."""

    def __init__(self, collection: Described, tags: Flags, progress: Progress) -> None:
        tagged, vectors = tags.any(axis=1), collection.vectors()
        self._embedding = CompactEmbedding().fit(vectors[tagged], tags[tagged], progress=progress)
        self._codes = pack(self._embedding.transform(vectors, progress=progress))

    def scores(self, queries: Described, progress: Progress) -> Floats:
        weights = self._embedding.alphas_ / max(self._embedding.alphas_.sum(), 1e-12)
        codes = pack(self._embedding.transform(queries.vectors(), progress=progress))
        distances: Floats = np.stack([hamming_distances(c, self._codes, weights=weights) for c in codes])
        return 1 - distances
