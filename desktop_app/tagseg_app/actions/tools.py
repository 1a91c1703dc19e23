"""The Tools menu."""

from tagseg_app.actions.command import Command, Menus, is_volume
from tagseg_app.tools import TOOLS, Tool
from tagseg_app.tools.tidy import fill_holes, remove_specks


def _tool(tool: Tool) -> Command:
    return Command(
        f"tool.{tool.id}",
        tool.title,
        lambda w: w.work.take(tool),
        tool.keys,
        tool.icon,
        checked=lambda work: work.toolbox.tool is tool,
        tip=tool.tip,
    )


def _number(number: int) -> Command:
    return Command(
        f"class.{number}",
        f"Class {number}" if number else "Background",
        lambda w: w.work.toolbox.choose_number(number),
        (str(number),),
        enabled=lambda work: number < len(work.document.classes),
    )


# fmt: off
MENUS: Menus = {
    "&Tools": [
        [_tool(tool) for tool in TOOLS],
        [
            Command("remove_specks", "Remove specks",
                    lambda w: remove_specks(w.work.review, w.work.toolbox, w.work.stage.pane.plane), ("K",),
                    enabled=lambda work: work.review.mask is not None,
                    tip="Islands smaller than the brush join the class around them."),
            Command("fill_holes", "Fill holes",
                    lambda w: fill_holes(w.work.review, w.work.toolbox, w.work.stage.pane.plane),
                    ("Shift+F",), enabled=lambda work: work.review.mask is not None,
                    tip="Background that one class encloses joins that class."),
        ],
        [
            Command("delete_box", "Delete box", lambda w: w.work.review.delete_box(), ("Del", "Backspace"),
                    enabled=lambda work: work.review.outliner.boxes),
            Command("interpolate", "Interpolate between corrected slices",
                    lambda w: w.work.review.interpolate(w.work.toolbox.locked), ("I",), short="Interpolate",
                    enabled=lambda work: is_volume(work) and work.review.strokes is not None
                    and work.review.is_whole and work.review.outliner.is_current),
        ],
        [
            Command("grow", "Larger brush", lambda w: w.work.toolbox.grow(), ("]",), repeats=True),
            Command("shrink", "Smaller brush", lambda w: w.work.toolbox.shrink(), ("[",), repeats=True),
        ],
    ],
    "&Tools > Tag or paint with": [[_number(number % 10) for number in range(1, 11)]],
}
# fmt: on
