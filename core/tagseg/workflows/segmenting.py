"""From a filter bank and images to a folder of masks."""

from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path

from tagseg import correction
from tagseg.arrays import Floats, Labels
from tagseg.errors import Skip, stop
from tagseg.formats import MaskFolder
from tagseg.formats.writers.format import Chances, Origin
from tagseg.progress import Progress, silent
from tagseg.segmentation import Bank, predict_many, predict_masks
from tagseg.segmentation.examples import Example
from tagseg.segmentation.prediction import class_chances
from tagseg.tiles import TiledLabels
from tagseg.workflows.cluster import on_cluster
from tagseg.workflows.inputs import named_images


def segment(
    bank: Bank | str | Path,
    images: str | Path,
    output: str | Path,
    *,
    format: str = "auto",
    weights: str | Path | None = None,
    scheduler: str | None = None,
    overwrite: bool = False,
    resume: bool = False,
    progress: Progress = silent,
    skip: Skip = stop,
) -> dict[Path, Path]:
    """Write a mask for each image into the folder `output`. Returns the masks written, by image.

    `scheduler` is the address of a Dask scheduler, whose workers then do the segmenting.
    """
    if not isinstance(bank, Bank):
        bank = Bank.load(Path(bank))
    with on_cluster(scheduler):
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
        output,
        sources,
        bank.classes,
        format=format,
        model=bank.to_bytes(),
        overwrite=overwrite,
        resume=resume,
        skip=skip,
    )
    names = {sources[name]: name for name in folder.pending}
    examples = [Example(path) for path in names]

    def results() -> Iterator[tuple[str, Labels | TiledLabels, Origin, Chances]]:
        if format == "probabilities":
            for each, found in predict_many(bank, examples, weights=weights, progress=progress, skip=skip):
                yield names[each.path], found.mask, "predicted", partial(class_chances, bank, each, found)
        else:
            for each, mask in predict_masks(bank, examples, weights=weights, progress=progress, skip=skip):
                yield names[each.path], mask, "predicted", None

    with folder:
        return {sources[name]: folder.paths[name] for name in folder.write_all(results(), skip)}


def patch_features(
    bank: Bank | str | Path, image: str | Path, *, weights: str | Path | None = None
) -> Floats:
    """(rows, columns, width): what the bank's filters see of a picture. The patches tile it evenly."""
    if not isinstance(bank, Bank):
        bank = Bank.load(Path(bank))
    return correction.patch_features(bank, Path(image), Path(weights) if weights else None)
