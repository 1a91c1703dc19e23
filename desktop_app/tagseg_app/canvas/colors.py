"""How labels and confidence look."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from tagseg.arrays import UNLABELLED, Floats
from tagseg.classes import LabelClass
from tagseg_app.canvas.layer import Colorize
from tagseg_app.theme import class_color


def by_class(classes: Iterable[LabelClass]) -> Colorize:
    """Any other id is clear."""
    table = np.zeros(UNLABELLED + 1, np.uint32)
    for each in classes:
        table[each.id] = class_color(each).rgba()
    return table.take


def by_doubt(confidence: Floats) -> NDArray[np.uint32]:
    """Dark where the bank is sure, through magenta, to yellow where it is a toss-up."""
    return _DOUBT.take((255 * (1 - confidence)).astype(np.intp), mode="clip")


def _ramp(*stops: tuple[int, int, int]) -> NDArray[np.uint32]:
    at = np.linspace(0, 160, len(stops))
    red, green, blue = (
        np.interp(range(256), at, each).astype(np.uint32) for each in zip(*stops, strict=True)
    )
    return np.asarray(0xFF000000 | red << 16 | green << 8 | blue, np.uint32)


_DOUBT = _ramp((8, 6, 30), (190, 40, 130), (255, 140, 40), (255, 245, 120))
