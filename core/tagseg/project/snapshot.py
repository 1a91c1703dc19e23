"""All that a project holds at one moment. It never changes, so any thread may read it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from tagseg.classes import BACKGROUND, LabelClass, class_key
from tagseg.segmentation import Settings
from tagseg.segmentation.examples import Ruling
from tagseg.tiles import TiledLabels
from tagseg.tumor import TumorMethod
from tagseg.tumor.scan import Box

Source = Literal["bank", "tumor"]
"""Where an image's mask comes from, and so what its strokes and its accepted mask teach."""
State = Literal["untagged", "tagged", "corrected", "accepted", "flagged"]


@dataclass(frozen=True)
class Annotation:
    """What the user has said about one image."""

    tags: frozenset[int] = frozenset()
    strokes: TiledLabels | None = None
    accepted: TiledLabels | None = None
    slice_tags: Mapping[int, frozenset[int]] = field(default_factory=dict)
    """Of single slices of a volume. None is empty."""
    boxes: tuple[Box, ...] = ()
    source: Source | None = None
    """None follows the other images of its kind."""
    flagged: bool = False
    rulings: frozenset[Ruling] = frozenset()

    @property
    def state(self) -> State:
        if self.flagged:
            return "flagged"
        if self.accepted:
            return "accepted"
        if self.strokes or self.boxes:
            return "corrected"
        return "tagged" if self.tags or self.slice_tags else "untagged"

    @property
    def all_tags(self) -> frozenset[int]:
        return self.tags.union(*self.slice_tags.values()) if self.slice_tags else self.tags

    @property
    def classes(self) -> frozenset[int]:
        """An accepted mask overrules the tags. Background counts only where it is all that there is."""
        if self.accepted:
            return self.accepted.classes - {BACKGROUND.id} or self.accepted.classes
        tags = self.all_tags
        return (self.strokes.classes | tags) - {BACKGROUND.id} or tags if self.strokes else tags

    def tags_at(self, index: int | None) -> frozenset[int]:
        """A slice with no tags of its own has the volume's."""
        return self.tags if index is None else self.slice_tags.get(index, self.tags)

    @property
    def pixel_labels(self) -> TiledLabels | None:
        return self.accepted or self.strokes


BLANK = Annotation()


@dataclass(frozen=True)
class StoredModel:
    data: bytes
    lesson: str
    """A digest of what it was trained on, to tell whether it is out of date. Empty if it came from a file."""

    @property
    def is_imported(self) -> bool:
        return not self.lesson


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
    bank: StoredModel | None = None
    tumor_method: TumorMethod = "default"
    tumor_model: StoredModel | None = None
    trend: tuple[tuple[int, float], ...] = ()
    """Each held-out mean IoU so far, after the number of masks that were accepted then."""

    @property
    def all_classes(self) -> tuple[LabelClass, ...]:
        return (BACKGROUND, *self.classes.values())

    @cached_property
    def classes_by_key(self) -> Mapping[str, LabelClass]:
        """By `class_key`, with background."""
        return {class_key(each.name): each for each in self.all_classes}

    def class_named(self, name: str) -> LabelClass:
        return self.classes_by_key[class_key(name)]

    def annotation(self, name: str) -> Annotation:
        return self.images.get(name, BLANK)
