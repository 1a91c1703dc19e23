"""Class scores for every patch: the filters' responses, bent to what the user said of this image."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import maximum_filter, uniform_filter

from tagseg.arrays import Floats, Labels
from tagseg.classes import BACKGROUND
from tagseg.features import Grid
from tagseg.segmentation.bank import Bank
from tagseg.segmentation.paint import patch_cover, sample_patches

_PAPER_SHARPNESS = 50
_UNTAGGED_CLASS = 3
_NO_CLASS = 30
_NOVELTY_WIDTH = 0.02
_ODD_VIEW = 0.2
"""A view may fall this far short of its picture, and still be no stranger than that."""
_PAINTED_LEAD = 4
_KERNEL_WIDTH = 0.5
_MOST_PAINTED = 300


@dataclass(frozen=True, eq=False)
class PatchScores:
    ids: Labels
    """The class of each column. The background is first."""
    logits: Floats
    """(rows, columns, classes)."""
    novelty: Floats
    """(rows, columns): near 1 where nothing like the patch was seen in training."""


def score_patches(
    bank: Bank, grid: Grid, tags: frozenset[int], painted: Labels | None, *, around: float = -1
) -> PatchScores:
    """For a view of a large picture, `around` is the `typical_answer` of the picture as a whole."""
    shape = grid.features.shape[:2]
    ids = np.array([label.id for label in bank.classes], np.uint16)
    responses = grid.patches @ bank.filters.T
    if bank.settings.method == "paper":
        best = [responses[:, bank.filter_classes == k].max(axis=1, initial=-2) for k in range(len(ids))]
        logits = _PAPER_SHARPNESS * np.column_stack(best)
    else:
        logits = responses @ bank.readout + bank.bias
    strongest = uniform_filter(responses.max(axis=1).reshape(shape), 3)
    # Only a strange picture has strange patches: in a familiar one, a weak answer is often a small object.
    typical = strongest.mean()
    typical += np.clip(around - typical, 0, _ODD_VIEW)
    strangeness = (bank.familiar - (np.maximum(strongest, typical) + typical) / 2) / _NOVELTY_WIDTH
    logits[:, 0] = np.logaddexp(logits[:, 0], logits.max(axis=1) + strangeness.ravel())
    if tags:
        absent = ~np.isin(ids, [BACKGROUND.id, *tags])
        logits[:, absent] -= _NO_CLASS if tags == {BACKGROUND.id} else _UNTAGGED_CLASS
    if painted is not None:
        ids, logits = _follow_strokes(ids, logits, grid, painted)
    return PatchScores(ids, logits.reshape(*shape, -1), (1 + np.tanh(strangeness / 2)) / 2)


def typical_answer(bank: Bank, grid: Grid) -> float:
    return float((grid.patches @ bank.filters.T).max(axis=1).mean())


def _follow_strokes(ids: Labels, logits: Floats, grid: Grid, painted: Labels) -> tuple[Labels, Floats]:
    """Spread what the strokes correct to the patches that resemble them, without waiting for a retraining.

    Kernel ridge regression of the shortfall in each painted patch's scores.
    """
    rows, columns = grid.features.shape[:2]
    painted_ids, cover = patch_cover(painted, rows, columns)
    sample, _ = sample_patches(cover, _MOST_PAINTED)
    if not len(sample):
        return ids, logits
    # The bank may be older than a class.
    new = np.setdiff1d(painted_ids, ids).astype(np.uint16)
    ids = np.concatenate([ids, new])
    logits = logits - logits.max(axis=1, keepdims=True)
    logits = np.maximum(np.pad(logits, ((0, 0), (0, len(new))), constant_values=-np.inf), -2 * _PAINTED_LEAD)

    places = np.indices((rows, columns), np.float32).reshape(2, -1, 1)
    distances = ((places - places[:, sample].swapaxes(1, 2)) ** 2).sum(axis=0)
    kernel = (
        np.exp((grid.patches @ grid.patches[sample].T - 1) / _KERNEL_WIDTH)
        * (1 + np.exp(-distances / 50))
        / 2
    )
    wanted = painted_ids[cover[sample].argmax(axis=1), None] == ids
    given = logits[sample]
    lead = given[wanted] - np.where(wanted, -np.inf, given).max(axis=1)
    # Paint beside its own class only trims a boundary, and says no more of the patch than it covers.
    winners = (logits == 0).reshape(rows, columns, -1)
    beside = maximum_filter(winners, (3, 3, 1)).reshape(len(logits), -1)[sample][wanted]
    weight = np.where(beside, cover[sample].max(axis=1), 1)
    shortfall = wanted * (weight * np.maximum(_PAINTED_LEAD - lead, 0))[:, None]
    ridge = 0.1 * np.eye(len(sample), dtype=np.float32)
    return ids, logits + kernel @ np.linalg.solve(kernel[sample] + ridge, shortfall)
