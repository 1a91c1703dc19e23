"""How far to trust a classifier about an image that may be of a kind that has no tag yet."""

import numpy as np

from tagseg.arrays import Flags, Floats
from tagseg.recognition.channels import Channels
from tagseg.solvers.gaussians import squared_distances

_UNSEEN = 0.15
"""The share of new images that is taken, beforehand, to be of no known kind."""


class Familiarity:
    """A tagged image lies at one distance from the nearest that shares a tag, and at another from the
    nearest that doesn't. The second is how near an image of an unknown kind would come."""

    def __init__(self, vectors: Floats, widths: tuple[int, ...], tags: Flags) -> None:
        self._channels = Channels.measure(vectors, widths, 1)
        self._known = np.hstack(self._channels.split(vectors))
        distances, flags = squared_distances(self._known, self._known), tags.astype(np.float32)
        np.fill_diagonal(distances, np.inf)
        related = flags @ flags.T > 0
        near, far = (distances.min(axis=1, where=pairs, initial=np.inf) for pairs in (related, ~related))
        near, far = near[np.isfinite(near)], far[np.isfinite(far)]
        self._middle = self._slope = 0.0
        if len(near) and len(far):  # two normal distributions of one spread, which a few images understate
            gap = max(far.mean() - near.mean(), 0)
            variance = (near.var() + far.var()) / 2 + gap**2 / (4 * len(near)) + 1e-12
            self._middle, self._slope = (near.mean() + far.mean()) / 2, gap / variance

    def __call__(self, vectors: Floats) -> Floats:
        """1 for an image that looks no more strange than familiar, and towards 0 for a stranger."""
        nearest = squared_distances(np.hstack(self._channels.split(vectors)), self._known).min(axis=1)
        odds = np.exp(np.clip(self._slope * (nearest - self._middle), 0, 30))
        return np.asarray(1 / (1 - _UNSEEN + _UNSEEN * odds))
