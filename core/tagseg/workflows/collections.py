"""Images with their tags, from a folder, a tag file or a project."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from tagseg.arrays import Flags
from tagseg.classes import BACKGROUND, LabelClass
from tagseg.errors import Skip, TagSegError, stop
from tagseg.formats import check_output
from tagseg.images import is_image_name, relative_name
from tagseg.progress import silent
from tagseg.project import SUFFIX, Snapshot, read_project
from tagseg.workflows.inputs import named_images, project_instead, read_examples


@dataclass(frozen=True)
class Collection:
    names: Mapping[Path, str]
    """Every image, with its relative name."""
    tags: Mapping[Path, frozenset[int]]
    """Class ids, of the images that have any."""
    classes: Sequence[LabelClass]

    @classmethod
    def of_project(cls, root: Path, names: Iterable[str], snapshot: Snapshot) -> "Collection":
        paths = {root / name: name for name in names}
        tags = {path: ids for path, name in paths.items() if (ids := snapshot.annotation(name).classes)}
        return cls(paths, tags, snapshot.all_classes)

    @property
    def untagged(self) -> list[Path]:
        return [path for path in self.names if path not in self.tags]

    def matrix(self, paths: Sequence[Path]) -> tuple[list[LabelClass], Flags]:
        """The classes that any of `paths` is tagged with, and (paths, classes) flags."""
        tags = [self.tags.get(path, frozenset()) for path in paths]
        used = frozenset().union(*tags)
        classes = [label for label in self.classes if label.id in used]
        columns = {label.id: column for column, label in enumerate(classes)}
        flags = np.zeros((len(paths), len(classes)), bool)
        for row, ids in enumerate(tags):
            flags[row, [columns[each] for each in ids]] = True
        return classes, flags


def read_collection(source: Path, tags: Path | None, skip: Skip) -> Collection:
    """Without `tags`, subfolders are the tags or, where there are none, those of the folder's project."""
    if source.suffix == SUFFIX:
        if tags:
            raise TagSegError(f"{source}: a project has its own tags. Leave out --tags.")
        contents = read_project(source)
        return Collection.of_project(contents.root, named_images(contents.root), contents.snapshot)
    examples, classes = read_examples(
        source, tags=tags, labels=None, classes=None, progress=silent, skip=skip
    )
    tagged = {example.path: example.tags for example in examples if example.tags}
    if not tags and (project := project_instead(source, tagged=bool(tagged))):
        return read_collection(project, None, skip)
    return Collection(
        {e.path: relative_name(e.path, source) for e in examples}, tagged, [BACKGROUND, *classes]
    )


def read_subjects(source: Path, *, untagged: bool = False) -> dict[Path, str]:
    """The images that a job is about, with their names. Of a project, the `untagged` ones if asked."""
    if source.suffix != SUFFIX:
        return {path: name for name, path in named_images(source).items()}
    collection = read_collection(source, None, stop)
    return {path: collection.names[path] for path in (collection.untagged if untagged else collection.names)}


def check_table_output(output: Path, tags: Path | None, *, overwrite: bool) -> None:
    if is_image_name(output.name) or output.suffix.lower() in (SUFFIX, ".npz"):
        raise TagSegError(f"{output}: a table by this name could replace your data. End it with .csv.")
    if tags and output.exists() and tags.exists() and output.samefile(tags):
        raise TagSegError(f"{output}: holds your own tags, which would be lost. Choose another name.")
    check_output(output, overwrite=overwrite)
