"""Keeps suggested tags in step with the user's own. They live here alone until they are accepted."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import chain, filterfalse, islice
from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal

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
        self._ids: set[int] = set()
        """Of every class that has been suggested."""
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
        if not self.has_any([name]):
            return []
        classes = {label.id: label for label in self._document.classes}
        return [each._replace(label=classes[each.label.id]) for each in self._found[name]]

    def standing(self, names: Iterable[str]) -> Iterator[str]:
        """Those that have any. With a class that was merged or deleted since, the rest are only a part."""
        found, gone = self._found, self._ids.difference(each.id for each in self._document.classes)
        names = self._wanting_tags(filter(found.get, names))
        return (name for name in names if not (gone and any(each.label.id in gone for each in found[name])))

    def has_any(self, names: Iterable[str]) -> bool:
        return any(self.standing(names))

    def sure(self, names: Iterable[str]) -> list[str]:
        """Those whose every suggestion reaches the threshold: a part of them would deny the rest."""
        found, least = self._found, self.threshold
        return [name for name in self.standing(names) if found[name][-1].confidence >= least]

    def accept(self, names: Iterable[str]) -> None:
        """As one undo step."""
        called = {label.id: label.name for label in self._document.classes}
        tags = {name: [called[each.label.id] for each in self._found[name]] for name in self.standing(names)}
        self._document.edit(lambda now: replace(edits.import_tags(now, tags), title="accept suggestions"))

    def why_none(self, names: Iterable[str]) -> str:
        """A sentence for a user who finds nothing to accept in `names`."""
        if not self.enabled:
            return "Suggestions are off. Find > Suggest tags turns them on."
        if not any(self._wanting_tags(names)):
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

    def _wanting_tags(self, names: Iterable[str]) -> Iterator[str]:
        """A tag on one of the tumor model's scans would hand them all to the filter bank."""
        sources, untagged = self._document.sources, self._tagging.untagged
        return (name for name in filter(untagged.__contains__, names) if sources.of(name) == "bank")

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
        unswept = filterfalse(self._swept.__contains__, chain(document.visible, self._tagging.untagged))
        due = filter(document.is_readable, self._wanting_tags(unswept))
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
        self._ids.update(each.label.id for each in chain.from_iterable(found.values()))
        self._found.update((names[path], suggestions) for path, suggestions in found.items())
        self.changed.emit()
        self._sweep()

    def _fail(self, error: TagSegError) -> None:
        self._found, self._suggester, self._failure = {}, None, error
        self.changed.emit()
