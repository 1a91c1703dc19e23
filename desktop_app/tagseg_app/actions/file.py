"""The File menu."""

from tagseg_app.actions.command import Command, Menus, can_export
from tagseg_app.exchange.bank_files import export_bank
from tagseg_app.exchange.exports import ExportDialog
from tagseg_app.exchange.importing import ANNOTATIONS, TABLES, Import, import_file, import_folder
from tagseg_app.workspace import Workspace


def _can_export_masks(work: Workspace) -> bool:
    return can_export(work, work.document.snapshot.images or work.learner.bank or work.tumors.model)


# fmt: off
MENUS: Menus = {
    "&File": [
        [
            Command("open_folder", "Open folder…", lambda w: w.choose_folder(), ("Ctrl+O",),
                    short="Open a folder of images", enabled=None),
            Command("open_project", "Open project…", lambda w: w.choose_project(), ("Ctrl+Shift+O",),
                    short="Open a project", enabled=None),
            Command("save_as", "Save project as…", lambda w: w.save_as(), ("Ctrl+Shift+S",)),
            Command("restore_backup", "Restore from a backup…",
                    lambda w: w.restore_backup(w.work.document.project.path),
                    enabled=lambda work: not work.document.project.read_only,
                    tip="Go back to an earlier state of this project. The present one becomes a backup."),
        ],
        [
            Command("tag_by_folder", "Tag from subfolder names…", lambda w: Import(w.work, None).start()),
            Command("import_tags", "Load tags from CSV…",
                    lambda w: import_file(w.work, "Load tags", TABLES)),
            Command("import_annotations", "Import COCO, labelme, CVAT or QuPath file…",
                    lambda w: import_file(w.work, "Import annotations", ANNOTATIONS)),
            Command("import_masks", "Import a folder of masks or annotations…",
                    lambda w: import_folder(w.work)),
        ],
        [
            Command("export_masks", "Export…", lambda w: ExportDialog(w.work).open(), ("Ctrl+E",),
                    enabled=_can_export_masks, tip="Masks, outlines, tags or measurements."),
            Command("export_bank", "Export filter bank…", lambda w: export_bank(w.work),
                    enabled=lambda work: can_export(work, work.learner.bank)),
        ],
        [
            Command("load_tumor_model", "Load tumor model…", lambda w: w.work.tumor_transfers.load_model()),
            Command("save_tumor_model", "Save tumor model…", lambda w: w.work.tumor_transfers.save_model(),
                    enabled=lambda work: can_export(work, work.tumors.model)),
        ],
        [Command("quit", "Quit", lambda w: w.close(), ("Ctrl+Q",), enabled=None)],
    ],
}
# fmt: on
