"""Every command, as one row of a table: its menu, its keys, what it does and when."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, get_args

from tagseg.project import Source
from tagseg.segmentation.settings import Detail
from tagseg.tumor import TumorMethod
from tagseg_app.jobs import Lane
from tagseg_app.review import View
from tagseg_app.tools import TOOLS, Tool
from tagseg_app.workspace import Workspace

if TYPE_CHECKING:
    from tagseg_app.window import Window

Test = Callable[[Workspace], object]


@dataclass(frozen=True)
class Command:
    id: str
    title: str
    run: Callable[["Window"], object]
    keys: tuple[str, ...] = ()
    icon: str = ""
    short: str = ""
    """On a button, if not the title."""
    enabled: Test | None = lambda work: True
    """None needs no open project."""
    checked: Test | None = None
    repeats: bool = False
    """While its key is held. Enter must not: it would accept masks unseen."""


def _tool(tool: Tool) -> Command:
    return Command(
        f"tool.{tool.id}",
        tool.title,
        lambda w: w.work.take(tool),
        tool.keys,
        tool.icon,
        checked=lambda work: work.toolbox.tool is tool,
    )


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


def _setting(field: str, value: str, title: str) -> Command:
    return Command(
        f"{field}.{value}",
        title,
        lambda w: w.work.configure(**{field: value}),
        checked=lambda work: getattr(work.document.snapshot.settings, field) == value,
    )


def _number(number: int) -> Command:
    return Command(
        f"class.{number}",
        f"Class {number}" if number else "Background",
        lambda w: w.work.toolbox.choose_number(number),
        (str(number),),
        enabled=lambda work: number < len(work.document.classes),
    )


def _source(source: Source, title: str, short: str) -> Command:
    return Command(
        f"source.{source}",
        title,
        lambda w: w.work.choose_source(source),
        short=short,
        enabled=lambda work: work.document.current,
        checked=lambda work: work.document.sources.of(work.document.current or "") == source,
    )


def _tumor_method(method: TumorMethod, title: str) -> Command:
    return Command(
        f"tumor_method.{method}",
        title,
        lambda w: w.work.document.change(lambda: w.work.document.project.choose_tumor_method(method)),
        enabled=lambda work: not work.tumors.is_from_file,
        checked=lambda work: work.document.snapshot.tumor_method == method,
    )


def _can_export(work: Workspace, what: object) -> bool:
    return bool(what) and not work.document.jobs.task(Lane.EXPORT)


def _can_export_masks(work: Workspace) -> bool:
    outlined = (each.source == "tumor" for each in work.document.snapshot.images.values())
    return _can_export(work, work.learner.bank or work.tumors.model or any(outlined))


def _is_volume(work: Workspace) -> bool:
    return work.review.is_volume


# A menu is a list of groups, with a line between them. "A > B" is a submenu.
# fmt: off
MENUS: dict[str, list[list[Command]]] = {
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
        [_tool(tool) for tool in TOOLS],
        [
            Command("delete_box", "Delete box", lambda w: w.work.review.delete_box(), ("Del", "Backspace"),
                    enabled=lambda work: work.review.outliner.boxes),
            Command("interpolate", "Interpolate between corrected slices",
                    lambda w: w.work.review.interpolate(), ("I",), short="Interpolate",
                    enabled=lambda work: _is_volume(work) and work.review.strokes is not None
                    and work.review.is_whole and work.review.outliner.is_current),
        ],
        [
            Command("grow", "Larger brush", lambda w: w.work.toolbox.grow(), ("]",), repeats=True),
            Command("shrink", "Smaller brush", lambda w: w.work.toolbox.shrink(), ("[",), repeats=True),
        ],
    ],
    "&Edit > Tag or paint with": [[_number(number % 10) for number in range(1, 11)]],
    "&Review": [
        [
            Command("previous", "Previous image", lambda w: w.work.document.step(-1), ("A", "Left"),
                    "chevron-left", repeats=True),
            Command("next", "Next image", lambda w: w.work.document.step(1), ("D", "Right"),
                    "chevron-right", repeats=True),
            Command("least_certain", "Least certain next", lambda w: w.work.go_to_least_certain(), ("N",),
                    "help-circle-outline", enabled=lambda work: work.learner.bank),
        ],
        [
            Command("slice_up", "Next slice", lambda w: w.work.stage.pane.step(1), ("PgUp",),
                    enabled=_is_volume, repeats=True),
            Command("slice_down", "Previous slice", lambda w: w.work.stage.pane.step(-1), ("PgDown",),
                    enabled=_is_volume, repeats=True),
        ],
        [
            Command("accept", "Accept and go on", lambda w: w.work.review.accept(), ("Return", "Enter"),
                    short="Accept", enabled=lambda work: work.review.can_accept),
            Command("withdraw", "Withdraw acceptance", lambda w: w.work.withdraw(),
                    ("Shift+Return", "Shift+Enter")),
        ],
    ],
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
    "&Model > Masks come from": [[
        _source("bank", "The filter bank, for the selected images", "Filter bank"),
        _source("tumor", "The tumor model, for the selected images", "Tumor model"),
    ]],
    "&Model > Features": [[
        _setting("features", "deep", "deep: most accurate, needs a download"),
        _setting("features", "dct", "dct: colour and texture, built in"),
    ]],
    "&Model > Method": [[
        _setting("method", "default", "Default"),
        _setting("method", "paper", "As published"),
    ]],
    "&Model > Detail": [[_setting("detail", each, each.title()) for each in get_args(Detail)]],
    "&Model > Weights": [[
        Command("weights.download", "Download them once", lambda w: w.work.learner.use_weights(None),
                checked=lambda work: not work.learner.weights),
        Command("weights.folder", "From a folder…", lambda w: w.work.choose_weights(),
                checked=lambda work: work.learner.weights),
    ]],
    "&Model > Tumor model": [
        [
            Command("tumor.learn", "Learn from accepted masks",
                    lambda w: w.work.tumor_transfers.unload_model(),
                    checked=lambda work: not work.tumors.is_from_file),
            Command("tumor.file", "From a file…", lambda w: w.work.tumor_transfers.load_model(),
                    checked=lambda work: work.tumors.is_from_file),
        ],
        [
            _tumor_method("default", "Default"),
            _tumor_method("ksca", "ksca: fused kernels and a linear SVM"),
            _tumor_method("spectral", "spectral: kernel codes, then spectral clustering"),
            _tumor_method("kscsa", "kscsa: tumor and normal dictionaries, in a box"),
        ],
    ],
}
# fmt: on


def commands() -> Iterator[Command]:
    return (command for groups in MENUS.values() for group in groups for command in group)
