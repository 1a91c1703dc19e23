"""What an import would do to a project, in words and as one edit."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial

from tagseg.errors import TagSegError
from tagseg.project import Edit, Snapshot, TiledLabels, edits

_NAMED = 5


@dataclass(frozen=True)
class ImportPlan:
    format: str
    tags: Mapping[str, Sequence[str]] = field(default_factory=dict)
    masks: Mapping[str, TiledLabels] = field(default_factory=dict)
    """They label every pixel, and are accepted."""
    strokes: Mapping[str, TiledLabels] = field(default_factory=dict)
    ids: Mapping[str, int] = field(default_factory=dict)
    """The id that each class has in `masks` and `strokes`, by name."""
    scans: Sequence[str] = ()
    """The images whose labels will teach the tumor model."""
    unmatched: Sequence[str] = ()
    notes: Sequence[str] = ()
    whole: bool | None = None
    """For drawn shapes: whether all that they leave uncovered was taken as background."""

    @property
    def images(self) -> set[str]:
        return {*self.tags, *self.masks, *self.strokes}

    def conflicts(self, snapshot: Snapshot) -> list[str]:
        """The images that have other pixel labels already."""
        new = {**self.masks, **self.strokes}
        return [name for name in new if snapshot.annotation(name).pixel_labels not in (None, new[name])]

    def edit(self, snapshot: Snapshot, *, overwrite: bool) -> Edit:
        if class_ids(snapshot, list(self.ids)) != self.ids:
            raise TagSegError("The classes changed while the labels were being read. Import them again.")
        kept = set() if overwrite else set(self.conflicts(snapshot))

        def taken(labels: Mapping[str, TiledLabels]) -> dict[str, TiledLabels]:
            return {name: each for name, each in labels.items() if name not in kept}

        return edits.together(
            snapshot,
            "import labels" if self.masks or self.strokes else "import tags",
            partial(edits.ensure_classes, names=self.ids),
            partial(edits.import_tags, tags=self.tags),
            partial(edits.import_masks, masks=taken(self.masks), whole=True),
            partial(edits.import_masks, masks=taken(self.strokes), whole=False),
            partial(edits.choose_source, names=set(self.scans) - kept, source="tumor"),
        )

    def describe(self, snapshot: Snapshot) -> str:
        added = [new.name for _, new in self.edit(snapshot, overwrite=False).classes.values() if new]
        lists = {
            "Images matched": sorted(self.images),
            "To be tagged": list(self.tags),
            "To get an accepted mask": list(self.masks),
            "To get strokes": list(self.strokes),
            "Classes to add": added,
            "Have pixel labels that this would replace": self.conflicts(snapshot),
            "Match no image": self.unmatched,
        }
        lines = [f"{heading}: {listed(items)}" for heading, items in lists.items() if items]
        return "\n".join([f"Format: {self.format}", *lines, *self.notes])


def class_ids(snapshot: Snapshot, names: Sequence[str]) -> dict[str, int]:
    """The id that each name has, or will have once the missing classes are added."""
    completed = edits.ensure_classes(snapshot, names).applied_to(snapshot)
    return {name: completed.class_named(name).id for name in names}


def listed(items: Sequence[str]) -> str:
    return f"{len(items):,} ({', '.join(items[:_NAMED])}{', ...' if len(items) > _NAMED else ''})"
