"""Restoring, in the Tools menu."""

from tagseg_app.actions.command import Command, Menus
from tagseg_app.restoring.dialog import open_restoring

# fmt: off
MENUS: Menus = {
    "&Tools > Restore": [[
        Command("restore.denoise", "Denoise…", lambda w: open_restoring(w.work, "denoise"),
                enabled=lambda work: work.document.current,
                tip="Preview this image with less noise, and save a copy."),
        Command("restore.fill", "Fill in missing pixels…", lambda w: open_restoring(w.work, "fill"),
                enabled=lambda work: work.document.current,
                tip="Replace what is transparent, NaN or marked in a mask, and save a copy."),
        Command("restore.recover", "Recover from measurements…", lambda w: open_restoring(w.work, "recover"),
                enabled=lambda work: work.document.current,
                tip="See how well this image survives compressed sensing."),
    ]],
}
# fmt: on
