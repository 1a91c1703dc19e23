"""How good the masks are, judged on accepted masks held out from training, and what would improve them."""

import zlib
from collections import Counter
from dataclasses import dataclass, replace
from itertools import combinations
from os import fsencode
from pathlib import Path

import numpy as np

from tagseg.arrays import UNLABELLED, Floats
from tagseg.classes import BACKGROUND, LabelClass
from tagseg.errors import ignore
from tagseg.images import large_picture
from tagseg.progress import Progress, silent
from tagseg.project import Snapshot
from tagseg.segmentation import Example, TooFewLabels, predict_many
from tagseg.workflows.projects import train_snapshot, was_resized

_FOLDS = 3
_ENOUGH_JUDGED = 30
_ENOUGH_IMAGES = 3
_MIXED_UP = 0.2


@dataclass(frozen=True, eq=False)
class Quality:
    classes: tuple[LabelClass, ...]
    confusion: Floats
    """Pixels, by accepted class (rows) and predicted class (columns)."""
    judged: int

    @property
    def iou(self) -> dict[LabelClass, float]:
        """Of the classes that the judged masks hold."""
        hits, actual = np.diag(self.confusion), self.confusion.sum(axis=1)
        unions = actual + self.confusion.sum(axis=0) - hits
        return {label: float(hits[k] / unions[k]) for k, label in enumerate(self.classes) if actual[k]}

    @property
    def mean_iou(self) -> float:
        return float(np.mean(list(self.iou.values())))


def accepted_pictures(snapshot: Snapshot) -> list[str]:
    """In an order that mixes the folder, and that a new acceptance hardly disturbs."""
    names = (
        name
        for name, each in snapshot.images.items()
        if each.accepted and len(each.accepted.shape) == 2 and each.source != "tumor"
    )
    return sorted(names, key=lambda name: zlib.crc32(fsencode(name)))


def assess(
    root: Path, snapshot: Snapshot, *, weights: Path | None = None, progress: Progress = silent
) -> Quality | None:
    """A third of the accepted masks at a time lose all their labels, and a bank of the rest predicts them.

    None if no mask could be judged.
    """
    classes = snapshot.all_classes
    position = np.zeros(UNLABELLED + 1, np.intp)
    position[[label.id for label in classes]] = range(len(classes))
    confusion, judged = np.zeros(len(classes) ** 2), 0
    names = accepted_pictures(snapshot)
    for fold in range(min(_FOLDS, len(names))):
        if judged >= _ENOUGH_JUDGED:
            break
        held = {
            root / name: truth
            for name in names[fold::_FOLDS][: 2 * _ENOUGH_JUDGED]
            if (truth := snapshot.images[name].accepted)
            and not was_resized(root / name, truth)
            and not large_picture(root / name)
        }
        rest = replace(
            snapshot, images={name: each for name, each in snapshot.images.items() if root / name not in held}
        )
        try:
            bank = train_snapshot(root, rest, weights=weights, progress=progress, skip=ignore)
        except TooFewLabels:
            continue
        for example, prediction in predict_many(
            bank, list(map(Example, held)), weights=weights, progress=progress, skip=ignore
        ):
            pairs = position[held[example.path].to_array()] * len(classes) + position[prediction.mask]
            confusion += np.bincount(pairs.ravel(), minlength=confusion.size)
            judged += 1
    return Quality(classes, confusion.reshape(len(classes), -1), judged) if judged else None


def advise(snapshot: Snapshot, quality: Quality | None) -> list[str]:
    """The most useful first."""
    shown: dict[int, set[str]] = {class_id: set() for class_id in snapshot.classes}
    painted: Counter[int] = Counter()
    for name, each in snapshot.images.items():
        drawn = each.pixel_labels.classes if each.pixel_labels else frozenset()
        painted.update(drawn)
        for class_id in (each.all_tags | drawn) & shown.keys():
            shown[class_id].add(name)
    names = {class_id: label.name for class_id, label in snapshot.classes.items()}

    advice = [
        f"{names[a]} and {names[b]} always occur together: paint one stroke on each."
        for a, b in combinations([k for k in shown if shown[k] and not painted[k]], 2)
        if len(shown[a] & shown[b]) >= 0.9 * len(shown[a] | shown[b])
    ]
    if quality:
        shares = quality.confusion / np.maximum(quality.confusion.sum(axis=1, keepdims=True), 1)
        np.fill_diagonal(shares, 0)
        for row in np.argsort(-shares.max(axis=1))[:3]:
            if shares[row].max() >= _MIXED_UP:
                true, taken = quality.classes[row].name, quality.classes[shares[row].argmax()].name
                advice.append(f"{shares[row].max():.0%} of {true} is taken for {taken}: paint {true} there.")
    if few := [names[k] for k in shown if len(shown[k]) < _ENOUGH_IMAGES]:
        advice.append(f"Fewer than {_ENOUGH_IMAGES} images show {', '.join(few)}: tag some more.")
    has_none = painted[BACKGROUND.id] or any(
        BACKGROUND.id in each.all_tags for each in snapshot.images.values()
    )
    if len(taught := [k for k in shown if shown[k]]) == 1 and not has_none:
        advice.append(f"Every tagged image shows {names[taught[0]]}: press 0 on a few that don't.")
    return advice
