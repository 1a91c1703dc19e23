"""Searching a collection patch by patch, which can show why an image was found."""

import numpy as np

from tagseg.arrays import Flags, Floats
from tagseg.features.descriptors import Described
from tagseg.features.descriptors.blur import patch_places
from tagseg.features.descriptors.table import SIDE
from tagseg.images import read_thumbnail
from tagseg.progress import Progress
from tagseg.recognition.indexes import best_first, is_instructive
from tagseg.recognition.local_distances import LocalDistanceClassifier
from tagseg.recognition.patch_sets import plain_distances, plain_matches

_PATCHES_SHOWN = 8


class LocalIndex:
    """Only a tagged image can learn its own distance. Where some have not, every patch weighs the same,
    and those that have are reordered among the places that this gives them."""

    def __init__(self, collection: Described, tags: Flags, progress: Progress) -> None:
        self._collection, self._sets = collection, collection.patch_sets()
        self._focal, self._classifier = np.empty(0, np.intp), LocalDistanceClassifier()
        if is_instructive(tags):
            tagged = np.flatnonzero(tags.any(axis=1))
            self._classifier.fit([self._sets[row] for row in tagged], tags[tagged], progress=progress)
            self._focal = tagged[self._classifier.rows_]

    def scores(self, queries: Described, progress: Progress) -> Floats:
        sets, focal = queries.patch_sets(), self._focal
        if len(focal) == len(self._sets):
            return self._classifier.posteriors(sets, progress=progress)
        scores = -plain_distances(sets, self._sets, progress=progress)
        if len(focal):
            ranks = self._classifier.posteriors(sets, progress=progress).argsort(axis=1).argsort(axis=1)
            scores[:, focal] = np.take_along_axis(np.sort(scores[:, focal], axis=1), ranks, axis=1)
        return scores

    def explain(self, query: Described, row: int) -> Floats:
        asked = query.patch_sets()[0]
        if row in self._focal:
            matches = self._classifier.matches(self._focal.tolist().index(row), asked)
        else:
            matches = plain_matches(self._sets[row], asked, self._sets)
        rgb = read_thumbnail(self._collection.paths[row], SIDE)
        places = np.concatenate([patch_places(rgb, name) for name in self._collection.arrays])
        shares = np.concatenate([each.shares for each in matches])
        best = best_first(shares, _PATCHES_SHOWN)
        best = best[shares[best] > 0]
        return np.column_stack([places[best], shares[best] / shares.max()])
