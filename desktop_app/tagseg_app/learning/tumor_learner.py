"""Keeps the tumor model in step with the accepted masks."""

from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal

from tagseg.errors import TagSegError
from tagseg.project import StoredModel
from tagseg.tumor import TumorModel
from tagseg.workflows.project_tumors import current_tumor_model, teachers
from tagseg_app.folder.document import Document
from tagseg_app.jobs import Lane
from tagseg_app.learning.learner import DEBOUNCE_MS, Learner


class TumorLearner(QObject):
    changed = Signal()
    trained = Signal()
    """`model` changed."""

    def __init__(self, document: Document, learner: Learner) -> None:
        super().__init__(document)
        self._document, self._jobs = document, document.jobs
        self._learner = learner
        self.error: TagSegError | None = None
        self.model: TumorModel | None = None
        self._stored: StoredModel | None = None
        self._lesson: object = None
        self._debounce = QTimer(self, singleShot=True, interval=DEBOUNCE_MS)
        self._debounce.timeout.connect(self._train)
        document.edited.connect(self._consider)
        document.listed.connect(self._consider)
        learner.weights_changed.connect(self.retry)

    @property
    def is_idle(self) -> bool:
        return not (self._debounce.isActive() or self._jobs.task(Lane.TUMOR_MODEL))

    @property
    def is_from_file(self) -> bool:
        stored = self._document.snapshot.tumor_model
        return stored is not None and stored.is_imported

    @property
    def weights(self) -> Path | None:
        return self._learner.weights

    def retry(self) -> None:
        self.stop()
        self._consider()

    def stop(self) -> None:
        """Until the next edit."""
        self._lesson = self.error = None
        self._debounce.stop()
        self._jobs.cancel(Lane.TUMOR_MODEL)

    def _consider(self) -> None:
        snapshot = self._document.snapshot
        masks = [(name, each.accepted) for name, each in teachers(self._document.sources).items()]
        lesson = (
            snapshot.tumor_model
            if self.is_from_file
            else (snapshot.tumor_method, snapshot.settings.features, snapshot.classes, masks)
        )
        if lesson != self._lesson:
            self.stop()
            self._lesson = lesson
            if masks or snapshot.tumor_model or self.model:
                self._debounce.start()
            self.changed.emit()

    def _train(self) -> None:
        root, sources, weights = self._document.root, self._document.sources, self.weights
        self._jobs.start(
            Lane.TUMOR_MODEL,
            lambda task: current_tumor_model(
                root, sources, weights=weights, progress=task.progress, skip=task.skip
            ),
            self._adopt,
            self._fail,
            title="Training the tumor model",
        )

    def _adopt(self, result: tuple[TumorModel, StoredModel] | None) -> None:
        model, stored = result or (None, None)
        if not self._document.project.read_only:
            self._document.project.keep_tumor_model(stored)
        if stored is not self._stored:
            self.model, self._stored = model, stored
            self.trained.emit()

    def _fail(self, error: TagSegError) -> None:
        self.error = error
        self.changed.emit()
