"""Keeps suggested tags in step with the user's own. They live here alone until they are accepted."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal

from tagseg.classes import BACKGROUND
from tagseg.errors import TagSegError
from tagseg.project import edits
from tagseg.recognition.methods import SUGGESTERS
from tagseg.recognition.suggestion import Recipe
from tagseg.workflows.suggesting import Suggester, Suggestion, TooFewTags
from tagseg_app import preferences
from tagseg_app.finding.descriptions import Descriptions
from tagseg_app.finding.tagging import Tagging
from tagseg_app.folder.document import Document
from tagseg_app.jobs import Lane, Task
from tagseg_app.learning.learner import Learner

_PAUSE_MS = 700  # longer than the learner's, so that the masks come first
_BATCH = 64


class Suggestions(QObject):
    """Work that is cancelled goes on at the next edit, as training does, or at `resume`."""

    changed = Signal()

    def __init__(self, document: Document, learner: Learner, descriptions: Descriptions) -> None:
        super().__init__(document)
        self._document, self._learner, self._descriptions = document, learner, descriptions
        self.enabled = preferences.get("suggest", True)
        self.method = "default"
        self.threshold = preferences.get("suggest_threshold", 0.9)
        self._found: dict[str, list[Suggestion]] = {}
        self._suggester: Suggester | None = None
        self._recipe: Recipe | None = None
        """Of the last start at learning. None if that is out of date, whatever the tags."""
        self._failure: TagSegError | None = None
        self._tagging = Tagging()
        self._swept: set[str] = set()
        self._pause = QTimer(self, singleShot=True, interval=_PAUSE_MS)
        self._pause.timeout.connect(self._advance)
        for signal in (document.edited, document.listed, learner.trained):
            signal.connect(self._wake)
        document.replaced.connect(self._forget)
        document.listed.connect(self._relist)
        document.applied.connect(self._tagging.follow)

    @property
    def is_idle(self) -> bool:
        return not (self._pause.isActive() or self._document.jobs.task(Lane.SUGGEST))

    @property
    def problem(self) -> str:
        """Too few tags is how every project starts, so it is none."""
        if self._failure is None or isinstance(self._failure, TooFewTags):
            return ""
        return f"No tags can be suggested. {self._failure}"

    def of(self, name: str) -> list[Suggestion]:
        """Best first, with the classes as they are named now. A tagged image has none."""
        if not self._stands(name):
            return []
        classes = {label.id: label for label in self._document.classes}
        return [each._replace(label=classes[each.label.id]) for each in self._found[name]]

    def has_any(self, names: Iterable[str]) -> bool:
        return any(map(self._stands, filter(self._found.get, names)))

    def sure(self, names: Iterable[str]) -> list[str]:
        """Those whose every suggestion reaches the threshold: a part of them would deny the rest."""
        found = self._found
        return [
            name
            for name in filter(found.get, names)
            if found[name][-1].confidence >= self.threshold and self._stands(name)
        ]

    def accept(self, names: Iterable[str]) -> None:
        """As one undo step."""
        tags = {name: [each.label.name for each in self.of(name)] for name in names}
        self._document.edit(lambda now: replace(edits.import_tags(now, tags), title="accept suggestions"))

    def why_none(self, names: Iterable[str]) -> str:
        """A sentence for a user who finds nothing to accept in `names`."""
        if not self.enabled:
            return "Suggestions are off. Find > Suggest tags turns them on."
        if not any(map(self._wants_tags, names)):
            return "Tags are suggested only for untagged images whose masks come from the filter bank."
        if not self._learner.can_encode:
            return "Suggestions begin once the weights have been fetched."
        if not self.is_idle:
            return "The suggestions are still being worked out."
        if self._suggester:
            return "No tag is suggested here."
        return self.problem or "Suggestions begin once images have two different tags."

    def toggle(self) -> None:
        self.enabled = not self.enabled
        preferences.put("suggest", self.enabled)
        self._start_over()

    def use_method(self, method: str) -> None:
        self.method, self.enabled = method, True
        self._start_over()

    def set_threshold(self, threshold: float) -> None:
        self.threshold = threshold
        preferences.put("suggest_threshold", threshold)
        self.changed.emit()

    def stop(self) -> None:
        self._pause.stop()
        self._document.jobs.cancel(Lane.SUGGEST)

    def resume(self) -> None:
        if self.is_idle:
            self._advance()

    def _stands(self, name: str) -> bool:
        """With a class that was merged or deleted since, the rest would be only a part."""
        snapshot = self._document.snapshot
        if name not in self._found or not self._wants_tags(name):
            return False
        ids = (each.label.id for each in self._found[name])
        return all(each == BACKGROUND.id or each in snapshot.classes for each in ids)

    def _wants_tags(self, name: str) -> bool:
        """A tag on one of the tumor model's scans would hand them all to the filter bank."""
        document = self._document
        return not document.snapshot.annotation(name).classes and document.sources.of(name) == "bank"

    def _start_over(self) -> None:
        self.stop()
        self._found, self._suggester, self._recipe, self._failure = {}, None, None, None
        self._advance()

    def _wake(self) -> None:
        if self.enabled:
            self._pause.start()

    def _forget(self, names: list[str]) -> None:
        for name in names:
            self._found.pop(name, None)
        self._recipe = None
        self._wake()

    def _relist(self) -> None:
        self._tagging.relist(self._document.names, self._document.snapshot)

    def _advance(self) -> None:
        document, descriptions = self._document, self._descriptions
        if self.enabled and self._learner.can_encode and document.sources.needs_bank:
            recipe = Recipe(SUGGESTERS[self.method], descriptions.features, descriptions.weights)
            was_cancelled = not (self._suggester or self._failure or document.jobs.task(Lane.SUGGEST))
            if recipe == self._recipe and not (self._tagging.has_changed or was_cancelled):
                self._sweep()
            elif self._tagging.untagged:
                self._learn(recipe)
        self.changed.emit()

    def _learn(self, recipe: Recipe) -> None:
        descriptions, gather = self._descriptions, self._descriptions.collection()
        self._recipe, self._suggester, self._failure = recipe, None, None
        self._tagging.mark()

        def learn(task: Task) -> Suggester:
            return Suggester(gather(), recipe, descriptions.for_task(task), task.progress)

        self._document.jobs.start(Lane.SUGGEST, learn, self._on_learnt, self._fail, title="Learning the tags")

    def _on_learnt(self, suggester: Suggester) -> None:
        """The old suggestions serve until new ones replace them."""
        self._suggester, self._swept = suggester, set()
        self._sweep()

    def _sweep(self) -> None:
        document, suggester, descriptions = self._document, self._suggester, self._descriptions
        if not suggester or document.jobs.task(Lane.SUGGEST):
            return
        due = (
            name
            for name in chain(document.visible, self._tagging.untagged)
            if name not in self._swept and document.is_readable(name) and self._wants_tags(name)
        )
        if names := {document.root / name: name for name in islice(due, _BATCH)}:
            document.jobs.start(
                Lane.SUGGEST,
                lambda task: suggester.suggest(list(names), descriptions.for_task(task), task.progress),
                partial(self._on_swept, names),
                self._fail,
                title="Suggesting tags",
            )

    def _on_swept(self, names: dict[Path, str], found: dict[Path, list[Suggestion]]) -> None:
        self._swept.update(names.values())
        self._found.update((names[path], suggestions) for path, suggestions in found.items())
        self.changed.emit()
        self._sweep()

    def _fail(self, error: TagSegError) -> None:
        self._found, self._suggester, self._failure = {}, None, error
        self.changed.emit()
