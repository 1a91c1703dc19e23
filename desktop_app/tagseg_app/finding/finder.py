"""Reorders the grid by likeness to an image or a region, or down to the near-duplicates."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import numpy as np
from PySide6.QtCore import QObject, Signal

from tagseg.arrays import Floats, Rgb
from tagseg.errors import TagSegError
from tagseg.features.descriptors import Described, describe_pixels
from tagseg.recognition.indexes import Explaining, Index, best_first
from tagseg.recognition.methods import SEARCHES
from tagseg.workflows.searching import build_index, duplicates_among
from tagseg_app.finding.descriptions import Descriptions
from tagseg_app.folder.document import Document
from tagseg_app.folder.query import Ranking
from tagseg_app.folder.worklist import Worklist
from tagseg_app.jobs import Lane, Task

T = TypeVar("T")

_NO_SPOTS = np.zeros((0, 4), np.float32)


@dataclass(frozen=True, eq=False)
class _Catalogue:
    key: tuple[object, ...]
    """All that the index depends on."""
    names: list[str]
    index: Index


class Finder(QObject):
    changed = Signal()
    """`method` or `spots` changed."""
    ranked = Signal()
    reported = Signal(str)

    def __init__(self, document: Document, worklist: Worklist, descriptions: Descriptions) -> None:
        super().__init__(document)
        self._document, self._worklist, self._descriptions = document, worklist, descriptions
        self.method = "default"
        self.spots: Floats = _NO_SPOTS
        """The patches of the current image that made it like the query: see `Explaining`."""
        self._catalogue: _Catalogue | None = None
        self._query: Described | None = None
        self._replacements = 0
        document.moved.connect(self._explain)
        document.replaced.connect(self._forget)
        worklist.changed.connect(self._follow_order)

    def use_method(self, method: str) -> None:
        self.method = method
        self.changed.emit()

    def find_like_current(self) -> None:
        if name := self._document.current:
            path, descriptions = self._document.root / name, self._descriptions
            self._find(f"like {name}", lambda task, names: descriptions.for_task(task)([path], names))

    def find_like_region(self, rgb: Rgb) -> None:
        weights = self._descriptions.weights
        self._find(
            "like the region",
            lambda _, names: Described.of({Path(): describe_pixels(rgb, names, weights)}, names),
        )

    def find_duplicates(self) -> None:
        gather, descriptions = self._descriptions.collection(), self._descriptions

        def work(task: Task) -> Ranking:
            names = gather().names
            groups = duplicates_among(list(names), descriptions.for_task(task), task.progress)
            notes = {names[path]: f"set {number}" for number, group in enumerate(groups, 1) for path in group}
            return Ranking("near-duplicates", list(notes), notes)

        self._start(work, self._show_duplicates, "Finding near-duplicates")

    def _find(self, title: str, ask: Callable[[Task, tuple[str, ...]], Described]) -> None:
        document, descriptions, method = self._document, self._descriptions, SEARCHES[self.method]
        names, gather = method.reading(descriptions.features), descriptions.collection()
        known, replacements = self._catalogue, self._replacements

        def work(task: Task) -> tuple[_Catalogue, Described, Ranking]:
            collection = gather()
            tags = collection.tags if method.tags != "ignored" else None
            key = (method, names, replacements, collection.names, tags)
            catalogue = known
            if catalogue is None or catalogue.key != key:
                paths, index = build_index(
                    collection, method, names, descriptions.for_task(task), task.progress
                )
                catalogue = _Catalogue(key, [collection.names[path] for path in paths], index)
            if not (query := ask(task, names)):
                raise TagSegError("This image cannot be read, so nothing can be compared with it.")
            order = best_first(catalogue.index.scores(query, task.progress)[0], len(catalogue.names))
            return catalogue, query, Ranking(title, [catalogue.names[row] for row in order.tolist()])

        if document.scanned:
            self._start(work, self._show_ranking, "Finding similar images")

    def _start(self, work: Callable[[Task], T], done: Callable[[T], None], title: str) -> None:
        self._document.jobs.start(Lane.SEARCH, work, done, self._document.refused.emit, title=title)

    def _show_ranking(self, found: tuple[_Catalogue, Described, Ranking]) -> None:
        self._catalogue, query, ranking = found
        self._worklist.rank(ranking)
        self._query = query
        self.ranked.emit()
        self._explain()

    def _show_duplicates(self, ranking: Ranking) -> None:
        if ranking.names:
            self._query = None
            self._worklist.rank(ranking)
            self.ranked.emit()
            self._explain()
        else:
            self.reported.emit("No two images are near-duplicates.")

    def _forget(self) -> None:
        """Counted, because a search that is under way will yet bring an index of the old files."""
        self._catalogue = None
        self._replacements += 1

    def _follow_order(self) -> None:
        if self._query and not self._worklist.ranking:
            self._query = None
            self._explain()

    def _explain(self) -> None:
        catalogue, query = self._catalogue, self._query
        name, jobs = self._document.current, self._document.jobs
        jobs.cancel(Lane.EXPLAIN)
        if len(self.spots):
            self._show_spots(_NO_SPOTS)
        if (
            query
            and catalogue
            and isinstance(index := catalogue.index, Explaining)
            and name in catalogue.names
        ):
            row = catalogue.names.index(name)
            jobs.start(Lane.EXPLAIN, lambda _: index.explain(query, row), self._show_spots, lambda _: None)

    def _show_spots(self, spots: Floats) -> None:
        self.spots = spots
        self.changed.emit()
