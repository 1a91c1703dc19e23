"""`tagseg import`."""

from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Argument, Option

from tagseg.cli.options import Classes
from tagseg.cli.terminal import reporting

app = typer.Typer()


@app.command("import")
def import_labels(
    source: Annotated[
        Path,
        Argument(
            metavar="SOURCE",
            help="A tags CSV; a COCO, labelme, CVAT or QuPath file; a folder of those, or of masks; "
            "or IMAGES itself, to tag by subfolder.",
        ),
    ],
    images: Annotated[Path, Argument(metavar="IMAGES|PROJECT", help="A folder of images, or a project.")],
    classes: Classes = None,
    undrawn: Annotated[
        Literal["auto", "background", "unlabelled"],
        Option(help="What the pixels outside every shape are. auto follows the format's custom."),
    ] = "auto",
    dry_run: Annotated[bool, Option("--dry-run", help="Show the plan and change nothing.")] = False,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace existing pixel labels.")] = False,
    resume: Annotated[bool, Option("--resume", help="Keep existing pixel labels; import the rest.")] = False,
) -> None:
    """Add tags, masks or another tool's annotations to a project."""
    from tagseg.workflows import importing

    with reporting() as terminal:

        def show(plan: str) -> None:
            terminal.clear()
            print(plan, flush=True)

        importing.import_labels(
            source,
            images,
            classes=classes,
            undrawn=undrawn,
            overwrite=overwrite,
            resume=resume,
            dry_run=dry_run,
            show=show,
            progress=terminal.progress,
            skip=terminal.skip,
        )
        print("Nothing was changed." if dry_run else "Imported.")
