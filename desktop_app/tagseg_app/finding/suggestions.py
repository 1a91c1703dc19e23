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
from tagseg_app.folder.document import Document
from tagseg_app.jobs import Lane, Task
from tagseg_app.learning.learner import Learner

_PAUSE_MS = 700  # longer than the learner's, so that the masks come first
_BATCH = 64


class Suggestions(QObject):
    changed = Signal()

    def __init__(self, document: Document, learner: Learner, descriptions: Descriptions) -> None:
        super().__init__(document)
        self._document, self._learner, self._descriptions = document, learner, descriptions
        self.enabled = preferences.get("suggest", True)
        self.method = "default"
        self.threshold = preferences.get("suggest_threshold", 0.9)
        self.problem = ""
        self._found: dict[str, list[Suggestion]] = {}
        self._suggester: Suggester | None = None
        self._lesson: object = None
        self._swept: set[str] = set()
        self._pause = QTimer(self, singleShot=True, interval=_PAUSE_MS)
        self._pause.timeout.connect(self._advance)
        for signal in (document.edited, document.listed, learner.trained):
            signal.connect(self._wake)
        document.replaced.connect(self._forget)

    @property
    def is_idle(self) -> bool:
        return not (self._pause.isActive() or self._document.jobs.task(Lane.SUGGEST))

    def of(self, name: str) -> list[Suggestion]:
        """Best first, with the classes as they are named now. A tagged image has none."""
        if not self._stands(name):
            return []
        classes = {label.id: label for label in self._document.classes}
        return [each._replace(label=classes[each.label.id]) for each in self._found[name]]

    def sure(self, names: Iterable[str]) -> list[str]:
        """Those whose every suggestion reaches the threshold: a part of them would deny the rest."""
        found = self._found
        return [
            name
            for name in names
            if found.get(name) and found[name][-1].confidence >= self.threshold and self._stands(name)
        ]

    def accept(self, names: Iterable[str]) -> None:
        """As one undo step."""
        tags = {name: [each.label.name for each in self.of(name)] for name in names}
        self._document.edit(lambda now: replace(edits.import_tags(now, tags), title="accept suggestions"))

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
        self._found, self._suggester, self._lesson, self.problem = {}, None, None, ""
        self._advance()

    def _wake(self) -> None:
        if self.enabled:
            self._pause.start()

    def _forget(self, names: list[str]) -> None:
        for name in names:
            self._found.pop(name, None)
        self._lesson = None
        self._wake()

    def _advance(self) -> None:
        document, descriptions = self._document, self._descriptions
        if self.enabled and self._learner.can_encode and document.sources.needs_bank:
            recipe = Recipe(SUGGESTERS[self.method], descriptions.features, descriptions.weights)
            tags = {name: ids for name, each in document.snapshot.images.items() if (ids := each.classes)}
            if (recipe, tags) == self._lesson:
                self._sweep()
            elif any(name not in tags for name in document.names):
                self._lesson, self._suggester, gather = (recipe, tags), None, descriptions.collection()

                def learn(task: Task) -> Suggester:
                    return Suggester(gather(), recipe, descriptions.for_task(task), task.progress)

                document.jobs.start(
                    Lane.SUGGEST, learn, self._on_learnt, self._fail, title="Learning the tags"
                )
        self.changed.emit()

    def _on_learnt(self, suggester: Suggester) -> None:
        """The old suggestions serve until new ones replace them."""
        self._suggester, self._swept, self.problem = suggester, set(), ""
        self._sweep()

    def _sweep(self) -> None:
        document, suggester, descriptions = self._document, self._suggester, self._descriptions
        if not suggester or document.jobs.task(Lane.SUGGEST):
            return
        due = (
            name
            for name in chain(document.visible, document.names)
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
        self._found, self._suggester = {}, None
        self.problem = "" if isinstance(error, TooFewTags) else f"No tags can be suggested. {error}"
        self.changed.emit()
