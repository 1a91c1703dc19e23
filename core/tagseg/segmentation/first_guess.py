"""A first label for each region of a tagged image: which tag, and whether a tag at all.

Nobody says whether the pictures have a background. Some people tag all that is in a scene ("cow, grass,
sky") and most tag one thing ("cow"), so the tags themselves have to tell. Scores are log odds, and their
weights were cross-validated over many kinds of picture at once.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from tagseg.arrays import Floats, unit
from tagseg.segmentation.collection import Collection
from tagseg.segmentation.evidence import Evidence
from tagseg.segmentation.tags import NEVER, Claims, share_out

_EFFECT, _MARGIN, _STROKES = 25, 15, 10
_FORGOTTEN_TAG = 5


@dataclass(frozen=True, eq=False)
class _Profile:
    """What each class is like, over the images that are tagged with it."""

    strength: Floats
    """The margin of an image's most telling region."""
    prominence: Floats
    """The salience of its telling regions: high for a cow, negative for sky."""
    relief: Floats
    """How unlike each other the salient and the flat parts of its images are, on average."""


def first_guess(collection: Collection, claims: Claims, evidence: Evidence) -> tuple[Floats, Floats]:
    """Each region's shares of the classes if it is not background, and the log odds that it is not."""
    present = claims.present[collection.images]
    absent = np.where(claims.known, -_FORGOTTEN_TAG, NEVER)
    absent[0] = NEVER
    scores = _EFFECT * evidence.effect + _MARGIN * evidence.margin + _STROKES * evidence.strokes
    scores += np.where(present, 0, absent)
    tagged = np.asarray(present.any(axis=1))
    profile = _profile(collection, claims, evidence, share_out(scores, collection, claims) * tagged[:, None])
    # A class that usually stands out takes the parts that stand out here.
    shares = share_out(scores + 2 * np.outer(collection.salience, profile.prominence), collection, claims)

    lacks_ground = _ground_is_untagged(claims, profile)[collection.images]
    odds = (
        lacks_ground * _odds_by_salience(collection, claims, profile, shares)
        + (1 - lacks_ground)
        + (shares * (_odds_by_margin(evidence, profile) + evidence.strokes)).sum(axis=1)
        - evidence.strokes[:, 0]
    )
    return shares, np.where(tagged, odds, NEVER).astype(np.float32)


def _profile(collection: Collection, claims: Claims, evidence: Evidence, shares: Floats) -> _Profile:
    peaks = collection.per_image(evidence.margin, np.maximum) * claims.present
    strength = np.maximum(peaks.sum(axis=0) / np.maximum(claims.present.sum(axis=0), 1), 0.05)
    telling = shares * collection.areas[:, None] * (np.clip(evidence.margin / strength, 0, 1) ** 2 + 0.02)
    within = (claims.present[collection.images] * collection.areas[:, None]).T
    figure, ground = (
        unit(within * part @ collection.vectors)
        for part in (_standing_out(collection) > 0, collection.salience < 0)
    )
    prominence = collection.salience @ telling / (telling.sum(axis=0) + 1e-9)
    return _Profile(strength, prominence, (figure * (figure - ground)).sum(axis=1))


def _standing_out(collection: Collection) -> Floats:
    """Positive for a figure. Where a few specks stand far out, the merely unusual is still ground."""
    threshold = np.maximum(0.8, collection.per_image(collection.salience, np.maximum) / 2 - 1.2)
    return np.asarray(collection.salience - threshold[collection.images])


def _odds_by_margin(evidence: Evidence, profile: _Profile) -> Floats:
    """Even at a little under half of the class's strength; nothing for a class that has no margins."""
    return np.asarray(6 * (evidence.margin - 0.45 * profile.strength + 0.05) * evidence.margin.any(axis=0))


def _odds_by_salience(collection: Collection, claims: Claims, profile: _Profile, shares: Floats) -> Floats:
    # "Sky" alone names ground, which a strong margin on flat regions shows, given images of no class.
    names_ground = _below(profile.prominence, 0, give=0.1) * _above(profile.strength, 0.2, give=0.04)
    names_ground *= claims.known[0]
    return np.asarray(3 * (shares @ (1 - names_ground)) * _standing_out(collection))


def _ground_is_untagged(claims: Claims, profile: _Profile) -> Floats:
    """Per image, from 0 to 1. A tag names ground if it doesn't stand out and is rarely an image's only tag.

    If most images have such a tag, the user is describing whole scenes, and the rest are taken to be too.
    Textures, like "land" against "water", leave no ground untagged either.
    """
    present = claims.present
    counts, images = present.sum(axis=0), max(1, present.any(axis=1).sum())
    beside, spread = (present.sum(axis=1) - 1) @ present / np.maximum(counts, 1), counts / images
    # A tag that is everywhere, while others come and go, is most likely what they stand on.
    stage = _above(spread, 0.93, give=0.02) * np.minimum(beside, 0.5)
    company = (beside + spread + stage) * counts / (counts + 1.5)  # a few images prove little
    names_ground = _below(profile.prominence, 0.25, give=0.07) * _above(company, 1.45, give=0.08)
    has_ground = (present * names_ground).max(axis=1)
    are_scenes = _above(has_ground.sum() / images, 0.4, give=0.07)
    return np.asarray((1 - has_ground) * (1 - are_scenes) * (1 - _are_textures(claims, profile)))


def _are_textures(claims: Claims, profile: _Profile) -> Floats | float:
    """From 0 to 1: whether the tags are told apart well, while nothing stands out under any of them."""
    tagged = claims.present.any(axis=0)
    if claims.known[0] or tagged.sum() < 2:
        return 0
    strength = profile.strength[tagged].mean()
    is_flat = _below(profile.relief[tagged].max(), max(0.11, 0.17 * strength), give=0.007)
    return is_flat * _above(strength, 0.2, give=0.02)


def _above(values: Floats, level: float, *, give: float) -> Floats:
    """A soft `values > level`."""
    return np.asarray(expit((values - level) / give))


def _below(values: Floats, level: float, *, give: float) -> Floats:
    return _above(-values, -level, give=give)
