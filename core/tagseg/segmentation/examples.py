"""What the user has said about their images."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from tagseg.arrays import Labels
from tagseg.images import Crop, Slice, Source, large_picture
from tagseg.tiles import TiledLabels

if TYPE_CHECKING:
    from tagseg.images.large import LargePicture


@dataclass(frozen=True)
class PixelLabels:
    """Strokes or a whole mask, read only when training hasn't seen them before."""

    key: str
    """Equal keys mean equal labels: a digest of the content, say."""
    load: Callable[[], Labels] = field(compare=False)
    """Called on any thread."""
    tiled: TiledLabels | None = field(default=None, compare=False)
    """The same labels, if they are at hand in this form. A large picture's are never unpacked whole."""

    def tiles(self, shape: tuple[int, ...]) -> TiledLabels:
        """None of them, if they were made for a picture of another shape."""
        tiled = self.tiled or TiledLabels.from_array(self.load())
        return tiled if tiled.shape == shape else TiledLabels(shape)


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
    crop: Crop | None = None
    """A square of a large picture; the tags, labels and rulings are then that square's."""

    @property
    def present(self) -> frozenset[int]:
        """Its tags and, if it has any, the classes that its prototypes were moved to."""
        moved = {each.class_id for each in self.rulings if each.class_id and each.slice == self.slice}
        return self.tags and self.tags | moved

    @property
    def source(self) -> Source:
        return self.crop or (self.path if self.slice is None else Slice(self.path, self.slice))

    @property
    def large(self) -> "LargePicture | None":
        """Set if it is the whole of a picture that has to be worked on in parts."""
        return large_picture(self.path) if self.source is self.path else None

    def in_picture(self, row: float, column: float) -> tuple[float, float]:
        """From shares of its source to shares of the whole picture or slice."""
        return self.crop.to_picture(row, column) if self.crop else (row, column)
