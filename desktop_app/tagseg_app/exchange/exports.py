"""Masks out: the export dialog, and its job."""

import os
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QFileDialog,
    QFormLayout,
    QHBoxLayout,
    QLineEdit,
)

from tagseg.errors import TagSegError
from tagseg.formats import EXPORT_FORMATS, WouldReplace
from tagseg.workflows.exporting import Exported, export_snapshot
from tagseg_app import preferences
from tagseg_app.dialogs import Buttons, ask
from tagseg_app.jobs import Lane
from tagseg_app.theme import described, plain_label, push_button
from tagseg_app.wording import count, some
from tagseg_app.workspace import Workspace


class ExportDialog(QDialog):
    def __init__(self, work: Workspace) -> None:
        super().__init__(work)
        self.setWindowTitle("Export")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setMinimumWidth(520)
        self._work, self._suggestion = work, ""
        self.format = described(QComboBox(), "Format", "How the results are stored")
        for key, format in EXPORT_FORMATS.items():
            self.format.addItem(format.title + (", lossy" if format.loss else ""), key)
        self.format.setMaxVisibleItems(len(EXPORT_FORMATS))
        self.format.setCurrentIndex(max(0, self.format.findData(preferences.get("export_format", ""))))
        self.note = plain_label(wrap=True)
        self.note.setMinimumHeight(2 * self.note.fontMetrics().lineSpacing())
        self.scope = described(QComboBox(), "Include", "export.csv records which masks are which")
        self.scope.addItem("Accepted and predicted", False)
        self.scope.addItem("Accepted only", True)
        self.folder = described(QLineEdit(), "Folder", "Where the files go. It is made if need be")
        self.browse = push_button("Choose…", "Choose the folder")
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        self.go = push_button("Export", "Write the files")
        buttons.addButton(self.go, QDialogButtonBox.ButtonRole.AcceptRole)

        place, form = QHBoxLayout(), QFormLayout(self)
        place.addWidget(self.folder)
        place.addWidget(self.browse)
        form.addRow("Format", self.format)
        form.addRow("", self.note)
        form.addRow("Include", self.scope)
        form.addRow("Folder", place)
        form.addRow(buttons)
        self.go.setDefault(True)  # only now that it is in the dialog, or Enter would cancel

        self.format.currentIndexChanged.connect(self._follow_format)
        self.folder.textChanged.connect(self._follow_folder)
        self.browse.clicked.connect(self._choose_folder)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self.accepted.connect(self._start)
        self._follow_format()

    def _follow_format(self) -> None:
        key, root = self.format.currentData(), self._work.document.root
        self.note.setText(EXPORT_FORMATS[key].warning or "Every pixel's class is kept.")
        is_untouched = self.folder.text() == self._suggestion
        self._suggestion = str(root.parent / f"{root.name}-{key}")
        if is_untouched:
            self.folder.setText(self._suggestion)

    def _follow_folder(self, text: str) -> None:
        self.go.setEnabled(bool(text.strip()))

    def _choose_folder(self) -> None:
        if folder := QFileDialog.getExistingDirectory(self, "Export to", str(self._chosen_folder().parent)):
            self.folder.setText(folder)

    def _chosen_folder(self) -> Path:
        return self._work.document.root.parent / os.path.expanduser(self.folder.text().strip())  # noqa: PTH111

    def _start(self) -> None:
        format = self.format.currentData()
        preferences.put("export_format", format)
        _export(self._work, self._chosen_folder(), format, accepted_only=self.scope.currentData())


def _export(
    work: Workspace, folder: Path, format: str, *, accepted_only: bool, overwrite: bool = False
) -> None:
    document, reasons = work.document, list[str]()
    export = partial(
        export_snapshot,
        document.root,
        document.snapshot,
        document.names,
        folder,
        format=format,
        accepted_only=accepted_only,
        weights=work.learner.weights,
        overwrite=overwrite,
        skip=lambda path, error: reasons.append(str(error)),
    )

    def done(exported: Exported) -> None:
        message = f"Exported {exported.summary} to {folder}."
        left = exported.left_out
        for is_readable, fate in ((False, "could not be read"), (True, "got no mask")):
            if names := [name for name in left if document.is_readable(name) == is_readable]:
                message += f" {count(len(names), 'image')} {fate}: {some(names)}."
        work.transfers.report(" ".join([message, *reasons[:1]]), alarm=bool(left))

    def failed(error: TagSegError) -> None:
        question = f"{folder} already holds files with the same names. Replace them?"
        if not isinstance(error, WouldReplace):
            work.transfers.fail(error)
        elif ask(work, question, Buttons.Yes) == Buttons.Yes:
            _export(work, folder, format, accepted_only=accepted_only, overwrite=True)

    document.jobs.start(
        Lane.EXPORT, lambda task: export(progress=task.progress), done, failed, title="Exporting"
    )
