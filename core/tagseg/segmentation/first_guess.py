"""A first label for each region of a tagged image: which tag, and whether a tag at all.

Nobody says whether the pictures have a background. Some people tag all that is in a scene ("cow, grass,
sky") and most tag one thing ("cow"), so the tags themselves have to tell.
"""

import numpy as np
from scipy.special import expit

from tagseg.arrays import Floats
from tagseg.segmentation.collection import Collection
from tagseg.segmentation.evidence import Evidence
from tagseg.segmentation.tags import NEVER, Claims, share_out

_FORGOTTEN_TAG = 5
_FIGURE_THRESHOLD = 0.8  # of salience


def first_guess(collection: Collection, claims: Claims, evidence: Evidence) -> tuple[Floats, Floats]:
    """Each region's shares of the classes if it is not background, and the log odds that it is not."""
    present, salience = claims.present[collection.images], collection.salience
    absent = np.where(claims.known, -_FORGOTTEN_TAG, NEVER)
    absent[0] = NEVER
    scores = (
        25 * evidence.effect + 15 * evidence.margin + 10 * evidence.strokes + np.where(present, 0, absent)
    )
    shares = share_out(scores, collection, claims) * present.any(axis=1, keepdims=True)

    peaks = np.maximum.reduceat(evidence.margin, [span.start for span in collection.spans])
    strength = np.maximum(
        (peaks * claims.present).sum(axis=0) / np.maximum(claims.present.sum(axis=0), 1), 0.05
    )
    typical = shares * collection.areas[:, None] * (np.clip(evidence.margin / strength, 0, 1) ** 2 + 0.02)
    prominence = salience @ typical / (typical.sum(axis=0) + 1e-9)
    # A class that usually stands out takes the parts that stand out here.
    shares = share_out(scores + 2 * np.outer(salience, prominence), collection, claims)

    lacks_ground = _ground_is_untagged(claims, prominence)[collection.images]
    # "Sky" alone names ground, and a strong margin on flat regions shows that it does.
    is_figure = 1 - expit(-prominence / 0.1) * expit((strength - 0.2) / 0.04)
    by_tags = 6 * (evidence.margin - 0.45 * strength + 0.05) * evidence.margin.any(axis=0)
    odds = (
        lacks_ground * 3 * (shares @ is_figure) * (salience - _FIGURE_THRESHOLD)
        + (1 - lacks_ground)
        + (shares * (by_tags + evidence.strokes)).sum(axis=1)
        - evidence.strokes[:, 0]
    )
    return shares, np.where(present.any(axis=1), odds, NEVER).astype(np.float32)


def _ground_is_untagged(claims: Claims, prominence: Floats) -> Floats:
    """Per image, from 0 to 1. A tag names ground if it doesn't stand out and is rarely an image's only tag.

    If most images have such a tag, the user is describing whole scenes, and the rest are taken to be too.
    """
    present = claims.present
    counts, images = present.sum(axis=0), max(1, present.any(axis=1).sum())
    # Other tags beside it, plus how widespread it is; shrunk, since a few images prove little.
    company = ((present.sum(axis=1) - 1) @ present + counts**2 / images) / (counts + 1.5)
    names_ground = expit((0.25 - prominence) / 0.07) * expit((company - 1.45) / 0.08)
    has_ground = (present * names_ground).max(axis=1)
    return np.asarray((1 - has_ground) * expit((0.4 - has_ground.sum() / images) / 0.07))
