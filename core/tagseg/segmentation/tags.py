"""What a set of tags demands of the regions beneath them."""

from dataclasses import dataclass

import numpy as np

from tagseg.arrays import Flags, Floats, Indices
from tagseg.segmentation.collection import Collection
from tagseg.solvers.sampling import balanced_order
from tagseg.solvers.softmax import softmax

NEVER = np.float32(-60)
"""A score that rules a class out."""

_STEPS = 5
_INSISTENCE = 0.95


@dataclass(frozen=True, eq=False)
class Claims:
    present: Flags
    """(images, classes): what a tagged image holds, by its tags or its strokes. Never the background."""
    tagged: Flags
    """Per image. The others say nothing about what they lack."""
    known: Flags
    """Per class: whether any tag or stroke has shown it."""


def claims_of(collection: Collection) -> Claims:
    drawn = collection.per_image(collection.cover) > 0
    known = np.asarray((collection.tags | drawn).any(axis=0))
    # Strokes of a single class have nothing to be told from, so they count as tags.
    tagged = np.asarray((collection.tags | drawn if known.sum() == 1 else collection.tags).any(axis=1))
    present = (collection.tags | drawn) & tagged[:, None]
    present[:, 0] = False
    return Claims(present, tagged, known)


def share_out(scores: Floats, collection: Collection, claims: Claims, least: Floats | float = 0) -> Floats:
    """The softmax of `scores`, bent so that each tag of an image owns a fair part of it.

    Unbalanced Sinkhorn scaling. An image's tags divide what they hold between them, or the area `least`
    if that is more.
    """
    odds, present = softmax(scores.astype(np.float32)), claims.present.astype(np.float32)
    quota = present / np.maximum(present.sum(axis=1, keepdims=True), 1)
    boost = np.ones_like(present)
    shares = odds
    for _ in range(_STEPS):
        held = collection.per_image(shares * collection.areas[:, None])
        due = quota * np.maximum((held * present).sum(axis=1), least)[:, None]
        boost = np.maximum(1, boost * (due + 1e-6 * present) / (held + 1e-6)) ** _INSISTENCE
        shares = odds * boost[collection.images]
        shares /= shares.sum(axis=1, keepdims=True)
    return shares


def tagged_in_turn(tags: Flags) -> Indices:
    """The tagged images, ordered so that any first part holds each tag as evenly as it can."""
    tagged = np.flatnonzero(tags.any(axis=1))
    return tagged[balanced_order(tags[tagged], np.random.default_rng(0))]
