"""The View menu."""

from tagseg_app.actions.command import Command, Menus
from tagseg_app.current.review import View
from tagseg_app.workspace import Workspace


def _view(view: View, title: str, short: str, key: str, tip: str) -> Command:
    return Command(
        f"view.{view}",
        title,
        lambda w: w.work.stage.show_heat() if view == "heat" else w.work.review.show_view(view),
        (key,),
        short=short,
        enabled=lambda work: _can_show(work, view),
        checked=lambda work: view == (work.review.view if _can_show(work, work.review.view) else "mask"),
        tip=tip,
    )


def _can_show(work: Workspace, view: View) -> bool:
    """The tumor model gives a mask, and no scores."""
    return view in ("mask", "outline") or not work.review.outliner.in_charge


# fmt: off
MENUS: Menus = {
    "&View": [
        [
            _view("mask", "Filled mask", "Fill", "M", "Each region tinted, inside a line of its colour."),
            _view("outline", "Outlines", "Outline", "O", "The lines alone, to judge the edges."),
            _view("patches", "Best class for each patch", "Patches", "G",
                  "What the filters say before it is snapped to edges."),
            _view("heat", "Heat map of one class", "Heat", "H",
                  "How likely the class in hand is. Again for the next class."),
            _view("confidence", "Uncertainty", "Unsure", "C", "Bright where the mask may be wrong."),
        ],
        [
            Command("display", "Opacity, brightness and channel…", lambda w: w.work.stage.open_display(),
                    ("V",), "tune-variant", tip="They change the screen only."),
            Command("reset_look", "Reset brightness, contrast and channel",
                    lambda w: w.work.review.look.reset(), ("Shift+V",)),
        ],
        [
            Command("zoom_in", "Zoom in", lambda w: w.work.stage.pane.zoom(1.5), ("Ctrl++", "Ctrl+=")),
            Command("zoom_out", "Zoom out", lambda w: w.work.stage.pane.zoom(1 / 1.5), ("Ctrl+-",)),
            Command("fit", "Fit to window", lambda w: w.work.stage.fit(), ("Ctrl+0",)),
            Command("auto_window", "Reset window and level", lambda w: w.work.review.viewpoint.auto_window(),
                    short="Reset", enabled=lambda work: work.review.subject and work.review.subject.scan),
        ],
    ],
}
# fmt: on
