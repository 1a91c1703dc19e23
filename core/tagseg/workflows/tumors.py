"""From scans, boxes and labels to a tumor model, and to a folder of tumor masks."""

import logging
import math
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from tagseg import tumor
from tagseg.arrays import Labels
from tagseg.classes import BACKGROUND
from tagseg.errors import BatchError, Skip, TagSegError, skipping, stop
from tagseg.features import FeatureKind, open_encoder
from tagseg.formats import Boxes, MaskFolder, VolumeTable, read_boxes
from tagseg.images import Geometry, Picture, read_geometry, read_image, to_grey
from tagseg.images.shapes import decoding_memory
from tagseg.parallel import MEMORY, checkpoint, each
from tagseg.progress import Progress, silent
from tagseg.tumor.measures import millilitres
from tagseg.tumor.scan import Case, Scan
from tagseg.workflows.inputs import (
    check_archive_output,
    named_images,
    number_classes,
    read_labels,
    report_unmatched,
)

log = logging.getLogger(__name__)

_BYTES_A_VOXEL, _WORKING_MEMORY = 24, 64 << 20


def scan_of(picture: Picture) -> Scan:
    """Colour goes to grey, and a 2D picture has a spacing of 1."""
    return Scan(to_grey(picture), picture.geometry.spacing if picture.geometry else (1.0, 1.0))


def train_tumor(
    images: str | Path,
    output: str | Path | None = None,
    *,
    labels: str | Path,
    classes: str | Path | None = None,
    boxes: str | Path | None = None,
    method: "tumor.TumorMethod" = "default",
    features: FeatureKind = "deep",
    weights: str | Path | None = None,
    overwrite: bool = False,
    progress: Progress = silent,
    skip: Skip = stop,
) -> "tumor.TumorModel":
    """Learn a tumor model from scans and their masks, and save it at `output` if one is given.

    `labels` is a folder of masks, whose values the file `classes` names. `boxes` is a CSV file.
    """
    root = Path(images)
    if output:
        check_archive_output(Path(output), "model", overwrite=overwrite)
    sources, painted = read_labels(
        named_images(root), Path(labels), Path(classes) if classes else None, progress=progress, skip=skip
    )
    if BACKGROUND.name not in painted.names.values():  # or all of the scan would be tumor
        log.info("No class is called background, so value 0 is taken for it.")
        painted = replace(painted, names=painted.names | {0: BACKGROUND.name})
    numbered, ids = number_classes(painted.names)
    parts = [label for label in numbered.values() if label != BACKGROUND]
    if not (parts and painted.by_image):
        raise TagSegError(f"{labels}: holds no sound mask of a tumor, so there is nothing to train on.")
    if unlabelled := len(sources) - len(painted.by_image):
        log.info("Scans without a sound mask are left out: %d of %d.", unlabelled, len(sources))
    drawn = _boxes(boxes, root, sources, skip)

    def case(name: str) -> Case:
        picture, mask = read_image(sources[name]), painted.load(name, ids, sources[name])
        return Case(scan_of(picture), mask, drawn.within(name, picture.shape))

    cases: dict[Callable[[], Case], Path] = {partial(case, name): sources[name] for name in painted.by_image}
    model = tumor.train_model(
        list(cases),
        parts,
        method=method,
        features=features,
        weights=Path(weights) if weights else None,
        progress=progress,
        failed=lambda load, error: skip(cases[load], error),
    )
    if output:
        model.save(Path(output))
    return model


def segment_tumor(
    images: str | Path,
    output: str | Path,
    *,
    model: "tumor.TumorModel | str | Path | None" = None,
    boxes: str | Path | None = None,
    format: str = "auto",
    weights: str | Path | None = None,
    overwrite: bool = False,
    resume: bool = False,
    progress: Progress = silent,
    skip: Skip = stop,
) -> dict[Path, Path]:
    """Write a tumor mask for each scan into the folder `output`. Returns the masks written, by scan.

    A scan that has no box in the CSV file `boxes` is searched if there is a model, and skipped if not.
    """
    if not (model or boxes):
        raise TagSegError("Give --boxes, to say where the tumors are, or --model, to search for them.")
    root, trained = (
        Path(images),
        tumor.TumorModel.load(Path(model)) if isinstance(model, str | Path) else model,
    )
    sources, classes = named_images(root), trained.classes if trained else tumor.PARTS
    drawn = _boxes(boxes, root, sources, skip)
    folder = MaskFolder(
        Path(output),
        sources,
        classes,
        format=format,
        model=trained.to_bytes() if trained else None,
        overwrite=overwrite,
        resume=resume,
        skip=skip,
    )
    table = VolumeTable(Path(output), folder.pending, overwrite=overwrite)
    encoder_folder = Path(weights) if weights else None
    if trained and trained.method == "default":  # so that missing weights are one error, and not one a scan
        open_encoder(trained.features, weights=encoder_folder, progress=progress)

    def outlined(name: str) -> tuple[Labels, Geometry | None]:
        path = sources[name]
        if not (trained or name in drawn.by_image):
            raise TagSegError(
                f"{path}: has no box in {boxes}. Add one, or give --model to search for tumors."
            )
        picture = read_image(path)
        within = drawn.within(name, picture.shape)
        try:
            return tumor.outline(
                scan_of(picture), model=trained, boxes=within, weights=encoder_folder, progress=checkpoint
            ), picture.geometry
        except BatchError:
            raise
        except TagSegError as error:
            raise TagSegError(f"{path}: {error}") from error

    def memory(name: str) -> int:
        with suppress(TagSegError):  # reported when it is read
            if geometry := read_geometry(sources[name]):
                needed = _WORKING_MEMORY + _BYTES_A_VOXEL * math.prod(geometry.shape)
                return needed if name in drawn.by_image else max(needed, MEMORY // 2)  # a search takes more
        return _WORKING_MEMORY + decoding_memory(sources[name])

    written = {}
    with folder, table:
        for name, (mask, geometry) in each(
            outlined,
            folder.pending,
            stage="Outlining",
            progress=progress,
            failed=lambda name, error: skip(sources[name], error),
            memory=memory,
        ):
            with skipping(sources[name], skip):
                # The row comes first: a resumed run would not make up for one that a mask lacks.
                if geometry and geometry.is_measured:
                    sizes = millilitres(mask, geometry.spacing)
                    table.record(name, {label.name: sizes.get(label.id, 0) for label in classes[1:]})
                written[sources[name]] = folder.write(name, mask)
    return written


def _boxes(table: str | Path | None, root: Path, images: Mapping[str, Path], skip: Skip) -> Boxes:
    if not table:
        return Boxes()
    boxes = read_boxes(Path(table), images)
    if not root.is_file():  # one scan may be picked from a folder that the table describes
        report_unmatched(Path(table), boxes.unmatched, root, skip)
    return boxes
