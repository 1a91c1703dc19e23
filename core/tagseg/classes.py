"""The things that a user tags and paints."""

import colorsys
import unicodedata
from dataclasses import dataclass


@dataclass(frozen=True)
class LabelClass:
    id: int
    name: str
    color: str
    """As `#rrggbb`."""


BACKGROUND = LabelClass(0, "background", "#000000")
"""Whatever the user has no class for."""

# Okabe and Ito's colours, which stay apart under the common kinds of colour blindness.
_SAFE_COLORS = ("#e69f00", "#56b4e9", "#009e73", "#f0e442", "#0072b2", "#d55e00", "#cc79a7")
_SHADES = ((0.85, 0.95), (0.35, 1.0), (0.9, 0.55), (0.45, 0.7))  # saturation, value
_GOLDEN_TURN = 0.381966


def class_key(name: str) -> str:
    """Names with equal keys are one class: `Cow` and `cow ` are."""
    return unicodedata.normalize("NFC", " ".join(name.split()).casefold())


def default_color(class_id: int) -> str:
    if class_id == BACKGROUND.id:
        return BACKGROUND.color
    if class_id <= len(_SAFE_COLORS):
        return _SAFE_COLORS[class_id - 1]
    # Steps of the golden angle keep hues apart however many are taken.
    turn = class_id - len(_SAFE_COLORS) - 1
    rgb = colorsys.hsv_to_rgb((0.76 + turn * _GOLDEN_TURN) % 1, *_SHADES[turn % len(_SHADES)])
    return "#" + bytes(round(255 * part) for part in rgb).hex()
