"""The File menu."""

from tagseg_app.actions.command import Command, Menus
from tagseg_app.jobs import Lane
from tagseg_app.workspace import Workspace


def _can_export(work: Workspace, what: object) -> bool:
    return bool(what) and not work.document.jobs.task(Lane.EXPORT)


def _can_export_masks(work: Workspace) -> bool:
    outlined = (each.source == "tumor" for each in work.document.snapshot.images.values())
    return _can_export(work, work.learner.bank or work.tumors.model or any(outlined))


# fmt: off
MENUS: Menus = {
    "&File": [
        [
            Command("open_folder", "Open folder…", lambda w: w.choose_folder(), ("Ctrl+O",),
                    short="Open a folder of images", enabled=None),
            Command("open_project", "Open project…", lambda w: w.choose_project(), ("Ctrl+Shift+O",),
                    short="Open a project", enabled=None),
            Command("save_as", "Save project as…", lambda w: w.save_as(), ("Ctrl+Shift+S",)),
        ],
        [
            Command("tag_by_folder", "Tag from subfolder names", lambda w: w.work.transfers.tag_by_folder()),
            Command("import_tags", "Load tags from CSV…", lambda w: w.work.transfers.import_tags()),
            Command("import_masks", "Import masks…", lambda w: w.work.tumor_transfers.import_masks()),
        ],
        [
            Command("export_masks", "Export masks (PNG, NIfTI)…",
                    lambda w: w.work.transfers.export_masks(), ("Ctrl+E",),
                    enabled=_can_export_masks),
            Command("export_seg", "Export masks as DICOM-SEG…",
                    lambda w: w.work.transfers.export_masks("dicom-seg"),
                    enabled=_can_export_masks),
            Command("export_bank", "Export filter bank…", lambda w: w.work.transfers.export_bank(),
                    enabled=lambda work: _can_export(work, work.learner.bank)),
        ],
        [
            Command("load_tumor_model", "Load tumor model…", lambda w: w.work.tumor_transfers.load_model()),
            Command("save_tumor_model", "Save tumor model…", lambda w: w.work.tumor_transfers.save_model(),
                    enabled=lambda work: _can_export(work, work.tumors.model)),
        ],
        [Command("quit", "Quit", lambda w: w.close(), ("Ctrl+Q",), enabled=None)],
    ],
}
# fmt: on
