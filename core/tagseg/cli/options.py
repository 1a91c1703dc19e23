"""Options that several commands share."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option, echo


def _warn_if_lossy(format: str) -> str:
    from tagseg.formats import EXPORT_FORMATS

    if format in EXPORT_FORMATS and EXPORT_FORMATS[format].loss:
        echo(EXPORT_FORMATS[format].warning, err=True)
    return format


Overwrite = Annotated[bool, Option("--overwrite", help="Replace existing output.")]
Resume = Annotated[bool, Option("--resume", help="Keep the masks that exist; write the rest.")]
Masks = Annotated[Path, Option("--output", "-o", metavar="DIR", help="The folder for the masks.")]
Format = Annotated[
    str,
    Option(
        "--format",
        metavar="FORMAT",
        callback=_warn_if_lossy,
        help="auto suits each kind of image. Lossless: png, tiff, nifti, dicom-seg, probabilities, coco, "
        "labelme, voc, cvat, qupath. Lossy: yolo, overlay, tags, measurements.",
    ),
]
Classes = Annotated[
    Path | None, Option(metavar="FILE", help="Names of the labels' values, one a line from 0.")
]
TagFile = Annotated[
    Path | None, Option(metavar="CSV", help="image,tags. Without it, an image's subfolder is its tag.")
]
Weights = Annotated[
    Path | None, Option(metavar="DIR", help="A folder with the deep encoder's weights, to skip the download.")
]
Scheduler = Annotated[
    str | None, Option(metavar="ADDRESS", help="A Dask scheduler, whose workers then work on the images.")
]
Images = Annotated[Path, Argument(metavar="IMAGES", help="An image, or a folder searched recursively.")]
Features = Annotated[
    Literal["deep", "dct"] | None, Option(help="dct is weaker but needs no download.", show_default="deep")
]
Detail = Annotated[
    Literal["auto", "coarse", "fine", "finest"] | None,
    Option(help="Finer sees smaller things, and takes longer.", show_default="auto"),
]
