"""Tags in, masks and banks out."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QFileDialog, QWidget

from tagseg.errors import TagSegError
from tagseg.images import relative_name
from tagseg.segmentation import Bank
from tagseg.workflows.project_masks import WouldReplace, export_masks
from tagseg.workflows.projects import current_bank
from tagseg_app.dialogs import Buttons, ask, choose_new_file
from tagseg_app.document import Document
from tagseg_app.jobs import Lane, Task
from tagseg_app.learner import Learner
from tagseg_app.panels.banners import Banners

_NAMED = 3


class Transfers(QObject):
    def __init__(self, document: Document, learner: Learner, banners: Banners, parent: QWidget) -> None:
        super().__init__(parent)
        self._document, self._learner, self._banners, self._parent = document, learner, banners, parent
        self._jobs = document.jobs

    def load_bank(self, file: Path) -> None:
        def adopt(bank: Bank) -> None:
            if self._learner.use_bank(bank):
                self.report(
                    f"Masks now come from the {count(bank.filter_count, 'filter')} of {file.name}. To train "
                    "on this project instead, choose Model > Filter bank > Learn from tags and strokes."
                )

        self._jobs.start(Lane.IMPORT, lambda _: Bank.load(file), adopt, self.fail, title="Importing")

    def export_masks(self, format: str = "auto") -> None:
        start = str(self._document.root.parent)
        if folder := QFileDialog.getExistingDirectory(self._parent, "Choose a folder for the masks", start):
            self._export_masks(Path(folder), format, overwrite=False)

    def export_bank(self) -> None:
        root = self._document.root
        suggestion = root.parent / f"{root.name}.npz"
        if path := choose_new_file(
            self._parent, "Export the filter bank", suggestion, "Filter banks (*.npz)"
        ):
            snapshot, weights = self._document.snapshot, self._learner.weights

            def work(task: Task) -> str:
                bank, _ = current_bank(
                    root, snapshot, weights=weights, progress=task.progress, skip=task.skip
                )
                bank.save(path)
                return f"Saved the filter bank as {path}."

            self._jobs.start(Lane.EXPORT, work, self.report, self.fail, title="Exporting")

    def cancel_export(self) -> None:
        self._jobs.cancel(Lane.EXPORT)
        self.report("The export was cancelled, so it is incomplete. Export again to finish it.", alarm=True)

    def _export_masks(self, folder: Path, format: str, *, overwrite: bool) -> None:
        root, snapshot, names = self._document.root, self._document.snapshot, self._document.names
        export = partial(
            export_masks, root, snapshot, names, folder, format=format, weights=self._learner.weights
        )

        outlined, reasons = self._document.sources, list[str]()

        def done(written: list[str]) -> None:
            message = f"Exported {count(len(written), 'mask')} to {folder}."
            left = sorted(set(names) - set(written))
            if unread := [name for name in left if not self._document.is_readable(name)]:
                message += f" {count(len(unread), 'image')} could not be read: {some(unread)}."
            if blank := [name for name in left if self._document.is_readable(name)]:
                message += f" {count(len(blank), 'image')} got no mask: {some(blank)}."
            self.report(" ".join([message, *reasons[:1]]), alarm=bool(left))

        def skip(task: Task, path: Path, error: TagSegError) -> None:
            # It may be sound, and only lack a box, or not suit the format.
            if format != "auto" or outlined.of(relative_name(path, root)) == "tumor":
                reasons.append(str(error))
            else:
                task.skip(path, error)

        def failed(error: TagSegError) -> None:
            question = f"{folder} already holds files with the masks' names. Replace them?"
            if not isinstance(error, WouldReplace):
                self.fail(error)
            elif ask(self._parent, question, Buttons.Yes) == Buttons.Yes:
                self._export_masks(folder, format, overwrite=True)

        self._banners.dismiss("transfer")
        self._jobs.start(
            Lane.EXPORT,
            lambda task: export(overwrite=overwrite, progress=task.progress, skip=partial(skip, task)),
            done,
            failed,
            title="Exporting masks",
        )

    def report(self, message: str, *, alarm: bool = False) -> None:
        self._banners.post("transfer", message, alarm=alarm)

    def fail(self, error: TagSegError) -> None:
        self.report(str(error), alarm=True)


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def some(items: list[str]) -> str:
    return ", ".join(items[:_NAMED]) + (f" and {len(items) - _NAMED:,} more" if len(items) > _NAMED else "")
