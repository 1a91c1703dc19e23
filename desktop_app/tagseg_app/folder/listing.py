"""Which images a folder holds, worked out off the GUI thread."""

import heapq
import posixpath
import re
import time
from collections.abc import Collection, Mapping, Set
from contextlib import suppress
from pathlib import Path

from tagseg.errors import TagSegError
from tagseg.images import files_of, is_image_name, is_mask, relative_name
from tagseg.project import Contents
from tagseg.project.survey import Survey, survey
from tagseg.workflows.projects import image_names
from tagseg.workflows.sources import Kind, kinds_of
from tagseg_app.jobs import Task

_LARGE = 1000
_SCREENFUL = 60


def glimpse(root: Path, files: Collection[str]) -> list[str]:
    """Roughly the first images of a large folder, to look at while every file's header is read."""
    if len(files) < _LARGE:
        return []
    first = heapq.nsmallest(_SCREENFUL, filter(is_image_name, files), key=_padded)
    return [name for name in first if not is_mask(root / name)]


def relist(
    root: Path, known: Mapping[str, Kind], changed: Set[str], pause: float, task: Task
) -> tuple[dict[str, Kind], list[str]]:
    """Every image's kind, in the folder's order, and the known images that the `changed` files are of."""
    time.sleep(pause)
    folders = {posixpath.dirname(name) for name in changed}
    kinds, replaced = {}, []
    for name in image_names(root):
        task.checkpoint()
        may_be_series = known.get(name, "photo") != "photo" and posixpath.dirname(name) in folders
        if name in known and (name in changed or (may_be_series and _uses(root, name, changed))):
            replaced.append(name)
        elif name in known:
            kinds[name] = known[name]
            continue
        kinds |= kinds_of(root, [name])
    return kinds, replaced


def check(contents: Contents, present: Collection[str], task: Task) -> Survey:
    """A file that has come back since the listing was not renamed, even if it now has a twin."""
    found = survey(contents, present, progress=task.checkpoint)
    renamed = {
        old: new
        for old, new in found.renamed.items()
        if old.casefold() == new.casefold() or not (contents.root / old).exists()
    }
    return Survey(found.replaced, renamed)


def _uses(root: Path, name: str, files: Set[str]) -> bool:
    with suppress(TagSegError, OSError):
        return any(relative_name(path, root) in files for path in files_of(root / name))
    return True


def _padded(name: str) -> str:
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), name.casefold())
