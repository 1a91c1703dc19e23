"""From tagged images, or a project, to a filter bank."""

import logging
from dataclasses import replace
from pathlib import Path
from typing import TypedDict, Unpack

from tagseg.errors import Skip, TagSegError, stop
from tagseg.features import FeatureKind
from tagseg.progress import Progress, silent
from tagseg.project import DEFAULT_NAME, SUFFIX, read_project
from tagseg.segmentation import Bank, Settings, missing_supervision, train_bank
from tagseg.segmentation.settings import Detail, Kernel, Method, Step
from tagseg.solvers import Solver
from tagseg.workflows.inputs import check_archive_output, read_examples
from tagseg.workflows.projects import train_project

log = logging.getLogger(__name__)


class Choices(TypedDict, total=False):
    """What is left out takes the project's setting, or the default."""

    features: FeatureKind
    method: Method
    kernel: Kernel
    solver: Solver
    detail: Detail
    more_filters: Step


def train(
    images: str | Path,
    output: str | Path | None = None,
    *,
    tags: str | Path | None = None,
    labels: str | Path | None = None,
    classes: str | Path | None = None,
    weights: str | Path | None = None,
    overwrite: bool = False,
    progress: Progress = silent,
    skip: Skip = stop,
    **choices: Unpack[Choices],
) -> Bank:
    """Learn a filter bank from a folder of images or a project, and save it at `output` if one is given.

    `tags` is a CSV file; without it an image's subfolder is its tag. `labels` is a folder of masks or
    strokes, whose values the file `classes` names.
    """
    source = Path(images)
    output, tags, labels, classes, weights = (
        Path(path) if path else None for path in (output, tags, labels, classes, weights)
    )
    if output:
        check_archive_output(output, "bank", overwrite=overwrite)

    project = source if source.suffix == SUFFIX else None
    if project and (tags or labels or classes):
        raise TagSegError(
            f"{project}: a project has its own labels. Leave out --tags, --labels and --classes."
        )
    if not project:
        examples, found = read_examples(
            source, tags=tags, labels=labels, classes=classes, progress=progress, skip=skip
        )
        if not (tags or labels):
            project = _project_instead(source, tagged=any(example.tags for example in examples))

    if project:
        settings = replace(read_project(project).snapshot.settings, **choices)
        bank = train_project(project, settings, weights=weights, progress=progress, skip=skip)
    elif next_step := missing_supervision(examples, found):
        raise TagSegError(f"{tags or labels or source}: too little to train on. {next_step}")
    else:
        bank = train_bank(examples, found, Settings(**choices), weights=weights, progress=progress, skip=skip)
    if output:
        bank.save(output)
    return bank


def _project_instead(folder: Path, *, tagged: bool) -> Path | None:
    """A folder whose subfolders give no tags stands for its project."""
    project = folder / DEFAULT_NAME
    if not project.is_file():
        if tagged:
            return None
        raise TagSegError(
            f"{folder}: no image is tagged. Give --tags CSV, sort the images into a subfolder per class, "
            "or tag them with `tagseg open`."
        )
    if tagged:
        log.info(
            "The subfolders are the tags. To train on your work in the window instead, name %s.", project
        )
        return None
    log.info("Training on the project %s.", project)
    return project
