"""From accepted masks to what `Learned` holds."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tagseg.arrays import Flags, Floats, Indices
from tagseg.errors import TagSegError
from tagseg.features import Encoder
from tagseg.progress import Progress, silent
from tagseg.solvers.softmax import fit_softmax
from tagseg.tumor.dictionary import Dictionary
from tagseg.tumor.finder import survey
from tagseg.tumor.frame import Frame, extent, overlap, whole
from tagseg.tumor.learned import DOUBTFUL, Learned, classifier_inputs, cube_tokens, probe_opinions
from tagseg.tumor.pieces import piece_boxes
from tagseg.tumor.probe import fit_probe, read_out
from tagseg.tumor.scan import Box, Case
from tagseg.tumor.sketch import sketch
from tagseg.tumor.voxels import close_up

_ROWS = 40_000
"""Of each kind of sample, over all scans."""
_ENOUGH_CUBES = 24
_KERNEL_SCALE = 0.25
_MOST_TRUST = 0.7
"""The sketch always keeps a say: it alone is at home with another hospital's scanner."""


@dataclass(frozen=True, eq=False)
class _Cube:
    """One sketch, by patches and by the voxels `where`. Shares are how much of each is of each class."""

    token_frame: Frame
    tokens: Floats
    token_shares: Floats
    frame: Frame
    where: Flags
    features: Floats
    shares: Floats


@dataclass(frozen=True, eq=False)
class Study:
    """All that learning needs of one scan."""

    survey: tuple[Floats, Floats]
    """Patches of the whole head, and their shares of background and of tumor."""
    cubes: list[_Cube]
    class_count: int


def study(case: Case, ids: Sequence[int], encoder: Encoder, case_count: int) -> Study:
    """Tumors are sketched in boxes of our own, tight and loose, so that no habit of boxing is learned."""
    rng, quota = np.random.default_rng(0), _ROWS // case_count + 1
    members = [case.labels == class_id for class_id in ids]
    tumor = np.logical_or.reduce(members[1:])

    frame, tokens = survey(case.scan, encoder, silent)
    shares = np.column_stack([frame.take(part).ravel() for part in (members[0], tumor)])
    # Normal tissue is thinned out, which also makes the finder bolder.
    kept = _some((shares[:, 1] > 0.01) | (rng.random(len(shares)) < 0.15 * shares[:, 0]), quota, rng)
    found_in_survey = tokens.reshape(len(shares), -1)[kept], shares[kept]

    boxes = piece_boxes(tumor, case.scan.spacing)[:3] * max(1, min(4, _ENOUGH_CUBES // case_count))
    cubes = []
    for tight in boxes:
        box = overlap(_loosened(tight, rng), whole(tumor.shape))
        found = sketch(case.scan.voxels, box, None, silent)
        view = close_up(case.scan, found, box)
        token_frame, tokens = cube_tokens(case.scan, found, encoder, silent)
        token_shares, shares = (
            np.stack([on.take(part) for part in members], axis=-1) for on in (token_frame, view.frame)
        )
        where = np.zeros(view.frame.shape, bool)
        where.flat[_some((shares.sum(axis=-1) > 0.5).ravel(), 2 * quota // len(boxes) + 1, rng)] = True
        features = view.features(found, where)
        cubes.append(_Cube(token_frame, tokens, token_shares, view.frame, where, features, shares[where]))
    return Study(found_in_survey, cubes, sum(bool(part.any()) for part in members[1:]))


def learn(studies: Sequence[Study], progress: Progress) -> Learned:
    with_tumor = [each.cubes for each in studies if each.cubes]
    if not with_tumor:
        raise TagSegError("No mask holds any tumor, so there is nothing to learn from.")
    # Each scan's voxels get the opinion of a probe that hasn't seen them, as they will in use.
    folds = [
        [cube for cubes in with_tumor[start::3] for cube in cubes] for start in range(min(3, len(with_tumor)))
    ]
    rows, targets = [], []
    for done, fold in enumerate(folds):
        progress("Learning tumors", done, len(folds) + 1)
        probe = _fit_cubes([cube for other in folds if other is not fold for cube in other] or fold)
        for cube in fold:
            opinions = probe_opinions(probe, cube.tokens, cube.token_frame, cube.frame)[cube.where]
            doubtful = np.maximum(cube.features[:, 0], opinions[:, 0]) > -DOUBTFUL
            rows.append(np.hstack([cube.features, opinions])[doubtful])
            targets.append(cube.shares[doubtful])
    progress("Learning tumors", len(folds), len(folds) + 1)
    features, shares = np.vstack(rows), np.vstack(targets)
    scales = _KERNEL_SCALE / (features.std(axis=0) + 0.05)
    standardiser = np.vstack([np.diag(scales), -features.mean(axis=0) * scales])
    standardised = read_out(standardiser, features)
    dictionary = Dictionary.learn(standardised, samples=512, atoms=96)
    known = shares.sum(axis=1)
    classifier = fit_softmax(
        classifier_inputs(standardised, dictionary), shares / known[:, None], weights=known, ridge=1e-4
    )
    return Learned(
        finder=fit_probe([each.survey for each in studies]),
        probe=_fit_cubes([cube for fold in folds for cube in fold]),
        standardiser=standardiser,
        samples=dictionary.samples,
        atoms=dictionary.atoms,
        classifier=classifier,
        trust=np.array(_MOST_TRUST * len(with_tumor) / (len(with_tumor) + 1), np.float32),
        exclusive=np.array(max(each.class_count for each in studies) == 1, np.float32),
    )


def _fit_cubes(cubes: Sequence[_Cube]) -> Floats:
    rng, samples = np.random.default_rng(0), []
    for cube in cubes:
        shares = cube.token_shares.reshape(-1, cube.token_shares.shape[-1])
        kept = _some(shares.sum(axis=1) > 0.01, _ROWS // len(cubes) + 1, rng)
        samples.append((cube.tokens.reshape(len(shares), -1)[kept], shares[kept]))
    return fit_probe(samples)


def _some(eligible: Flags, most: int, rng: np.random.Generator) -> Indices:
    return rng.permutation(np.flatnonzero(eligible))[:most]


def _loosened(tight: Box, rng: np.random.Generator) -> Box:
    slack, sides = rng.uniform(0.05, 0.8), []
    for side in tight:
        before = rng.uniform(0.25, 0.75)
        room = slack * extent(side)
        sides.append(slice(side.start - round(room * before), side.stop + round(room * (1 - before))))
    return tuple(sides)
