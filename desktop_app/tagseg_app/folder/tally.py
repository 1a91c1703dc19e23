"""Counts that are kept up edit by edit: counting a large project afresh would be felt at every key."""

from collections import Counter
from collections.abc import Collection

from tagseg.project import Annotation, Edit, Snapshot


class Tally:
    def __init__(self, snapshot: Snapshot) -> None:
        self.tags: Counter[int] = Counter()
        """How many images have each."""
        self.tagged = self.accepted = 0
        self._add(snapshot.images.values(), 1)

    def follow(self, edit: Edit) -> None:
        self._add([before for before, _ in edit.images.values()], -1)
        self._add([after for _, after in edit.images.values()], 1)

    def _add(self, annotations: Collection[Annotation], sign: int) -> None:
        for tags, count in Counter([each.all_tags for each in annotations]).items():
            self.tags.update(dict.fromkeys(tags, sign * count))
            self.tagged += sign * count * bool(tags)
        self.accepted += sign * len([each for each in annotations if each.accepted])
