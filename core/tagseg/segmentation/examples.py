"""What the user has said about their images."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from tagseg.arrays import Labels
from tagseg.images import Slice, Source


@dataclass(frozen=True)
class PixelLabels:
    """Strokes or a whole mask, read only when training hasn't seen them before."""

    key: str
    """Equal keys mean equal labels: a digest of the content, say."""
    load: Callable[[], Labels] = field(compare=False)
    """Called on any thread."""


@dataclass(frozen=True)
class Ruling:
    """The user's word on the prototype at a place, given as shares of the picture's height and width."""

    slice: int | None
    row: float
    column: float
    class_id: int | None
    """The class that it was moved to. None if it was deleted."""


@dataclass(frozen=True)
class Example:
    path: Path
    tags: frozenset[int] = frozenset()
    """Class ids. Empty is untagged, which says nothing; background alone says that no class is there."""
    labels: PixelLabels | None = None
    slice: int | None = None
    """Along a volume's slice axis; the tags and labels are then that slice's. None is the whole image."""
    rulings: frozenset[Ruling] = frozenset()

    @property
    def present(self) -> frozenset[int]:
        """Its tags and, if it has any, the classes that its prototypes were moved to."""
        moved = {each.class_id for each in self.rulings if each.class_id and each.slice == self.slice}
        return self.tags and self.tags | moved

    @property
    def source(self) -> Source:
        return self.path if self.slice is None else Slice(self.path, self.slice)
