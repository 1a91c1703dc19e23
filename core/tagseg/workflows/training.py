"""From tagged images, or a project, to a filter bank."""

from dataclasses import replace
from pathlib import Path
from typing import TypedDict, Unpack

from tagseg.errors import Skip, TagSegError, stop
from tagseg.features import FeatureKind
from tagseg.progress import Progress, silent
from tagseg.project import SUFFIX, read_project
from tagseg.segmentation import Bank, Settings, missing_supervision, train_bank
from tagseg.segmentation.settings import Detail, Kernel, Method, Step
from tagseg.solvers import Solver
from tagseg.workflows.cluster import on_cluster
from tagseg.workflows.inputs import check_archive_output, project_instead, read_examples
from tagseg.workflows.projects import train_project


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
    scheduler: str | None = None,
    overwrite: bool = False,
    progress: Progress = silent,
    skip: Skip = stop,
    **choices: Unpack[Choices],
) -> Bank:
    """Learn a filter bank from a folder of images or a project, and save it at `output` if one is given.

    `tags` is a CSV file; without it an image's subfolder is its tag. `labels` is a folder of masks or
    strokes, whose values the file `classes` names. The workers of the Dask `scheduler` compute the features.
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
            tagged = any(example.tags for example in examples)
            project = project_instead(source, tagged=tagged)
            if not (project or tagged):
                raise TagSegError(
                    f"{source}: no image is tagged. Give --tags CSV, sort the images into a subfolder per "
                    "class, or tag them with `tagseg open`."
                )

    if not project and (next_step := missing_supervision(examples, found)):
        raise TagSegError(f"{tags or labels or source}: too little to train on. {next_step}")
    with on_cluster(scheduler, recall=True):
        if project:
            settings = replace(read_project(project).snapshot.settings, **choices)
            bank = train_project(project, settings, weights=weights, progress=progress, skip=skip)
        else:
            bank = train_bank(
                examples, found, Settings(**choices), weights=weights, progress=progress, skip=skip
            )
    if output:
        bank.save(output)
    return bank
