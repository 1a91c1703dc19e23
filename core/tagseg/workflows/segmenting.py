"""From a filter bank and images to a folder of masks."""

from pathlib import Path

from tagseg.errors import Skip, stop
from tagseg.formats import MaskFolder
from tagseg.progress import Progress, silent
from tagseg.segmentation import Bank, predict_many
from tagseg.segmentation.examples import Example
from tagseg.workflows.inputs import named_images


def segment(
    bank: Bank | str | Path,
    images: str | Path,
    output: str | Path,
    *,
    format: str = "png",
    weights: str | Path | None = None,
    overwrite: bool = False,
    resume: bool = False,
    progress: Progress = silent,
    skip: Skip = stop,
) -> dict[Path, Path]:
    """Write a mask for each image into the folder `output`. Returns the masks written, by image."""
    if not isinstance(bank, Bank):
        bank = Bank.load(Path(bank))
    sources = named_images(Path(images))
    folder = MaskFolder(
        Path(output), sources, bank.classes, format=format, overwrite=overwrite, resume=resume
    )
    names = {sources[name]: name for name in folder.pending}
    predictions = predict_many(
        bank,
        [Example(path) for path in names],
        weights=Path(weights) if weights else None,
        progress=progress,
        skip=skip,
    )
    return {example.path: folder.write(names[example.path], found.mask) for example, found in predictions}
