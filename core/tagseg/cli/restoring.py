"""`tagseg restore`."""

from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Option

import tagseg
from tagseg.cli.options import Images, Overwrite
from tagseg.cli.terminal import reporting

app = typer.Typer()


@app.command()
def restore(
    images: Images,
    output: Annotated[Path, Option("--output", "-o", metavar="DIR", help="The folder for the copies.")],
    job: Annotated[
        Literal["denoise", "fill", "recover"], Option(help="recover simulates compressed sensing.")
    ] = "denoise",
    method: Annotated[
        Literal["robust", "multilevel", "ksvd"] | None,
        Option(help="The dictionary; robust is multilevel too.", show_default="robust to recover, else ksvd"),
    ] = None,
    noise: Annotated[
        float | None,
        Option(help="denoise: its standard deviation, in the picture's values.", show_default="estimated"),
    ] = None,
    strength: Annotated[
        float | None, Option(help="denoise: multiplies the noise level.", show_default="1")
    ] = None,
    mask: Annotated[
        Path | None,
        Option(
            metavar="FILE|DIR",
            help="fill: black, but for the pixels to fill in.",
            show_default="transparent and NaN pixels",
        ),
    ] = None,
    share: Annotated[float | None, Option(help="recover: measurements a pixel.", show_default="0.25")] = None,
    snr: Annotated[
        float | None, Option(help="recover: their signal to noise, in dB; inf for none.", show_default="15")
    ] = None,
    projection: Annotated[
        Literal["random", "optimised"] | None, Option(help="recover: how to measure.", show_default="random")
    ] = None,
    learn_from: Annotated[
        Path | None,
        Option(
            metavar="DIR",
            help="Clean pictures to learn the dictionary from.",
            show_default="generated ones to recover, else the picture itself",
        ),
    ] = None,
    atoms: Annotated[bool, Option("--atoms", help="Also draw each dictionary, as NAME.atoms.png.")] = False,
    overwrite: Overwrite = False,
    resume: Annotated[bool, Option("--resume", help="Keep the copies that exist; write the rest.")] = False,
) -> None:
    """Denoise pictures, fill in missing pixels, or recover them from few measurements."""
    with reporting(resumable=True) as terminal:
        written = tagseg.restore(
            images,
            output,
            job=job,
            method=method,
            noise=noise,
            strength=strength,
            mask=mask,
            share=share,
            snr=snr,
            projection=projection,
            learn_from=learn_from,
            atoms=atoms,
            overwrite=overwrite,
            resume=resume,
            progress=terminal.progress,
            skip=terminal.skip,
        )
        terminal.clear()
        for each in written.values():
            print(f"{each.path}: {each.summary}")
        terminal.wrote(len(written), output, "{} picture")
