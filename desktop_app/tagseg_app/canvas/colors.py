"""How labels and maps look."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from tagseg.arrays import UNLABELLED, Floats, Labels
from tagseg.classes import LabelClass
from tagseg_app.canvas.layer import MARGIN, Colorize
from tagseg_app.theme import class_color

_OPAQUE, _RGB = 0xFF000000, 0x00FFFFFF
_INNER = slice(MARGIN, -MARGIN)
_BEFORE, _AFTER = slice(None, -2 * MARGIN), slice(2 * MARGIN, None)
_NEIGHBOURS = ((_BEFORE, _INNER), (_AFTER, _INNER), (_INNER, _BEFORE), (_INNER, _AFTER))


def by_class(classes: Iterable[LabelClass], fill: float) -> Colorize:
    """Each region tinted to the opacity `fill`, inside a solid line. Any other id is clear."""
    lines, tints = np.zeros((2, UNLABELLED + 1), np.uint32)
    for each in classes:
        rgb = class_color(each).rgb() & _RGB
        lines[each.id], tints[each.id] = rgb | _OPAQUE, rgb | round(255 * fill) << 24

    def colorize(labels: Labels) -> NDArray[np.uint32]:
        inner = labels[_INNER, _INNER]
        colors = tints.take(inner)
        edge = np.logical_or.reduce([labels[beside] != inner for beside in _NEIGHBOURS])
        colors[edge] = lines.take(inner[edge])
        return colors

    return colorize


def by_heat(shares: Floats) -> NDArray[np.uint32]:
    """Dark at 0, through magenta, to yellow at 1. It grows in lightness, so it reads without colour."""
    return _HEAT.take((255 * shares).astype(np.intp), mode="clip")


def _ramp(*stops: tuple[int, int, int]) -> NDArray[np.uint32]:
    at = np.linspace(0, 255, len(stops))
    red, green, blue = (
        np.interp(range(256), at, each).astype(np.uint32) for each in zip(*stops, strict=True)
    )
    return np.asarray(_OPAQUE | red << 16 | green << 8 | blue, np.uint32)


_HEAT = _ramp((8, 6, 30), (190, 40, 130), (255, 140, 40), (255, 245, 120))
