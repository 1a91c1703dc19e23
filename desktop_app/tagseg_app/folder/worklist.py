"""The images being worked through: the folder, filtered and sorted, and steady under the user's hands."""

from collections.abc import Iterable
from dataclasses import replace

from PySide6.QtCore import QObject, Signal

from tagseg.classes import BACKGROUND
from tagseg_app.folder.document import Document
from tagseg_app.folder.query import Filter, Order, Ranking, ordered
from tagseg_app.learning.learner import Learner


class Worklist(QObject):
    """Sorts only when asked: were an accepted image to jump to the end, Enter would lose its place."""

    changed = Signal()

    def __init__(self, document: Document, learner: Learner) -> None:
        super().__init__(document)
        self._document, self._learner = document, learner
        self.filter = Filter()
        self.order: Order = "name"
        self.ranking: Ranking | None = None
        """It stands in for `order`."""
        self.passing: list[str] = []
        self.may_be_unsorted = False
        self._sorted: list[str] = []
        self._offered: set[str] = set()
        document.listed.connect(self._relist)
        document.edited.connect(self._on_edit)
        document.moved.connect(self._make_room)
        learner.ranked.connect(self._on_ranked)
        learner.trained.connect(self._start_over)

    def narrow(self, wanted: Filter) -> None:
        document, self.filter = self._document, wanted
        if document.scanned:
            self._show(kept=())
            if self.passing and document.current not in document.shown_rows:
                document.go_to(self.passing[0])

    def rank(self, ranking: Ranking) -> None:
        self.ranking, self.may_be_unsorted = ranking, False
        self._lead_with(ranking.names)
        self.narrow(self.filter)

    def sort(self, order: Order) -> None:
        document, self.order, self.may_be_unsorted = self._document, order, False
        self.ranking = None
        if document.scanned:
            self._sorted = ordered(document.names, order, document.snapshot, self._learner.uncertainties)
            self._show(document.lingering)

    def least_certain(self) -> str | None:
        """Of those that pass the filter and are not accepted. Asked again, it gives the next."""
        document, doubts = self._document, self._learner.uncertainties
        done = {document.current, *(name for name, each in document.snapshot.images.items() if each.accepted)}
        left = [name for name in self.passing if name in doubts and name not in done]
        if self._offered.issuperset(left):
            self._offered.clear()
        name = max((name for name in left if name not in self._offered), key=doubts.__getitem__, default=None)
        if name is not None:
            self._offered.add(name)
        return name

    def _start_over(self) -> None:
        self._offered.clear()

    def _relist(self) -> None:
        document = self._document
        if (self.order == "name" and not self.ranking) or not self._sorted:
            self._sorted = document.names
        else:
            self._lead_with(self._sorted)
        self.may_be_unsorted = self._is_keyed
        self._show(document.lingering)

    @property
    def _is_keyed(self) -> bool:
        """Whether the order follows the user's labels, or what is learnt from them."""
        return self.order != "name" and not self.ranking

    def _lead_with(self, names: list[str]) -> None:
        document, known = self._document, set(names)
        rest = [name for name in document.names if name not in known]
        self._sorted = [name for name in names if name in document.rows] + rest

    def _on_edit(self) -> None:
        document = self._document
        if self.filter.class_id not in (None, BACKGROUND.id, *document.snapshot.classes):
            self.filter = replace(self.filter, class_id=None)
        self.may_be_unsorted |= self._is_keyed
        if document.scanned:
            self._show([*document.selection, document.current or ""])

    def _on_ranked(self) -> None:
        if self.order == "uncertainty" and self._is_keyed and not self.may_be_unsorted:
            self.may_be_unsorted = True
            self.changed.emit()

    def _make_room(self) -> None:
        """Undo, or another panel, may go to an image that the filter hides."""
        document = self._document
        if document.current is not None and document.current not in document.shown_rows:
            self._show([document.current])

    def _show(self, kept: Iterable[str]) -> None:
        document = self._document
        notes = self.ranking and self.ranking.notes
        listed = [name for name in self._sorted if name in notes] if notes else self._sorted
        self.passing = shown = self.filter.passing(listed, document.snapshot)
        lingering: set[str] = set()
        if len(shown) < len(self._sorted):
            passing = set(shown)
            if lingering := {name for name in kept if name not in passing and name in document.rows}:
                shown = [name for name in self._sorted if name in passing or name in lingering]
        document.arrange(shown, lingering)
        self.changed.emit()
