"""Labels in: read in the background, put to the user as a plan, and applied as one undo step."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QMessageBox

from tagseg.errors import TagSegError
from tagseg.tumor import PARTS
from tagseg.workflows.import_plan import ImportPlan
from tagseg.workflows.importing import Importer, Undrawn, UnnamedValues
from tagseg_app.dialogs import Buttons, ask
from tagseg_app.jobs import Lane, Task
from tagseg_app.wording import count, some
from tagseg_app.workspace import Workspace

TABLES = "Tables (*.csv *.tsv *.txt);;All files (*)"
ANNOTATIONS = "COCO, labelme, CVAT and QuPath files (*.json *.geojson *.xml);;All files (*)"


def import_file(work: Workspace, title: str, kinds: str) -> None:
    if file := QFileDialog.getOpenFileName(work, title, str(work.document.root), kinds)[0]:
        Import(work, Path(file)).start()


def import_folder(work: Workspace) -> None:
    start = str(work.document.root.parent)
    if folder := QFileDialog.getExistingDirectory(work, "Import masks or annotations", start):
        Import(work, Path(folder)).start()


@dataclass(frozen=True)
class Import:
    work: Workspace
    source: Path | None
    """None for the names of subfolders."""
    classes: Path | Mapping[int, str] | None = None
    undrawn: Undrawn = "auto"

    def start(self) -> None:
        document, problems = self.work.document, list[str]()
        importer = partial(Importer, document.root, document.snapshot)

        def read(task: Task) -> ImportPlan:
            reader = importer(task.progress, lambda _, error: problems.append(str(error)))
            if self.source is None:
                return reader.subfolders()
            return reader.plan(self.source, classes=self.classes, undrawn=self.undrawn)

        def failed(error: TagSegError) -> None:
            if isinstance(error, UnnamedValues):
                self._name_values()
            else:
                self.work.transfers.report(" ".join([str(error), *problems[:1]]), alarm=True)

        def done(plan: ImportPlan) -> None:
            try:
                self._confirm(plan, problems)
            except TagSegError as error:
                self.work.transfers.fail(error)

        document.jobs.start(Lane.IMPORT, read, done, failed, title="Reading labels")

    def _confirm(self, plan: ImportPlan, problems: list[str]) -> None:
        document = self.work.document
        left_out = [f"{count(len(problems), 'file')} left out. {problems[0]}"] if problems else []
        conflicts = plan.conflicts(document.snapshot)
        box = _plan_box(self.work, [plan.describe(document.snapshot), *left_out], conflicts=bool(conflicts))
        box.setDetailedText("\n".join([*problems, *(f"{each} matches no image." for each in plan.unmatched)]))
        if plan.whole is not None:
            other = box.addButton(Buttons.Retry)
            other.setText("Leave the rest unlabelled" if plan.whole else "Make the rest background")
            other.setToolTip("Plan again, with the other reading of the pixels outside every shape")
        answer = box.exec()
        box.deleteLater()
        if answer == Buttons.Retry:
            replace(self, undrawn="unlabelled" if plan.whole else "background").start()
        elif answer in (Buttons.Yes, Buttons.YesToAll):
            overwrite = answer == Buttons.YesToAll
            if document.edit(partial(plan.edit, overwrite=overwrite)):
                said = _outcome(plan, kept=0 if overwrite else len(conflicts)) + left_out
                self.work.transfers.report(" ".join(said), alarm=bool(problems or plan.unmatched))

    def _name_values(self) -> None:
        """Data sets number their classes differently, so a guess is put to the user."""
        document = self.work.document
        classes = document.classes if document.snapshot.classes else PARTS
        guess = {number: each.name for number, each in enumerate(classes)}
        listed = ", ".join(f"{number} is {name}" for number, name in guess.items() if number)
        question = (
            f"In these masks, is it true that {listed}?\n\nIf not, open a file that names their values."
        )
        answer = ask(self.work, question, Buttons.Yes | Buttons.Open)
        if answer == Buttons.Yes:
            replace(self, classes=guess).start()
        elif answer == Buttons.Open:
            title = "Class names, one a line from 0"
            if file := QFileDialog.getOpenFileName(self.work, title, str(self.source))[0]:
                replace(self, classes=Path(file)).start()


def _plan_box(parent: Workspace, paragraphs: list[str], *, conflicts: bool) -> QMessageBox:
    """Enter imports, and never replaces anything."""
    box = QMessageBox(QMessageBox.Icon.NoIcon, "Import", "\n\n".join(paragraphs), Buttons.Cancel, parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    safe = box.addButton(Buttons.Yes)
    safe.setText("Keep mine, import the rest" if conflicts else "Import")
    safe.setToolTip("One undo takes it all back")
    box.setDefaultButton(safe)
    if conflicts:
        replacing = box.addButton(Buttons.YesToAll)
        replacing.setText("Replace")
        replacing.setToolTip("Import everything, in place of the pixel labels that these images have")
    return box


def _outcome(plan: ImportPlan, *, kept: int) -> list[str]:
    labelled = len(plan.masks) + len(plan.strokes)
    sentences = {
        f"Tagged {count(len(plan.tags), 'image')}.": plan.tags,
        f"Imported the pixel labels of {count(labelled - kept, 'image')}.": labelled,
        f"Kept yours in {count(kept, 'image')}.": kept,
        f"No image matches {some(list(plan.unmatched))}.": plan.unmatched,
    }
    return [sentence for sentence, applies in sentences.items() if applies]
