"""The Window and Help menus."""

from tagseg_app.actions.command import Command, Menus
from tagseg_app.faults import open_log_folder
from tagseg_app.theme import choose_theme, chosen_theme


def _panel(side: str, title: str, key: str, icon: str, tip: str) -> Command:
    return Command(
        f"panel.{side}",
        title,
        lambda w: w.work.columns.toggle(side),
        (key,),
        icon,
        checked=lambda work: work.columns.is_open(side),
        tip=tip,
    )


def _theme(name: str, title: str) -> Command:
    return Command(
        f"theme.{name}",
        title,
        lambda w: choose_theme(name),
        enabled=None,
        preferred=lambda: chosen_theme() == name,
    )


# fmt: off
MENUS: Menus = {
    "&Window": [
        [
            _panel("browser", "Thumbnails", "F9", "view-grid-outline", "Show or hide the list of images."),
            _panel("inspector", "Inspector", "F8", "dock-right",
                   "Show or hide the filters, discovery, quality and measurements."),
        ],
        [Command("reset_layout", "Reset the layout", lambda w: w.work.columns.reset())],
    ],
    "&Window > Theme": [
        [_theme("system", "As the system"), _theme("light", "Light"), _theme("dark", "Dark")],
    ],
    "&Help": [[
        Command("keys", "Keys…", lambda w: w.show_keys(), ("F1", "?"), enabled=None,
                tip="List every key, and change any."),
        Command("log", "Open the log folder", lambda w: open_log_folder(), enabled=None,
                tip="Details of unexpected errors, to send with a report."),
    ]],
}
# fmt: on
