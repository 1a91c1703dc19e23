"""From a project to a folder in one of the export formats."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from tagseg.arrays import Labels
from tagseg.errors import Skip, TagSegError, stop
from tagseg.formats import MaskFolder
from tagseg.formats.writers.format import Chances, Origin
from tagseg.progress import Progress, silent
from tagseg.project import Snapshot, TiledLabels, read_project
from tagseg.segmentation import TooFewLabels
from tagseg.workflows.project_masks import ProjectMasks, accepted_masks
from tagseg.workflows.projects import image_names


@dataclass(frozen=True)
class Exported:
    files: dict[str, Path]
    """The files written, by the image's relative name."""
    origins: dict[str, Origin]
    left_out: list[str]
    """The images that were asked for, and got nothing."""

    @property
    def summary(self) -> str:
        origins = list(self.origins.values())
        counts = [f"{origins.count(origin):,} {origin}" for origin in sorted(set(origins))]
        total = f"{len(origins):,} image{'' if len(origins) == 1 else 's'}"
        return f"{total} ({', '.join(counts)})" if counts else total


def export(
    project: str | Path,
    output: str | Path,
    *,
    format: str = "auto",
    accepted_only: bool = False,
    weights: str | Path | None = None,
    overwrite: bool = False,
    resume: bool = False,
    progress: Progress = silent,
    skip: Skip = stop,
) -> Exported:
    """Write a project's accepted masks, and predictions for the rest, into `output`. It is only read."""
    if not Path(project).exists():
        raise TagSegError(f"{project}: is not there. Check the path.")
    contents = read_project(Path(project))
    root, snapshot = contents.root, contents.snapshot
    if not (snapshot.images or snapshot.bank or snapshot.tumor_model):
        raise TagSegError(f"{project}: has no labels to export. Add some with `tagseg open`.")
    names = image_names(root)
    for name in sorted(snapshot.images.keys() - set(names)):
        skip(root / name, TagSegError(f"{root / name}: is labelled in the project, but is not there."))
    return export_snapshot(
        root,
        snapshot,
        names,
        Path(output),
        listed=names,
        format=format,
        accepted_only=accepted_only,
        weights=Path(weights) if weights else None,
        overwrite=overwrite,
        resume=resume,
        progress=progress,
        skip=skip,
    )


def export_snapshot(
    root: Path,
    snapshot: Snapshot,
    names: Sequence[str],
    folder: Path,
    *,
    listed: Sequence[str] | None = None,
    format: str = "auto",
    accepted_only: bool = False,
    weights: Path | None = None,
    overwrite: bool = False,
    resume: bool = False,
    progress: Progress = silent,
    skip: Skip = stop,
) -> Exported:
    """`listed` is every image under `root`, if the caller has just looked."""
    accepted = accepted_masks(root, snapshot, names)
    tags = {name: snapshot.annotation(name).all_tags for name in names if format == "tags"}
    tagged = {name: ids for name, ids in tags.items() if ids and name not in accepted}
    chosen = [name for name in names if not accepted_only or name in accepted or name in tagged]
    if not chosen:
        raise TagSegError("No mask has been accepted yet. Accept some, or export predictions too.")
    masks = ProjectMasks(
        root,
        snapshot,
        [name for name in chosen if name not in tagged],
        listed=listed,
        weights=weights,
        progress=progress,
    )
    output = MaskFolder(
        folder,
        {name: root / name for name in names},
        masks.classes,
        format=format,
        only=chosen,
        model=_state(snapshot),
        overwrite=overwrite,
        resume=resume,
        skip=skip,
    )

    origins: dict[str, Origin] = {}

    def report(*ignored: object) -> None:
        progress("Exporting", len(origins), len(output.pending))

    def origin(name: str) -> Origin:
        return "accepted" if name in accepted else "tagged" if name in tagged else "predicted"

    def results() -> Iterator[tuple[str, Labels | TiledLabels, Origin, Chances]]:
        for name in filter(tagged.__contains__, output.pending):  # a table of tags asks only what is there
            yield name, np.array(list(tagged[name]), np.uint16), origin(name), None
        try:
            for name, mask, chances in masks.of(
                [name for name in output.pending if name not in tagged], skip, report
            ):
                yield name, mask, origin(name), chances
        except TooFewLabels:
            if not tagged:
                raise

    with output, closing(output.write_all(results(), skip)) as written:
        for name in written:
            origins[name] = origin(name)
            report()
    kept = output.paths.keys() - set(output.pending)
    left_out = [name for name in chosen if name not in origins and name not in kept]
    return Exported({name: output.paths[name] for name in origins}, origins, left_out)


def _state(snapshot: Snapshot) -> bytes:
    """All that a project's masks depend on, the images aside."""
    said = [
        (
            name,
            sorted(each.tags),
            sorted((index, sorted(tags)) for index, tags in each.slice_tags.items()),
            [labels and labels.digest for labels in (each.strokes, each.accepted)],
            each.boxes,
            each.source,
            sorted(map(repr, each.rulings)),
        )
        for name, each in sorted(snapshot.images.items())
    ]
    imported = [model.data for model in (snapshot.bank, snapshot.tumor_model) if model and model.is_imported]
    choices = snapshot.settings, snapshot.tumor_method, snapshot.classes
    return b"".join([ascii((choices, said)).encode(), *imported])
