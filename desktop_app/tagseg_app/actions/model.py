"""The Model menu."""

from typing import get_args

from tagseg.project import Source
from tagseg.segmentation.settings import Detail
from tagseg.tumor import TumorMethod
from tagseg_app.actions.command import Command, Menus, can_export
from tagseg_app.exchange.bank_files import export_sheet, import_bank


def _setting(field: str, value: str, title: str) -> Command:
    return Command(
        f"{field}.{value}",
        title,
        lambda w: w.work.configure(**{field: value}),
        enabled=lambda work: not work.learner.is_from_file,
        checked=lambda work: getattr(work.learner.settings, field) == value,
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


# fmt: off
MENUS: Menus = {
    "&Model": [[
        Command("show_filters", "Show the filters", lambda w: w.work.inspector.reveal("Filters"),
                tip="See, delete and move the prototypes that the masks are made from."),
        Command("discover", "Discover groups", lambda w: w.work.inspector.reveal("Discover"),
                tip="Find groups of like patches with no tags, and name them."),
    ]],
    "&Model > Filter bank": [
        [
            Command("bank.learn", "Learn from tags and strokes", lambda w: w.work.learner.use_bank(None),
                    checked=lambda work: not work.learner.is_from_file,
                    tip="Train on this project after every edit."),
            Command("bank.file", "Import from a file…", lambda w: import_bank(w.work),
                    checked=lambda work: work.learner.is_from_file,
                    tip="Apply a bank to this folder as it is. It needs no tags."),
        ],
        [Command("bank.sheet", "Export a contact sheet…", lambda w: export_sheet(w.work),
                 enabled=lambda work: can_export(work, work.learner.bank),
                 tip="Save every filter's crop in one PNG.")],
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
