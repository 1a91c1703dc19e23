"""From a filter bank and images to a folder of masks."""

from collections.abc import Mapping
from pathlib import Path

from tagseg.errors import Skip, TagSegError, stop
from tagseg.formats import MaskFolder
from tagseg.progress import Progress, silent
from tagseg.segmentation import Bank, predict_masks
from tagseg.segmentation.examples import Example
from tagseg.workflows.inputs import named_images


def segment(
    bank: Bank | str | Path,
    images: str | Path,
    output: str | Path,
    *,
    format: str = "auto",
    weights: str | Path | None = None,
    overwrite: bool = False,
    resume: bool = False,
    progress: Progress = silent,
    skip: Skip = stop,
) -> dict[Path, Path]:
    """Write a mask for each image into the folder `output`. Returns the masks written, by image."""
    if not isinstance(bank, Bank):
        bank = Bank.load(Path(bank))
    return write_masks(
        bank,
        named_images(Path(images)),
        Path(output),
        format=format,
        weights=Path(weights) if weights else None,
        overwrite=overwrite,
        resume=resume,
        progress=progress,
        skip=skip,
    )


def write_masks(
    bank: Bank,
    sources: Mapping[str, Path],
    output: Path,
    *,
    format: str = "auto",
    weights: Path | None = None,
    overwrite: bool = False,
    resume: bool = False,
    progress: Progress = silent,
    skip: Skip = stop,
) -> dict[Path, Path]:
    """`segment`, for images chosen by their relative names."""
    folder = MaskFolder(
        output, sources, bank.classes, format=format, overwrite=overwrite, resume=resume, skip=skip
    )
    names = {sources[name]: name for name in folder.pending}
    examples, written = [Example(path) for path in names], {}
    for example, mask in predict_masks(bank, examples, weights=weights, progress=progress, skip=skip):
        try:
            written[example.path] = folder.write(names[example.path], mask)
        except TagSegError as error:
            skip(example.path, error)
    return written
