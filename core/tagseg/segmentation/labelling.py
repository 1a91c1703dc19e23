"""From tags and strokes to a soft label for every region."""

import numpy as np
from scipy.special import expit

from tagseg.arrays import Floats
from tagseg.progress import Progress
from tagseg.segmentation.collection import Collection
from tagseg.segmentation.evidence import Evidence, weigh_evidence
from tagseg.segmentation.first_guess import first_guess
from tagseg.segmentation.tags import NEVER, Claims, claims_of, share_out
from tagseg.solvers.ridge import held_out_ridge
from tagseg.solvers.softmax import softmax

_ROUNDS = 10
# What a region's label owes, in log odds, to the other images, to its kin and to strokes elsewhere.
_OTHER_IMAGES, _KIN, _STROKES = 13, 3, 4
_FORGOTTEN_TAG = 1.5
_DECISIVE_PAINT = 0.3  # in patches


def label_regions(collection: Collection, progress: Progress) -> Floats:
    """(regions, classes), each row summing to 1.

    Starting from a guess, each image is relabelled by a model of all the *other* images, within what its
    tags allow. A mistake that one image makes alone finds no support, and goes.
    """
    claims = claims_of(collection)
    guess, prior = _starting_point(collection, claims, weigh_evidence(collection))
    cover = collection.cover.sum(axis=1)
    painted = cover * collection.patch_counts > _DECISIVE_PAINT
    guess[painted] = collection.cover[painted] / cover[painted, None]

    images = len(collection.spans)
    from_others = held_out_ridge(
        collection.codes, collection.spans, weights=np.sqrt(collection.areas), ridge=1.4e-3 / images**0.5
    )
    # Other images can't vouch for a class that they don't show.
    rarity = claims.present / np.maximum(claims.present.sum(axis=0), 1).astype(np.float32) ** 2
    alone = rarity.max(axis=1)[collection.images, None]
    least = 0.7 * collection.per_image((1 - guess[:, 0]) * collection.areas)

    labels = guess
    for done in range(_ROUNDS):
        progress("Learning from tags and strokes", done, _ROUNDS)
        opinion = (1 - alone) * from_others(labels) + alone * guess
        commonness = np.log(collection.areas @ labels / images + 1e-3)
        scores = prior + _OTHER_IMAGES * opinion + _KIN * (collection.kinship @ labels) - 0.2 * commonness
        labels = _with_kin(share_out(scores, collection, claims, least), collection, 0.25)
        labels[painted] = guess[painted]
    # Deep features spill over an object's edge, but colour doesn't: this takes the halo back.
    labels = _with_kin(labels, collection, 0.7) ** 3
    labels[painted] = guess[painted]
    return np.asarray(labels / labels.sum(axis=1, keepdims=True))


def _starting_point(collection: Collection, claims: Claims, evidence: Evidence) -> tuple[Floats, Floats]:
    """The first labels, and the part of each region's scores that no round changes."""
    shares, odds = first_guess(collection, claims, evidence)
    guess = shares * expit(odds)[:, None]
    guess[:, 0] = expit(-odds)
    prior = np.where(claims.present[collection.images], 0, np.where(claims.known, -_FORGOTTEN_TAG, NEVER))
    prior[:, 0] = -odds

    untagged = ~claims.tagged[collection.images]
    possible = claims.known.copy()
    possible[0] |= claims.tagged.any()
    prior[untagged] = np.where(possible, 0, NEVER)
    prior = (prior + _STROKES * evidence.strokes).astype(np.float32)
    guess[untagged] = softmax(2.5 * prior[untagged])
    return guess, prior


def _with_kin(labels: Floats, collection: Collection, share: float) -> Floats:
    return np.asarray((1 - share) * labels + share * (collection.kinship @ labels))
