"""Masks in, and tumor models in and out."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QFileDialog, QWidget

from tagseg.errors import TagSegError
from tagseg.formats import CLASS_TABLE, read_class_names
from tagseg.project import StoredModel
from tagseg.tumor import PARTS, TumorModel
from tagseg.workflows.project_masks import Imported, import_masks
from tagseg.workflows.project_tumors import current_tumor_model
from tagseg_app.dialogs import Buttons, ask, choose_new_file
from tagseg_app.document import Document
from tagseg_app.jobs import Lane, Task
from tagseg_app.learner import Learner
from tagseg_app.transfers import Transfers, count, some

_MODELS = "Tumor models (*.npz)"


class TumorTransfers(QObject):
    def __init__(self, document: Document, learner: Learner, transfers: Transfers, parent: QWidget) -> None:
        super().__init__(parent)
        self._document, self._jobs, self._parent = document, document.jobs, parent
        self._learner = learner
        self._report, self._fail = transfers.report, transfers.fail

    def import_masks(self) -> None:
        root = self._document.root
        if not (chosen := QFileDialog.getExistingDirectory(self._parent, "Import masks", str(root.parent))):
            return
        folder, problems = Path(chosen), list[str]()
        try:
            names = self._value_names(folder)
        except TagSegError as error:
            self._fail(error)
            return

        def done(found: Imported) -> None:
            if self._document.edit(found.edit):
                left = f" {count(len(problems), 'file')} left out. {problems[0]}" if problems else ""
                self._report(
                    f"Imported {count(found.count, 'mask')}. {found.reading}{left}", alarm=bool(left)
                )

        if names:
            work = partial(import_masks, root, self._document.sources, folder, names)
            self._jobs.start(
                Lane.IMPORT,
                lambda task: work(progress=task.progress, skip=lambda _, error: problems.append(str(error))),
                done,
                self._fail,
                title="Importing masks",
            )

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
        if stored and not stored.lesson:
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

    def _value_names(self, folder: Path) -> Mapping[int, str]:
        """Data sets number their classes differently, so a guess is put to the user."""
        if (folder / CLASS_TABLE).is_file():
            return read_class_names(folder / CLASS_TABLE)
        classes = self._document.classes if self._document.snapshot.classes else PARTS
        guess = {number: each.name for number, each in enumerate(classes)}
        listed = some([f"{number} is {name}" for number, name in guess.items() if number])
        question = (
            f"In these masks, is it true that {listed}?\n\nIf not, open a file that names their values."
        )
        answer = ask(self._parent, question, Buttons.Yes | Buttons.Open)
        if answer != Buttons.Open:
            return guess if answer == Buttons.Yes else {}
        file = QFileDialog.getOpenFileName(
            self._parent, "Class names, one a line from 0", str(folder.parent)
        )[0]
        return read_class_names(Path(file)) if file else {}
