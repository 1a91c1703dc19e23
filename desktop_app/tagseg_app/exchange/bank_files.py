"""A filter bank in from a file, and out as a file or a contact sheet."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QFileDialog

from tagseg.segmentation.volumes import spread
from tagseg.workflows.projects import current_bank
from tagseg_app.dialogs import choose_new_file
from tagseg_app.folder.document import Document
from tagseg_app.jobs import Lane, Task
from tagseg_app.learning.learner import Learner

if TYPE_CHECKING:
    from tagseg_app.workspace import Workspace

_MOST_SEARCHED = 2000
"""For an imported bank's images, which are most likely not here at all."""


def search_order(document: Document, learner: Learner) -> Callable[[], list[Path]]:
    """Lists, on any thread, where the filters' images may be: labelled ones first."""
    root, names, labelled = document.root, document.names, document.snapshot.images
    if learner.is_from_file:
        names = spread(names, _MOST_SEARCHED)
    return lambda: [root / name for name in sorted(names, key=lambda name: name not in labelled)]


def import_bank(work: "Workspace") -> None:
    start, kinds = str(work.document.root.parent), "Filter banks (*.npz);;All files (*)"
    if file := QFileDialog.getOpenFileName(work, "Import a filter bank", start, kinds)[0]:
        work.transfers.load_bank(Path(file))


def export_bank(work: "Workspace") -> None:
    root = work.document.root
    suggestion = root.parent / f"{root.name}.npz"
    if path := choose_new_file(work, "Export the filter bank", suggestion, "Filter banks (*.npz)"):
        snapshot, weights = work.document.snapshot, work.learner.weights

        def save(task: Task) -> str:
            bank, _ = current_bank(root, snapshot, weights=weights, progress=task.progress, skip=task.skip)
            bank.save(path)
            return f"Saved the filter bank as {path}."

        work.document.jobs.start(
            Lane.EXPORT, save, work.transfers.report, work.transfers.fail, title="Exporting"
        )


def export_sheet(work: "Workspace") -> None:
    document, bank, weights = work.document, work.learner.bank, work.learner.weights
    paths, classes = search_order(document, work.learner), document.snapshot.classes
    suggestion = document.root.parent / f"{document.root.name}-filters.png"
    if not (bank and (path := choose_new_file(work, "Export a contact sheet", suggestion, "PNG (*.png)"))):
        return

    def draw(task: Task) -> str:
        from tagseg.workflows.contact_sheets import bank_sheet, save_illustration
        from tagseg.workflows.inspection import locate

        where = locate(bank, paths(), weights=weights, progress=task.progress)
        save_illustration(bank_sheet(bank, where, classes, task.progress), path)
        return f"Saved the contact sheet as {path}."

    document.jobs.start(Lane.EXPORT, draw, work.transfers.report, work.transfers.fail, title="Exporting")
