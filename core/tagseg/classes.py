"""The things that a user tags and paints."""

from dataclasses import dataclass


@dataclass(frozen=True)
class LabelClass:
    id: int
    name: str
    color: str
    """As `#rrggbb`."""


BACKGROUND = LabelClass(0, "background", "#000000")
"""Whatever the user has no class for."""
