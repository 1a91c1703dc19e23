"""`tagseg suggest`, `compare`, `search` and `duplicates`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

import tagseg
from tagseg.cli.options import Images, Overwrite, Scheduler, TagFile, Weights
from tagseg.cli.terminal import reporting

if TYPE_CHECKING:
    from tagseg.workflows.comparing import Comparison

app = typer.Typer()

_SUGGESTERS = (
    "default, votes, local, average, product, simple-mkl, lp-mkl, hybrid-mkl, pkl, mksr-1, mksr-2, svm "
    "or nearest."
)
_SEARCHES = "default, cosine, local, sparse-atom, sparse-line, supervised or evolved."
_MISTAKES_SHOWN = 5

Tagged = Annotated[
    Path, Argument(metavar="TAGGED_IMAGES", help="A folder, searched recursively, or a project.")
]
Table = Annotated[Path, Option("--output", "-o", metavar="CSV", help="The table to write.")]
Descriptors = Annotated[
    list[str] | None,
    Option(
        "--features",
        metavar="NAMES",
        help="Descriptors, joined by commas: deep, colour, sift, lbp, phog, gist, self-similarity, blur. "
        "dct means all that need no download.",
        show_default="the method's own",
    ),
]


@app.command()
def suggest(
    tagged: Tagged,
    new: Annotated[
        Path, Argument(metavar="NEW_IMAGES", help="An image, a folder, or a project's untagged images.")
    ],
    output: Table,
    tags: TagFile = None,
    method: Annotated[str, Option(metavar="NAME", help=_SUGGESTERS)] = "default",
    features: Descriptors = None,
    confidences: Annotated[
        bool, Option("--confidences", help="Add each tag's chance of being right.")
    ] = False,
    weights: Weights = None,
    scheduler: Scheduler = None,
    overwrite: Overwrite = False,
) -> None:
    """Suggest tags for new images, learned from tagged ones."""
    with reporting() as terminal:
        found = tagseg.suggest(
            tagged,
            new,
            output,
            tags=tags,
            method=method,
            features=features or (),
            confidences=confidences,
            weights=weights,
            scheduler=scheduler,
            overwrite=overwrite,
            progress=terminal.progress,
            skip=terminal.skip,
        )
        terminal.wrote(len(found), output, "suggestions for {} image")


@app.command()
def compare(
    images: Tagged,
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="DIR", help="A folder for the full tables.")
    ] = None,
    tags: TagFile = None,
    methods: Annotated[
        list[str] | None, Option("--method", metavar="NAMES", help=_SUGGESTERS, show_default="all")
    ] = None,
    features: Descriptors = None,
    weights: Weights = None,
    overwrite: Overwrite = False,
) -> None:
    """Cross-validate the ways to suggest tags on your own."""
    with reporting() as terminal:
        found = tagseg.compare(
            images,
            output,
            tags=tags,
            methods=methods or (),
            features=features or (),
            weights=weights,
            overwrite=overwrite,
            progress=terminal.progress,
            skip=terminal.skip,
        )
        terminal.clear()
        _show(found)


@app.command()
def search(
    queries: Annotated[Path, Argument(metavar="QUERY_IMAGES", help="An image, or a folder of them.")],
    images: Annotated[Path, Argument(metavar="IMAGES", help="The folder or project to search.")],
    output: Table,
    tags: TagFile = None,
    method: Annotated[str, Option(metavar="NAME", help=_SEARCHES)] = "default",
    features: Descriptors = None,
    top: Annotated[int, Option(min=1, metavar="K", help="How many images for each query.")] = 100,
    region: Annotated[
        str | None, Option(metavar="BOX", help='Rows and columns of the query, as in "40:90 55:120".')
    ] = None,
    weights: Weights = None,
    scheduler: Scheduler = None,
    overwrite: Overwrite = False,
) -> None:
    """List the images that are most like each query."""
    with reporting() as terminal:
        found = tagseg.search(
            queries,
            images,
            output,
            tags=tags,
            method=method,
            features=features or (),
            top=top,
            region=region,
            weights=weights,
            scheduler=scheduler,
            overwrite=overwrite,
            progress=terminal.progress,
            skip=terminal.skip,
        )
        terminal.wrote(len(found), output, "matches for {} image")


@app.command()
def duplicates(images: Images, output: Table, overwrite: Overwrite = False) -> None:
    """List the images that are copies of one another, but for size, compression or brightness."""
    with reporting() as terminal:
        found = tagseg.duplicates(
            images, output, overwrite=overwrite, progress=terminal.progress, skip=terminal.skip
        )
        terminal.wrote(len(found), output, "{} group")


def _show(found: "Comparison") -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table

    console = Console(markup=False, highlight=False, emoji=False)

    def table(title: str, header: list[str], rows: list[list[str]]) -> None:
        if rows:
            shown = Table(*header, box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
            for row in rows:
                shown.add_row(*row)
            console.print(title, shown)

    trials, kernels = found.trials.items(), found.kernels
    table(
        f"Cross-validated on {found.images:,} tagged images",
        ["Method", found.measure, "Seconds"],
        [[name, f"{trial.score:.1%}", f"{trial.seconds:.1f}"] for name, trial in trials],
    )
    best = next(iter(found.trials))
    table(
        f"The commonest mistakes of {best}",
        ["Given", "Suggested", "Images"],
        [[given, taken, str(count)] for given, taken, count in found.mistakes(best)[:_MISTAKES_SHOWN]],
    )
    for title, rows in [
        ("Kernel weights", found.weights.items()),
        ("How alike the kernels are", zip(kernels, found.alignment, strict=True)),
    ]:
        if len(kernels) > 1:
            table(title, ["", *kernels], [[name, *(f"{value:.2f}" for value in row)] for name, row in rows])
