"""Tumor models in and out."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QFileDialog, QWidget

from tagseg.errors import TagSegError
from tagseg.project import StoredModel
from tagseg.tumor import TumorModel
from tagseg.workflows.project_tumors import current_tumor_model
from tagseg_app.dialogs import choose_new_file
from tagseg_app.exchange.transfers import Transfers
from tagseg_app.folder.document import Document
from tagseg_app.jobs import Lane, Task
from tagseg_app.learning.learner import Learner

_MODELS = "Tumor models (*.npz)"


class TumorTransfers(QObject):
    def __init__(self, document: Document, learner: Learner, transfers: Transfers, parent: QWidget) -> None:
        super().__init__(parent)
        self._document, self._jobs, self._parent = document, document.jobs, parent
        self._learner = learner
        self._report, self._fail = transfers.report, transfers.fail

    def load_model(self) -> None:
        start = str(self._document.root.parent)
        if file := QFileDialog.getOpenFileName(self._parent, "Load a tumor model", start, _MODELS)[0]:
            self._jobs.start(
                Lane.IMPORT,
                lambda _: StoredModel(TumorModel.load(Path(file)).to_bytes(), lesson=""),
                self._keep,
                self._fail,
                title="Loading the tumor model",
            )

    def unload_model(self) -> None:
        stored = self._document.snapshot.tumor_model
        if stored and stored.is_imported:
            self._keep(None)

    def save_model(self) -> None:
        root = self._document.root
        suggestion = root.parent / f"{root.name} tumor.npz"
        if path := choose_new_file(self._parent, "Save the tumor model", suggestion, _MODELS):
            current = partial(
                current_tumor_model, root, self._document.sources, weights=self._learner.weights
            )

            def work(task: Task) -> str:
                if not (learnt := current(progress=task.progress, skip=task.skip)):
                    raise TagSegError("There is no tumor model yet. Accept a mask that holds a tumor.")
                learnt[0].save(path)
                return f"Saved the tumor model as {path}."

            self._jobs.start(Lane.EXPORT, work, self._report, self._fail, title="Saving")

    def _keep(self, stored: StoredModel | None) -> None:
        if self._document.change(partial(self._document.project.keep_tumor_model, stored)) and stored:
            self._report("This tumor model stays as it is, until you choose Model > Tumor model > Learn.")
