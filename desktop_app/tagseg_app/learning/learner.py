"""Keeps the filter bank in step with the user's edits, and uses the time between them."""

from collections.abc import Callable, Container
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import TypeVar

from PySide6.QtCore import QObject, QTimer, Signal

from tagseg.errors import TagSegError
from tagseg.features import WeightsUnavailable, fetch_weights
from tagseg.project import StoredModel, edits
from tagseg.segmentation import Bank, Example, Settings, TooFewLabels, prepare, uncertainty
from tagseg.workflows.projects import current_bank, example
from tagseg.workflows.sources import as_imported, has_imported_bank
from tagseg_app import preferences
from tagseg_app.folder.document import Document
from tagseg_app.jobs import Lane, Task

T = TypeVar("T")

DEBOUNCE_MS = 350
# Small, so that the next batch can follow the user's scrolling.
_BATCH = 8


class Learner(QObject):
    """One step at a time, most urgent first: fetch weights, train, then prepare and rank the images."""

    changed = Signal()
    weights_changed = Signal()
    trained = Signal()
    """`bank` changed, or can now be used."""
    ranked = Signal()
    """`uncertainties` changed."""

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._document, self._jobs = document, document.jobs
        self.bank: Bank | None = None
        self.next_step: str | None = None
        """What the user must add before there can be a bank."""
        self.error: TagSegError | None = None
        self.paused = False
        self.weights = preferences.weights_folder()
        self._fetched = False
        self._settings = document.snapshot.settings
        self._stale = True
        self._interruptible = False
        self._swept: set[str] = set()
        self.uncertainties: dict[str, float] = {}
        self._debounce = QTimer(self, singleShot=True, interval=DEBOUNCE_MS)
        self._debounce.timeout.connect(self._advance)
        document.edited.connect(self._on_edit)
        document.replaced.connect(self._forget)
        document.listed.connect(self._advance)
        if (stored := document.snapshot.bank) and not self.is_from_file:
            # A bank that cannot be read is no loss: training makes another.
            self._jobs.start(
                Lane.MODEL, lambda _: Bank.load(stored.data), self._adopt, lambda _: self._advance()
            )

    @property
    def is_idle(self) -> bool:
        return not (self._debounce.isActive() or self._jobs.task(Lane.MODEL))

    @property
    def is_from_file(self) -> bool:
        return has_imported_bank(self._document.snapshot)

    @property
    def settings(self) -> Settings:
        """An imported bank brings its own, and leaves the project's as they are."""
        return self.bank.settings if self.bank and self.is_from_file else self._settings

    @property
    def can_encode(self) -> bool:
        return self.settings.features != "deep" or self._fetched

    def pause(self) -> None:
        self.paused = True
        self.stop()
        self.changed.emit()

    def stop(self) -> None:
        self._debounce.stop()
        self._jobs.cancel(Lane.MODEL)

    def resume(self) -> None:
        self.paused, self.error = False, None
        self._advance()

    def use_weights(self, folder: Path | None) -> None:
        preferences.set_weights_folder(folder)
        self.weights, self._fetched = folder, False
        self.stop()
        self.resume()
        self.weights_changed.emit()

    def use_bank(self, bank: Bank | None) -> bool:
        """Use `bank` as it is, adding the classes that the project lacks. None goes back to learning."""
        document, project = self._document, self._document.project

        def swap() -> None:
            if project.read_only:
                raise TagSegError("This project is read-only, so its filter bank cannot be changed.")
            added = edits.ensure_classes(
                project.snapshot, [each.name for each in bank.classes[1:]] if bank else []
            )
            stored = as_imported(bank, added.applied_to(project.snapshot)) if bank else None
            project.apply(added)
            project.keep_bank(stored)
            self.stop()
            self._stale, self.error, self.next_step = True, None, None
            self._set_bank(None)

        if (bank is None and not self.is_from_file) or not document.change(swap):
            return False
        self.resume()
        return True

    def _forget(self, names: list[str]) -> None:
        self._swept.difference_update(names)
        for name in names:
            self.uncertainties.pop(name, None)
        self._debounce.start()

    def _on_edit(self) -> None:
        settings = self._document.snapshot.settings
        if self.is_from_file:
            self._settings = settings
            self.changed.emit()
            return
        new_features = settings.features != self._settings.features
        if settings != self._settings:
            self._swept.clear()
        self._settings = settings
        if new_features:
            self._set_bank(None)
        if new_features or self._interruptible:
            self.stop()
        # Another tag will not bring the network back, so that error stands until the user acts on it.
        if new_features or not isinstance(self.error, WeightsUnavailable):
            self.error = None
        self._stale, self.paused = True, False
        self._debounce.start()
        self.changed.emit()

    def _advance(self) -> None:
        if self.is_idle and self._document.names and not (self.paused or self.error):
            if not self._document.sources.needs_bank:
                if self.bank:
                    self._set_bank(None)
            elif self._stale and self.is_from_file:  # only once it is read are its features known
                self._train()
            elif not self.can_encode:
                folder = self.weights
                self._start(
                    lambda task: fetch_weights(folder, task.progress), self._on_weights, "Getting ready"
                )
                self._interruptible = False
            elif self._stale:
                self._train()
            else:
                self._sweep()
        self.changed.emit()

    def _start(self, work: Callable[[Task], T], done: Callable[[T], None], title: str) -> None:
        self._interruptible = True
        self._jobs.start(Lane.MODEL, work, done, self._on_failure, title=title)

    def _on_weights(self, file: Path) -> None:
        self._fetched = True
        self.trained.emit()
        self._advance()

    def _train(self) -> None:
        root, snapshot, weights = self._document.root, self._document.snapshot, self.weights
        self._start(
            lambda task: current_bank(
                root, snapshot, weights=weights, progress=task.progress, skip=task.skip
            ),
            self._on_trained,
            "Reading the bank" if self.is_from_file else "Training",
        )

    def _on_trained(self, result: tuple[Bank, StoredModel]) -> None:
        bank, stored = result
        self._stale, self.next_step = False, None
        if stored is not self._document.snapshot.bank:
            self._document.project.keep_bank(stored)
        self._adopt(bank)

    def _adopt(self, bank: Bank) -> None:
        if self.is_from_file or bank.settings.features == self._settings.features:
            self._set_bank(bank)
        self._advance()

    def _on_failure(self, error: TagSegError) -> None:
        if isinstance(error, TooFewLabels):
            self._stale, self.next_step = False, str(error)
            self._set_bank(None)
        else:
            self.error = error
        self._advance()

    def _set_bank(self, bank: Bank | None) -> None:
        if bank is None:
            self.uncertainties.clear()
            self.ranked.emit()
        else:
            # The old figures serve until new ones replace them, so that the user never waits for a ranking.
            self._swept.clear()
        self.bank = bank
        self.trained.emit()

    def _sweep(self) -> None:
        document, bank, weights = self._document, self.bank, self.weights
        # Images never ranked go first, or steady editing would starve the end of a long folder.
        names = (self._next_batch(self.uncertainties) if bank else []) or self._next_batch(())
        if not names:
            return
        examples = {name: example(document.root, document.snapshot, name) for name in names}
        stage = ("Ranking images" if bank else "Preparing images", len(self._swept), len(document.names))
        work = partial(_prepare_and_rank, examples, self.settings, bank, weights)
        self._start(work, partial(self._on_swept, names), stage[0])
        if task := self._jobs.task(Lane.MODEL):
            task.stage = stage

    def _next_batch(self, excluded: Container[str]) -> list[str]:
        document, sources = self._document, self._document.sources
        due = (
            name
            for name in chain(document.visible, document.names)
            if name not in self._swept
            and name not in excluded
            and document.is_readable(name)
            and sources.of(name) == "bank"
            and sources.kinds.get(name) != "volume"
        )
        return list(dict.fromkeys(islice(due, _BATCH)))

    def _on_swept(self, names: list[str], ranks: dict[str, float]) -> None:
        self._swept.update(names)
        self.uncertainties.update(ranks)
        if ranks:
            self.ranked.emit()
        self._advance()


def _prepare_and_rank(
    examples: dict[str, Example], settings: Settings, bank: Bank | None, weights: Path | None, task: Task
) -> dict[str, float]:
    paths = [each.path for each in examples.values()]
    prepare(paths, settings, weights=weights, progress=task.checkpoint, skip=task.skip)
    if bank is None:
        return {}
    ranks = {}
    for name, each in examples.items():
        task.checkpoint()
        try:
            ranks[name] = uncertainty(bank, each, weights=weights)
        except TagSegError as error:
            task.skip(each.path, error)
    return ranks
