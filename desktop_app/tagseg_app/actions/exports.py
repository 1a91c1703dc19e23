"""The File menu's ways out."""

from tagseg_app.actions.command import Command
from tagseg_app.jobs import Lane
from tagseg_app.workspace import Workspace


def can_export(work: Workspace, what: object) -> bool:
    return bool(what) and not work.document.jobs.task(Lane.EXPORT)


def _can_export_masks(work: Workspace) -> bool:
    outlined = (each.source == "tumor" for each in work.document.snapshot.images.values())
    return can_export(work, work.learner.bank or work.tumors.model or any(outlined))


# fmt: off
GROUP = [
    Command("export_masks", "Export masks (PNG, NIfTI)…",
            lambda w: w.work.transfers.export_masks(), ("Ctrl+E",),
            enabled=_can_export_masks),
    Command("export_seg", "Export masks as DICOM-SEG…",
            lambda w: w.work.transfers.export_masks("dicom-seg"),
            enabled=_can_export_masks),
    Command("export_bank", "Export filter bank…", lambda w: w.work.transfers.export_bank(),
            enabled=lambda work: can_export(work, work.learner.bank)),
]
# fmt: on
