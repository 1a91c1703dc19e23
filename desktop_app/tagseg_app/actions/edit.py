"""The Edit menu."""

from tagseg_app.actions.command import Command, Menus

# fmt: off
MENUS: Menus = {
    "&Edit": [
        [
            Command("undo", "Undo", lambda w: w.work.document.undo(), ("Ctrl+Z",),
                    enabled=lambda work: work.document.project.done, repeats=True),
            Command("redo", "Redo", lambda w: w.work.document.redo(), ("Ctrl+Shift+Z", "Ctrl+Y"),
                    enabled=lambda work: work.document.project.undone, repeats=True),
        ],
        [
            Command("select_all", "Select all images", lambda w: w.work.grid.selectAll(), ("Ctrl+A",)),
            Command("add_class", "Add a class", lambda w: w.work.classes.name_field.setFocus(), ("Ctrl+N",)),
        ],
    ],
}
# fmt: on
