"""The difference between two snapshots, which is what the undo history holds."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from tagseg.classes import LabelClass
from tagseg.project.snapshot import BLANK, Annotation, Snapshot


@dataclass(frozen=True)
class Edit:
    """(before, after) for each thing that changes. Both share the tiles that don't."""

    title: str
    classes: Mapping[int, tuple[LabelClass | None, LabelClass | None]] = field(default_factory=dict)
    images: Mapping[str, tuple[Annotation, Annotation]] = field(default_factory=dict)

    def __bool__(self) -> bool:
        return bool(self.classes or self.images)

    def inverse(self) -> "Edit":
        return Edit(
            self.title,
            {key: (after, before) for key, (before, after) in self.classes.items()},
            {key: (after, before) for key, (before, after) in self.images.items()},
        )

    def applied_to(self, snapshot: Snapshot) -> Snapshot:
        classes = {**snapshot.classes, **{key: after for key, (_, after) in self.classes.items()}}
        images = dict(snapshot.images)
        for name, (_, after) in self.images.items():
            images[name] = after
            if after == BLANK:
                del images[name]
        return replace(
            snapshot,
            classes={key: found for key in sorted(classes) if (found := classes[key])},
            last_class_id=max([snapshot.last_class_id, *classes]),
            images=images,
        )
