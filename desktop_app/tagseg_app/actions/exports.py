"""The File menu's ways out."""

from tagseg_app.actions.command import Command
from tagseg_app.exchange.exports import ExportDialog, export_bank
from tagseg_app.jobs import Lane
from tagseg_app.workspace import Workspace


def can_export(work: Workspace, what: object) -> bool:
    return bool(what) and not work.document.jobs.task(Lane.EXPORT)


def _can_export_masks(work: Workspace) -> bool:
    return can_export(work, work.document.snapshot.images or work.learner.bank or work.tumors.model)


# fmt: off
GROUP = [
    Command("export_masks", "Export…", lambda w: ExportDialog(w.work).open(), ("Ctrl+E",),
            enabled=_can_export_masks, tip="Masks, outlines, tags or measurements."),
    Command("export_bank", "Export filter bank…", lambda w: export_bank(w.work),
            enabled=lambda work: can_export(work, work.learner.bank)),
]
# fmt: on
