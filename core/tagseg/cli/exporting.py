"""`tagseg export`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from tagseg.cli.options import Format, Masks, Overwrite, Resume, Weights
from tagseg.cli.terminal import reporting

app = typer.Typer()


@app.command()
def export(
    project: Annotated[Path, Argument(metavar="PROJECT", help="A project, or the folder that holds it.")],
    output: Masks,
    format: Format = "auto",
    accepted_only: Annotated[bool, Option("--accepted-only", help="Leave predictions out.")] = False,
    weights: Weights = None,
    overwrite: Overwrite = False,
    resume: Resume = False,
) -> None:
    """Write a project's accepted masks, and predictions for the other images."""
    from tagseg.workflows import exporting

    with reporting(resumable=True) as terminal:
        exported = exporting.export(
            project,
            output,
            format=format,
            accepted_only=accepted_only,
            weights=weights,
            overwrite=overwrite,
            resume=resume,
            progress=terminal.progress,
            skip=terminal.skip,
        )
        if exported.left_out:
            terminal.say(f"No mask for: {', '.join(exported.left_out)}.")
        terminal.clear()
        print(f"Exported {exported.summary} to {output}.")
