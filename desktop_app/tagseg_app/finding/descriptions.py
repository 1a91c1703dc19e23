"""The folder's descriptors, kept in memory: every new tag asks for all of them again."""

import threading
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from tagseg.arrays import Floats
from tagseg.features.descriptors import Described, describe_all
from tagseg.workflows.collections import Collection
from tagseg.workflows.suggesting import Describe
from tagseg_app.current.cache import ByteCache
from tagseg_app.folder.document import Document
from tagseg_app.jobs import Task
from tagseg_app.learning.learner import Learner

_BUDGET = 160 << 20


class Descriptions:
    def __init__(self, document: Document, learner: Learner) -> None:
        self._document, self._learner = document, learner
        self._lock = threading.Lock()
        self._known = ByteCache[dict[str, Floats]](_BUDGET)
        document.replaced.connect(self._forget)

    @property
    def features(self) -> tuple[str, ...]:
        """A project that does without the download does so here too."""
        return ("dct",) if self._learner.settings.features == "dct" else ()

    @property
    def weights(self) -> Path | None:
        return self._learner.weights

    def collection(self) -> Callable[[], Collection]:
        """The readable images and their tags as they are now, to be gathered on a worker."""
        document = self._document
        names = list(filter(document.is_readable, document.names)) if document.problems else document.names
        return partial(Collection.of_project, document.root, names, document.snapshot)

    def for_task(self, task: Task) -> Describe:
        return partial(self._describe, task)

    def _describe(self, task: Task, paths: Sequence[Path], names: Sequence[str]) -> Described:
        known, keys = self._known, {path: f"{names} {path}" for path in paths}
        with self._lock:
            found = {path: arrays for path, key in keys.items() if (arrays := known.get(key)) is not None}
        new = [path for path in paths if path not in found]
        described = describe_all(new, names, weights=self.weights, progress=task.progress, skip=task.skip)
        with self._lock:
            for row, path in enumerate(described.paths):
                found[path] = {name: array[row].copy() for name, array in described.arrays.items()}
                known.put(keys[path], found[path], sum(array.nbytes for array in found[path].values()))
        return Described.of({path: found[path] for path in paths if path in found}, names)

    def _forget(self) -> None:
        """A job that is under way fills the old one."""
        self._known = ByteCache(_BUDGET)
