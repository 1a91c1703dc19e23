"""All that a project holds at one moment. It never changes, so any thread may read it."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from tagseg.classes import LabelClass
from tagseg.project.tiles import TiledLabels
from tagseg.segmentation import Settings


@dataclass(frozen=True)
class Annotation:
    """What the user has said about one image."""

    tags: frozenset[int] = frozenset()
    strokes: TiledLabels | None = None
    accepted: TiledLabels | None = None

    @property
    def pixel_labels(self) -> TiledLabels | None:
        return self.accepted or self.strokes


BLANK = Annotation()


@dataclass(frozen=True)
class StoredBank:
    data: bytes
    lesson: str
    """A digest of what it was trained on, to tell whether it is out of date."""


@dataclass(frozen=True)
class Snapshot:
    revision: int = 0
    classes: Mapping[int, LabelClass] = field(default_factory=dict)
    """By id, in order of id, without background."""
    last_class_id: int = 0
    """Never falls, even on undo, so an id means one class for ever."""
    images: Mapping[str, Annotation] = field(default_factory=dict)
    """By relative POSIX path. Blank annotations are left out."""
    settings: Settings = field(default_factory=Settings)
    bank: StoredBank | None = None

    def annotation(self, name: str) -> Annotation:
        return self.images.get(name, BLANK)
