"""Each command parses its arguments, calls the Python verb of the same name and reports."""

from pathlib import Path
from typing import Annotated, Any, Literal, cast

import typer
from typer import Argument, Option

import tagseg
from tagseg.cli import exporting, importing, recognition, restoring, tumor
from tagseg.cli.options import (
    Classes,
    Detail,
    Features,
    Format,
    Images,
    Masks,
    Overwrite,
    Resume,
    Scheduler,
    TagFile,
    Weights,
)
from tagseg.cli.terminal import reporting

app = typer.Typer(
    add_completion=False,
    rich_markup_mode=None,  # loading its Markdown and syntax colouring would double the wait for --help
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)

app.add_typer(tumor.app, name="tumor")
app.add_typer(importing.app)
app.add_typer(exporting.app)
app.add_typer(recognition.app)
app.add_typer(restoring.app)


@app.callback(invoke_without_command=True)
def root(
    context: typer.Context,
    version: Annotated[
        bool, Option("--version", help="Show the version, and where the encoder runs.")
    ] = False,
) -> None:
    """Tag a folder of images, get pixel masks. With no command, opens the window."""
    if version:
        from importlib import metadata

        from tagseg.features.devices import best_device

        print("tagseg", metadata.version("tagseg"))
        with reporting() as terminal:
            terminal.say(f"The encoder would run on {best_device().title}.")
        raise typer.Exit
    if context.invoked_subcommand is None:
        open_window()


@app.command("open")
def open_window(
    path: Annotated[Path | None, Argument(metavar="FOLDER|PROJECT", help="Images, or a project.")] = None,
) -> None:
    """Open the window: tag, correct and export."""
    with reporting():
        raise typer.Exit(tagseg.open(path))


@app.command()
def demo(
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="DIR", help="Write files here and open no window.")
    ] = None,
    overwrite: Overwrite = False,
) -> None:
    """Open the window on a tagged sample. With no display, write the same job as pictures."""
    with reporting() as terminal:
        raise typer.Exit(tagseg.demo(output, overwrite=overwrite, progress=terminal.progress))


@app.command()
def train(
    images: Annotated[Path, Argument(metavar="IMAGES", help="A folder, searched recursively, or a project.")],
    output: Annotated[Path, Option("--output", "-o", metavar="BANK", help="The .npz file to write.")],
    tags: TagFile = None,
    labels: Annotated[
        Path | None, Option(metavar="DIR", help="Masks or strokes named after the images; 255 is unlabelled.")
    ] = None,
    classes: Classes = None,
    features: Features = None,
    method: Annotated[
        Literal["default", "paper"] | None, Option(help="paper is the LP method as published.")
    ] = None,
    kernel: Annotated[
        Literal["linear", "rbf"] | None, Option(help="The paper method's similarity.", show_default="linear")
    ] = None,
    solver: Annotated[
        Literal["fast", "cvxpy"] | None, Option(help="cvxpy is the slow reference.", show_default="fast")
    ] = None,
    detail: Detail = None,
    more_filters: Annotated[
        int | None,
        Option(
            min=-3, max=3, metavar="STEP", help="Below 0 for fewer filters, above for more.", show_default="0"
        ),
    ] = None,
    weights: Weights = None,
    scheduler: Scheduler = None,
    overwrite: Overwrite = False,
) -> None:
    """Learn a filter bank from tagged images."""
    options = {
        "features": features,
        "method": method,
        "kernel": kernel,
        "solver": solver,
        "detail": detail,
        "more_filters": more_filters,
    }
    choices: dict[str, Any] = {name: value for name, value in options.items() if value is not None}
    with reporting() as terminal:
        bank = tagseg.train(
            images,
            output,
            tags=tags,
            labels=labels,
            classes=classes,
            weights=weights,
            scheduler=scheduler,
            overwrite=overwrite,
            progress=terminal.progress,
            skip=terminal.skip,
            **choices,
        )
        terminal.clear()
        names = ", ".join(label.name for label in bank.classes[1:])
        print(f"Wrote {output}: {bank.filter_count} filters for {names}.")


@app.command()
def segment(
    bank: Annotated[Path, Argument(metavar="BANK", help="A filter bank from `tagseg train` or the window.")],
    images: Images,
    output: Masks,
    format: Format = "auto",
    weights: Weights = None,
    scheduler: Scheduler = None,
    overwrite: Overwrite = False,
    resume: Resume = False,
) -> None:
    """Write a mask for each image."""
    with reporting(resumable=True) as terminal:
        masks = tagseg.segment(
            bank,
            images,
            output,
            format=format,
            weights=weights,
            scheduler=scheduler,
            overwrite=overwrite,
            resume=resume,
            progress=terminal.progress,
            skip=terminal.skip,
        )
        terminal.wrote(len(masks), output)


@app.command()
def discover(
    images: Images,
    output: Masks,
    features: Features = None,
    detail: Detail = None,
    more_groups: Annotated[
        int, Option(min=-3, max=3, metavar="STEP", help="Below 0 for fewer groups, above for more.")
    ] = 0,
    weights: Weights = None,
    overwrite: Overwrite = False,
) -> None:
    """Find groups of like patches, with no tags: masks, overlays and a contact sheet."""
    with reporting() as terminal:
        found = tagseg.discover(
            images,
            output,
            features=features or "deep",
            detail=detail or "auto",
            more_groups=cast(Any, more_groups),
            weights=weights,
            overwrite=overwrite,
            progress=terminal.progress,
            skip=terminal.skip,
        )
        terminal.clear()
        groups = "1 group" if len(found.groups) == 1 else f"{len(found.groups)} groups"
        print(f"Found {groups}. Wrote masks, overlays and a contact sheet to {output}.")
