"""The File menu."""

from tagseg_app.actions import exports, imports, recovery
from tagseg_app.actions.command import Command, Menus

# fmt: off
MENUS: Menus = {
    "&File": [
        [
            Command("open_folder", "Open folder…", lambda w: w.choose_folder(), ("Ctrl+O",),
                    short="Open a folder of images", enabled=None),
            Command("open_project", "Open project…", lambda w: w.choose_project(), ("Ctrl+Shift+O",),
                    short="Open a project", enabled=None),
            Command("save_as", "Save project as…", lambda w: w.save_as(), ("Ctrl+Shift+S",)),
            *recovery.GROUP,
        ],
        imports.GROUP,
        exports.GROUP,
        [
            Command("load_tumor_model", "Load tumor model…", lambda w: w.work.tumor_transfers.load_model()),
            Command("save_tumor_model", "Save tumor model…", lambda w: w.work.tumor_transfers.save_model(),
                    enabled=lambda work: exports.can_export(work, work.tumors.model)),
        ],
        [Command("quit", "Quit", lambda w: w.close(), ("Ctrl+Q",), enabled=None)],
    ],
}
# fmt: on
