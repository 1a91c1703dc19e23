"""`tagseg tumor`."""

from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Argument, Option

import tagseg
from tagseg.cli.options import Classes, Format, Masks, Overwrite, Resume, Weights
from tagseg.cli.terminal import reporting

app = typer.Typer(no_args_is_help=True, help="Outline tumors on MR scans. For research, not for diagnosis.")

Scans = Annotated[Path, Argument(metavar="IMAGES", help="A scan, or a folder searched recursively.")]
Boxes = Annotated[Path | None, Option(metavar="CSV", help="image,box, with one start:stop per axis.")]


@app.command()
def train(
    images: Scans,
    labels: Annotated[Path, Option(metavar="DIR", help="Masks named after the scans; 255 is unlabelled.")],
    output: Annotated[Path, Option("--output", "-o", metavar="MODEL", help="The .npz file to write.")],
    classes: Classes = None,
    boxes: Boxes = None,
    method: Annotated[
        Literal["default", "ksca", "spectral", "kscsa"], Option(help="The last three are as published.")
    ] = "default",
    features: Annotated[Literal["deep", "dct"], Option(help="dct is weaker but needs no download.")] = "deep",
    weights: Weights = None,
    overwrite: Overwrite = False,
) -> None:
    """Learn a tumor model from scans and their masks."""
    with reporting() as terminal:
        model = tagseg.train_tumor(
            images,
            output,
            labels=labels,
            classes=classes,
            boxes=boxes,
            method=method,
            features=features,
            weights=weights,
            overwrite=overwrite,
            progress=terminal.progress,
            skip=terminal.skip,
        )
        terminal.clear()
        print(f"Wrote {output}: a tumor model for {', '.join(label.name for label in model.classes[1:])}.")


@app.command()
def segment(
    images: Scans,
    output: Masks,
    model: Annotated[
        Path | None, Option("--model", metavar="MODEL", help="With one, scans that have no box are searched.")
    ] = None,
    boxes: Boxes = None,
    format: Format = "auto",
    weights: Weights = None,
    overwrite: Overwrite = False,
    resume: Resume = False,
) -> None:
    """Write a tumor mask for each scan, and a table of volumes."""
    with reporting(resumable=True) as terminal:
        masks = tagseg.segment_tumor(
            images,
            output,
            model=model,
            boxes=boxes,
            format=format,
            weights=weights,
            overwrite=overwrite,
            resume=resume,
            progress=terminal.progress,
            skip=terminal.skip,
        )
        terminal.wrote(len(masks), output)
