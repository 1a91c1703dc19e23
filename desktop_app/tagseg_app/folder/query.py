"""Which images the grid shows, and in what order."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from tagseg.project import Annotation, Snapshot

Order = Literal["name", "state", "class", "uncertainty"]

STATES = ("flagged", "untagged", "tagged", "corrected", "accepted")
"""In the order that they sort in: those that need the most attention first."""
OPEN = "not accepted"


@dataclass(frozen=True, eq=False)
class Ranking:
    """An order that a search has found."""

    title: str
    names: list[str]
    notes: Mapping[str, str] | None = None
    """A word for each thumbnail. With them, the other images are hidden; without, they come last."""


@dataclass(frozen=True)
class Filter:
    """An image must meet every part that is set."""

    state: str | None = None
    """One of `STATES`, or `OPEN`."""
    class_id: int | None = None
    text: str = ""

    def __bool__(self) -> bool:
        return self != Filter()

    def passing(self, names: list[str], snapshot: Snapshot) -> list[str]:
        for word in self.text.casefold().split():
            names = [name for name in names if word in name.casefold()]
        if self.state is None and self.class_id is None:
            return names
        images, blank = snapshot.images, self._admits(Annotation())
        return [name for name in names if (self._admits(images[name]) if name in images else blank)]

    def _admits(self, annotation: Annotation) -> bool:
        if self.class_id is not None and self.class_id not in annotation.classes:
            return False
        return not annotation.accepted if self.state == OPEN else self.state in (None, annotation.state)


def ordered(
    names: Sequence[str], order: Order, snapshot: Snapshot, uncertainties: Mapping[str, float]
) -> list[str]:
    """Ties stay in the order given. Images with no class, or not yet ranked, come last."""
    images = snapshot.images.items()
    keys: Mapping[str, float]
    otherwise = math.inf
    match order:
        case "name":
            return list(names)
        case "state":
            keys = {name: STATES.index(each.state) for name, each in images}
            otherwise = STATES.index("untagged")
        case "class":
            keys = {name: min(ids) for name, each in images if (ids := each.classes)}
        case "uncertainty":
            keys = {name: -doubt for name, doubt in uncertainties.items()}
    return sorted(names, key=lambda name: keys.get(name, otherwise))
