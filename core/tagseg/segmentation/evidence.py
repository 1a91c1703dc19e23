"""What speaks for each class in each region, before any region has a label."""

from dataclasses import dataclass

import numpy as np

from tagseg.arrays import Flags, Floats, Indices, unit
from tagseg.jit import compiled
from tagseg.segmentation.collection import Collection
from tagseg.segmentation.tags import tagged_in_turn

_MOST_REFERENCES = 300
_MATCH_WIDTH = 96
_OWN_IMAGE = -2


@dataclass(frozen=True, eq=False)
class Evidence:
    """Each is (regions, classes), and zero for a class that allows no such comparison."""

    margin: Floats
    """How much better the region is matched in images with the tag than in the best of those without.
    This is between-class pruning, made soft."""
    effect: Floats
    """What the tag adds to an image's match, other tags being equal. It tells a cow from its grass."""
    strokes: Floats
    """Near 1 for what resembles the class's strokes and little else."""


def weigh_evidence(collection: Collection) -> Evidence:
    """Every region is compared with a bounded number of tagged images, so that time stays linear."""
    references = tagged_in_turn(collection.tags)[:_MOST_REFERENCES]
    margin, effect = np.zeros((2, *collection.cover.shape), np.float32)
    if len(references) > 1:
        match, tags = _best_matches(collection, references), collection.tags[references]
        margin[:, 1:] = _margins(match, np.ascontiguousarray(tags[:, 1:]))
        effect[:, 1:] = _effects(match, tags[:, 1:].astype(np.float32))
    return Evidence(margin, effect, _like_the_strokes(collection))


def _best_matches(collection: Collection, references: Indices) -> Floats:
    """(regions, references): each region's similarity to the nearest landmark of each image."""
    directions = unit(collection.codes[:, :_MATCH_WIDTH])
    across = np.ascontiguousarray(directions.T)
    match = np.empty((len(references), len(directions)), np.float32)
    for row, image in zip(match, references, strict=True):
        span = collection.spans[image]
        (directions[span][collection.landmarks[span]] @ across).max(axis=0, out=row)
        row[span] = _OWN_IMAGE
    return np.ascontiguousarray(match.T)


def _margins(match: Floats, tags: Flags) -> Floats:
    counts = tags.sum(axis=0)
    others = len(tags) - counts
    # Many rivals are averaged, since some of them show the class and lack its tag.
    rivals = np.minimum(np.maximum(2, (0.6 * counts).astype(int)), (others + 1) // 2)
    order = np.argsort(-match, axis=1)
    with_tag = _mean_of_best(match, order, tags.astype(np.float32), (0.8 * counts).astype(int))
    without = _mean_of_best(match, order, (~tags).astype(np.float32), rivals)
    return np.where((counts > 1) & (others > 0), with_tag - without, 0)


@compiled
def _mean_of_best(match: Floats, order: Indices, eligible: Floats, counts: Indices) -> Floats:
    """For each region and class k, the mean of its `counts[k]` best matches among the eligible images."""
    means = np.zeros((len(match), len(counts)), np.float32)
    wanted = counts.astype(np.float32)
    for region in range(len(match)):
        left, total = wanted.copy(), means[region]
        for image in order[region]:
            value, row = match[region, image], eligible[image]
            for k in range(len(left)):
                taken = row[k] if left[k] > 0 else np.float32(0)
                total[k] += taken * value
                left[k] -= taken
    return means / np.maximum(wanted, np.float32(1))


def _effects(match: Floats, tags: Floats) -> Floats:
    """For each region, the coefficients of a ridge regression of its matches on the images' tags."""
    relative = np.clip(match / np.maximum(match.max(axis=1, keepdims=True), 1e-3), 0, 1)
    relative[match == _OWN_IMAGE] = 1
    design = tags - tags.mean(axis=0)
    gram = design.T @ design + 3 * np.eye(tags.shape[1], dtype=np.float32)
    return np.asarray(relative @ (design @ np.linalg.inv(gram)))


def _like_the_strokes(collection: Collection) -> Floats:
    """A ridge regression on the painted patches, in which all regions count faintly as "none of these".

    So one stroke of one class is evidence already. Salience is an input: strokes decide whether it matters.
    """
    painted = collection.painted
    if not len(painted.weights):
        return np.zeros_like(collection.cover)
    extras = np.column_stack([0.05 * collection.salience, np.full_like(collection.salience, 0.5)])
    regions = np.hstack([collection.codes, extras])
    strokes = np.hstack([painted.codes, extras[painted.regions]])
    weighted = strokes * (painted.weights / painted.weights.sum())[:, None]
    gram = weighted.T @ strokes + 0.1 * regions.T @ regions / len(regions)
    filters = np.linalg.solve(gram + 0.01 * np.eye(len(gram), dtype=np.float32), weighted.T @ painted.targets)
    on_own_strokes = painted.weights @ (painted.targets * (strokes @ filters))
    level = on_own_strokes / np.maximum(painted.weights @ painted.targets, 1e-9)
    return np.asarray(regions @ filters / np.maximum(level, 0.01))
