"""Tags, masks and other tools' annotations into a project."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from tagseg.arrays import UNLABELLED, Labels
from tagseg.classes import class_key
from tagseg.errors import Skip, TagSegError, stop
from tagseg.formats import Tags, read_tags, subfolder_tags
from tagseg.formats.class_lists import class_file_for
from tagseg.formats.label_images import mask_folder_in
from tagseg.formats.readers import is_structured
from tagseg.formats.readers.matching import Matches, match_annotations
from tagseg.images import find_images, is_image_name
from tagseg.progress import Progress, silent
from tagseg.project import Project, Snapshot, TiledLabels, read_project
from tagseg.workflows.import_plan import ImportPlan, class_ids, listed
from tagseg.workflows.inputs import find_labels, named_images
from tagseg.workflows.sources import kinds_of

Undrawn = Literal["auto", "background", "unlabelled"]


class UnnamedValues(TagSegError):
    """Masks, with nothing to say which class each value stands for."""


def import_labels(
    source: str | Path,
    images: str | Path,
    *,
    classes: str | Path | None = None,
    undrawn: Undrawn = "auto",
    overwrite: bool = False,
    resume: bool = False,
    dry_run: bool = False,
    show: Callable[[str], object] | None = None,
    progress: Progress = silent,
    skip: Skip = stop,
) -> ImportPlan:
    """Add the labels in `source` to a project, or to the project of a folder of images, all or nothing.

    `source` is a table of tags, an annotation file, a folder of such files or of masks, or the folder
    of images itself, for its subfolders' names. `classes` names the values of masks. `undrawn` says what
    the pixels outside every shape are. `show` is given the plan in words before anything changes.
    If images have pixel labels already, `overwrite` replaces them and `resume` keeps them.
    """
    source, target = Path(source), Path(images)
    if overwrite and resume:
        raise TagSegError("--overwrite replaces existing labels and --resume keeps them. Choose one.")
    if target.is_file() and is_image_name(target.name):
        raise TagSegError(f"{target}: labels go into a project. Give the image's folder.")
    contents = read_project(target)
    importer = Importer(contents.root, contents.snapshot, progress, skip)
    plan = importer.plan(source, classes=Path(classes) if classes else None, undrawn=undrawn)
    if show:
        show(plan.describe(contents.snapshot))
    if plan.unmatched:
        skip(source, TagSegError(f"{source}: entries that match no image: {listed(plan.unmatched)}."))
    if not dry_run:
        with Project(target) as project:
            if (conflicts := plan.conflicts(project.snapshot)) and not (overwrite or resume):
                raise TagSegError(
                    f"Images that have pixel labels already: {listed(conflicts)}. Nothing was imported. "
                    "Give --overwrite to replace those labels, or --resume to keep them."
                )
            project.apply(plan.edit(project.snapshot, overwrite=overwrite))
            project.flush()
    return plan


@dataclass(frozen=True)
class Importer:
    """It reads, and changes nothing."""

    root: Path
    snapshot: Snapshot
    progress: Progress = silent
    skip: Skip = stop

    def plan(
        self, source: Path, *, classes: Path | Mapping[int, str] | None = None, undrawn: Undrawn = "auto"
    ) -> ImportPlan:
        if not source.exists():
            raise TagSegError(f"{source}: there is no such file or folder.")
        plan = self._read(source, classes, undrawn)
        if not plan.images:
            unmatched = [f"Match no image: {listed(plan.unmatched)}."] if plan.unmatched else []
            problem = f"{source}: has no usable labels for the images in {self.root}."
            raise TagSegError(" ".join([problem, *unmatched, *plan.notes]))
        return plan

    def subfolders(self) -> ImportPlan:
        tags = subfolder_tags(named_images(self.root))
        if not tags.by_image:
            raise TagSegError("No image is in a subfolder, so there are no names to tag with.")
        return _tagging("subfolder names", tags)

    def _read(self, source: Path, classes: Path | Mapping[int, str] | None, undrawn: Undrawn) -> ImportPlan:
        images = named_images(self.root)
        if source.is_file() and is_image_name(source.name):
            return self._masks(source, images, classes)
        if source.is_file() and not is_structured(source):
            return _tagging("table of tags", read_tags(source, images))
        matches = match_annotations(source, self.root, images, progress=self.progress, skip=self.skip)
        if matches.formats:
            return self._annotations(matches, undrawn)
        if source.resolve() == self.root:
            return self.subfolders()
        return self._masks(mask_folder_in(source), images, classes)

    def _masks(
        self, folder: Path, images: Mapping[str, Path], classes: Path | Mapping[int, str] | None
    ) -> ImportPlan:
        if not find_images(folder, masks=True):
            raise TagSegError(f"{folder}: holds no masks, and no annotation file that TagSeg can read.")
        if not (classes or class_file_for(folder)):
            raise UnnamedValues(
                f"{folder}: nothing names the masks' values. Give --classes: one name a line, from 0."
            )
        _, found = find_labels(images, folder, classes, progress=self.progress, skip=self.skip)
        ids = class_ids(self.snapshot, list(found.names.values()))
        by_value = {value: ids[name] for value, name in found.names.items()}
        plan = ImportPlan("masks", ids=ids, notes=[found.reading])
        return self._with_pixels(
            plan, list(found.by_image), lambda name: found.load(name, by_value, images[name])
        )

    def _annotations(self, matches: Matches, undrawn: Undrawn) -> ImportPlan:
        drawings = {name: each.drawing for name, each in matches.by_image.items()}
        drawn = [
            name
            for name, each in drawings.items()
            if each.shapes or (undrawn == "background" and not each.tags)
        ]
        ids = class_ids(self.snapshot, [name for each in drawings.values() for name in each.names])
        by_key = {class_key(name): class_id for name, class_id in ids.items()}
        # One reading for all: among outlined images, one with only a line in it is complete too.
        whole = any(drawings[name].whole for name in drawn) if undrawn == "auto" else undrawn == "background"
        notes = sorted({note for each in drawings.values() for note in each.notes})
        if drawn:
            notes.append(f"Pixels outside every shape are {'background' if whole else 'unlabelled'}.")
        if empty := sorted({name for name, each in drawings.items() if not each.tags}.difference(drawn)):
            notes.append(f"Have no shapes, and stay as they are: {listed(empty)}")
        plan = ImportPlan(
            " and ".join(sorted(matches.formats)),
            tags={name: each.tags for name, each in drawings.items() if each.tags},
            ids=ids,
            unmatched=matches.unmatched,
            notes=notes,
            whole=whole if drawn else None,
        )
        return self._with_pixels(
            plan, drawn, lambda name: matches.by_image[name].labels(self.root / name, by_key, whole=whole)
        )

    def _with_pixels(self, plan: ImportPlan, names: list[str], load: Callable[[str], Labels]) -> ImportPlan:
        masks: dict[str, TiledLabels] = {}
        strokes: dict[str, TiledLabels] = {}
        for done, name in enumerate(names):
            self.progress("Reading labels", done, len(names))
            try:
                labels = load(name)
            except TagSegError as error:
                self.skip(self.root / name, error)
                continue
            if labels.min() != UNLABELLED:
                (strokes if labels.max() == UNLABELLED else masks)[name] = TiledLabels.from_array(labels)
        self.progress("Reading labels", len(names), len(names))
        return replace(plan, masks=masks, strokes=strokes, scans=list(self._scans(masks | strokes)))

    def _scans(self, names: Iterable[str]) -> Iterator[str]:
        for name, kind in kinds_of(self.root, names).items():
            if (self.snapshot.annotation(name).source or ("bank" if kind == "photo" else "tumor")) == "tumor":
                yield name


def _tagging(format: str, tags: Tags) -> ImportPlan:
    return ImportPlan(
        format, tags.by_image, unmatched=[f"{cell} (line {line})" for line, cell in tags.unmatched]
    )
