"""The View menu."""

from tagseg_app.actions.command import Command, Menus
from tagseg_app.review import View


def _view(view: View, title: str, key: str) -> Command:
    return Command(
        f"view.{view}",
        title,
        lambda w: w.work.review.show_view(view),
        (key,),
        short=view.capitalize(),
        enabled=lambda work: not work.review.outliner.in_charge,
        checked=lambda work: view == ("mask" if work.review.outliner.in_charge else work.review.view),
    )


# fmt: off
MENUS: Menus = {
    "&View": [
        [
            _view("mask", "Mask, snapped to edges", "M"),
            _view("patches", "Best filter for each patch", "G"),
            _view("confidence", "Confidence: bright is unsure", "C"),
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
