"""Searching a collection by the cosine of its descriptors, with or without the help of its tags."""

from typing import Protocol, runtime_checkable

import numpy as np

from tagseg.arrays import Flags, Floats, Indices, spaced, unit
from tagseg.features.descriptors import Described
from tagseg.progress import Progress, chunks

_EXACT_UP_TO = 1 << 24
"""Numbers in the collection. Past this, it is searched in its leading principal directions."""
_DIRECTIONS = 256
_SAMPLE = 2048
_ROWS_AT_ONCE = 4096
_TAG_WEIGHT = 2.0


class Index(Protocol):
    def __init__(self, collection: Described, tags: Flags, progress: Progress) -> None:
        """`tags` is (images, tags). An untagged image's row is empty."""

    def scores(self, queries: Described, progress: Progress) -> Floats:
        """(queries, images). Higher is more alike."""


@runtime_checkable
class Explaining(Protocol):
    def explain(self, query: Described, row: int) -> Floats:
        """The patches of image `row` that made it like the one query: (patches, 4).

        Each is a row and a column as shares of the picture's sides, a radius as a share of its longer side,
        and a strength up to 1.
        """


def best_first(scores: Floats, count: int) -> Indices:
    """Of equals, the earlier."""
    bar = np.partition(scores, -count)[-count] if count < len(scores) else -np.inf
    rows = np.flatnonzero(scores >= bar)
    return rows[np.argsort(-scores[rows], kind="stable")[:count]]


def is_instructive(tags: Flags) -> bool:
    """Whether some images are tagged one way, and some another."""
    tagged = tags[tags.any(axis=1)]
    return bool((tagged != tagged[:1]).any())


class CosineIndex:
    """Vectors are measured from near the collection's mean, so that what all images share does not count."""

    def __init__(self, collection: Described, tags: Flags, progress: Progress) -> None:
        vectors = collection.vectors()
        sample = vectors[spaced(len(vectors), _SAMPLE)].astype(np.float32)
        # From the very mean, a lone image would be nowhere, and any two would be opposites.
        self._centre = sample.sum(axis=0) / (len(sample) + 2)
        self._directions: Floats | None = None
        if vectors.size > _EXACT_UP_TO:
            from sklearn.utils.extmath import randomized_svd

            *_, axes = randomized_svd(sample - self._centre, _DIRECTIONS, n_iter=2, random_state=0)
            self._directions = axes.T
        self._rows = self._placed(vectors, progress)

    def scores(self, queries: Described, progress: Progress) -> Floats:
        return self._placed(queries.vectors(), progress) @ self._rows.T

    def _placed(self, vectors: Floats, progress: Progress) -> Floats:
        blocks = []
        for rows in chunks(progress, "Indexing", len(vectors), _ROWS_AT_ONCE):
            block = vectors[rows] - self._centre
            blocks.append(unit(block if self._directions is None else block @ self._directions))
        return np.concatenate(blocks)


class TagIndex(CosineIndex):
    """The cosine, and a bonus for the tags that an image has, or seems to have, in common with the query.

    A query that is like none of the tags gets little of the bonus, and is searched for by its looks.
    """

    def __init__(self, collection: Described, tags: Flags, progress: Progress) -> None:
        from scipy.sparse import csr_array

        super().__init__(collection, tags, progress)
        self._classifier = None
        if is_instructive(tags):
            from tagseg.recognition.ridge import KernelRidgeClassifier

            tagged, vectors = tags.any(axis=1), collection.vectors()
            self._classifier = KernelRidgeClassifier(channels=collection.widths)
            self._classifier.fit(vectors[tagged], tags[tagged], progress=progress)
            shares = unit(tags.astype(np.float32))
            if not tagged.all():
                shares[~tagged] = self._likely_tags(vectors[~tagged], progress)
            self._shares = csr_array(shares)

    def scores(self, queries: Described, progress: Progress) -> Floats:
        cosines = super().scores(queries, progress)
        if self._classifier is None:
            return cosines
        shared = (self._shares @ self._likely_tags(queries.vectors(), progress).T).T
        return np.asarray((cosines + _TAG_WEIGHT * shared) / (1 + _TAG_WEIGHT))

    def _likely_tags(self, vectors: Floats, progress: Progress) -> Floats:
        """From 0 to 1, and of length 1 at most."""
        assert self._classifier is not None
        likely = (self._classifier.tag_scores(vectors, progress=progress) + 1) / 2
        likely = np.where(likely > 0.05, likely, 0)
        return np.asarray(likely / np.maximum(np.linalg.norm(likely, axis=1, keepdims=True), 1))
