"""Measurements of a whole project."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from tagseg.errors import Skip, skipping, stop
from tagseg.formats.writers.measurements import Measurement, measure, write_measurements
from tagseg.progress import Progress, silent
from tagseg.project import Snapshot
from tagseg.workflows.project_masks import ProjectMasks

__all__ = ["Measurement", "measure", "measure_project", "write_measurements"]


def measure_project(
    root: Path,
    snapshot: Snapshot,
    names: Sequence[str],
    *,
    weights: Path | None = None,
    progress: Progress = silent,
    skip: Skip = stop,
) -> Iterator[Measurement]:
    """Of the masks that an export would write."""
    masks = ProjectMasks(root, snapshot, names, weights=weights, progress=progress)
    for done, (name, mask, _) in enumerate(masks.of(names, skip)):
        progress("Measuring", done, len(names))
        with skipping(root / name, skip):
            yield from measure(root / name, name, mask, masks.classes, accepted=name in masks.accepted)
