"""From a project to a tumor model and tumor masks. Models and projects match their classes by name."""

import hashlib
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np

from tagseg.arrays import UNLABELLED, Labels
from tagseg.classes import BACKGROUND
from tagseg.errors import Skip, TagSegError, stop
from tagseg.images import fingerprint, read_image
from tagseg.progress import Progress, silent
from tagseg.project import Annotation, Edit, Snapshot, StoredModel, edits
from tagseg.tumor import PARTS, TumorModel, outline, train_model
from tagseg.tumor.scan import Box, Case, Scan
from tagseg.workflows.sources import Sources
from tagseg.workflows.tumors import scan_of


def add_tumor_classes(snapshot: Snapshot, model: TumorModel | None) -> Edit:
    return edits.ensure_classes(snapshot, [each.name for each in (model.classes if model else PARTS)])


def tumor_edit(
    snapshot: Snapshot, name: str, model: TumorModel | None, make: Callable[[Snapshot], Edit]
) -> Edit:
    """`make`, in one step with the classes that it needs. It ties the image to the tumor model."""
    classes = partial(add_tumor_classes, model=model)
    edit = make(classes(snapshot).applied_to(snapshot))
    if not edit:
        return edit
    keep = partial(edits.choose_source, names=[name], source="tumor")
    return edits.together(snapshot, edit.title, classes, lambda _: edit, keep)


def fitting(boxes: Iterable[Box], shape: tuple[int, ...]) -> tuple[Box, ...]:
    """Less any that were drawn on a larger file of the same name."""
    return tuple(
        box
        for box in boxes
        if len(box) == len(shape) and all(span.stop <= size for span, size in zip(box, shape, strict=True))
    )


def tumor_mask(
    scan: Scan,
    snapshot: Snapshot,
    name: str,
    model: TumorModel | None,
    *,
    boxes: Sequence[Box] | None = None,
    weights: Path | None = None,
    progress: Progress = silent,
) -> Labels | None:
    """In the ids that the project has after `add_tumor_classes`. None if there is nothing to go by.

    `boxes` stand in for the saved ones.
    """
    annotation, shape = snapshot.annotation(name), scan.voxels.shape
    boxes = fitting(annotation.boxes if boxes is None else boxes, shape)
    strokes = annotation.strokes if annotation.strokes and annotation.strokes.shape == shape else None
    if not (model or boxes or (strokes and strokes.classes - {BACKGROUND.id})):
        return None
    completed = add_tumor_classes(snapshot, model).applied_to(snapshot)
    parts = model.classes if model else PARTS
    to_project = np.zeros(UNLABELLED + 1, np.uint16)
    # A stroke of a class that the model lacks still says "tumor".
    to_model = np.full(UNLABELLED + 1, parts[1].id, np.uint16)
    to_model[UNLABELLED] = UNLABELLED
    for part in parts:
        to_project[part.id] = completed.class_named(part.name).id
        to_model[to_project[part.id]] = part.id
    painted = strokes.to_array() if strokes else None
    guide = None if painted is None else to_model[painted]
    mask = to_project[
        outline(scan, model=model, boxes=boxes, strokes=guide, weights=weights, progress=progress)
    ]
    return mask if painted is None else np.where(painted == UNLABELLED, mask, painted)


def teachers(sources: Sources) -> dict[str, Annotation]:
    """The images whose accepted masks the tumor model learns from."""
    images = sources.snapshot.images
    accepted = (name for name, each in images.items() if each.accepted and name in sources.kinds)
    return {name: images[name] for name in sorted(name for name in accepted if sources.of(name) == "tumor")}


def current_tumor_model(
    root: Path,
    sources: Sources,
    *,
    weights: Path | None = None,
    progress: Progress = silent,
    skip: Skip = stop,
) -> tuple[TumorModel, StoredModel] | None:
    """The stored model if it came from a file or is up to date, else a new one, ready to store.

    None while no accepted mask holds a tumor.
    """
    snapshot, stored = sources.snapshot, sources.snapshot.tumor_model
    if stored and stored.is_imported:
        return TumorModel.load(stored.data), stored
    cases: dict[Callable[[], Case], Path] = {}
    said, ids = [], set[int]()
    for name, each in teachers(sources).items():
        assert each.accepted
        with suppress(TagSegError):
            said.append((fingerprint(root / name), each.accepted.digest))
            cases[partial(_case, root / name, each)] = root / name
            ids |= each.accepted.classes
    classes = [each for each in snapshot.classes.values() if each.id in ids]
    if not classes:
        return None
    lesson = hashlib.sha256(
        ascii((snapshot.tumor_method, snapshot.settings.features, classes, said)).encode()
    ).hexdigest()
    if stored and stored.lesson == lesson:
        with suppress(TagSegError):  # it can be made again
            return TumorModel.load(stored.data), stored
    model = train_model(
        list(cases),
        classes,
        method=snapshot.tumor_method,
        features=snapshot.settings.features,
        weights=weights,
        progress=progress,
        failed=lambda case, error: skip(cases[case], error),
    )
    return model, StoredModel(model.to_bytes(), lesson)


def _case(path: Path, annotation: Annotation) -> Case:
    scan, mask = scan_of(read_image(path)), annotation.accepted
    if not mask or mask.shape != scan.voxels.shape:
        raise TagSegError(f"{path}: has changed size since its mask was accepted. Outline it again.")
    return Case(scan, mask.to_array())
