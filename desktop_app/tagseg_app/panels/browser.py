"""The middle column: the thumbnails, the bar that filters them, and what is done to many at once."""

from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QHBoxLayout, QProgressBar, QPushButton, QVBoxLayout, QWidget

from tagseg.project import edits
from tagseg_app.finding.finder import Finder
from tagseg_app.finding.suggestion_bar import SuggestionBar
from tagseg_app.finding.suggestions import Suggestions
from tagseg_app.folder.bulk_accept import BulkAccept
from tagseg_app.folder.previews import Previews
from tagseg_app.folder.worklist import Worklist
from tagseg_app.panels.filter_bar import FilterBar
from tagseg_app.panels.grid import Grid
from tagseg_app.theme import plain_label

if TYPE_CHECKING:
    from tagseg_app.workspace import Workspace

_POLL_MS = 100


class Browser(QWidget):
    def __init__(self, work: "Workspace") -> None:
        super().__init__()
        self._document = document = work.document
        self._review, self._learner = work.review, work.learner
        self.worklist = Worklist(document, work.learner)
        self.suggestions = Suggestions(document, work.learner, work.descriptions)
        self.finder = Finder(document, self.worklist, work.descriptions)
        self.suggestion_bar = SuggestionBar(self.suggestions, self.worklist)
        self.grid = Grid(document, self.worklist, self.suggestions)
        self.previews = Previews(document, work.learner, self.grid.masks)
        self.bulk = BulkAccept(document, work.learner, work.tumors)
        self.bar = FilterBar(document, self.worklist, self.previews)
        self.note = plain_label(role="hint", wrap=True)
        self.button = QPushButton()
        self.button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self._progress = QProgressBar(textVisible=False)
        self._progress.setFixedHeight(6)
        self._progress.setAccessibleName("Masks accepted so far")
        self._foot = QWidget()
        self._lay_out()

        self._poll = QTimer(self, singleShot=True, interval=_POLL_MS)
        self._poll.timeout.connect(self._show_foot)
        self.button.clicked.connect(self._accept_or_cancel)
        self.bulk.reported.connect(self.tell)
        self.finder.reported.connect(self.tell)
        self.finder.ranked.connect(self.grid.scrollToTop)
        self.suggestion_bar.threshold.editingFinished.connect(self.grid.setFocus)
        self.bar.search.left.connect(self.grid.setFocus)
        self.bar.filtered.connect(self.grid.reveal_current)
        self.bar.sorted.connect(self.grid.scrollToTop)
        self.grid.looked.connect(self.previews.refresh)
        self.previews.changed.connect(self._show_masks)
        document.selected.connect(self.note.hide)
        document.selected.connect(self._show_foot)
        self.setFocusProxy(self.grid)
        self._show_masks()
        self._show_foot()

    @property
    def is_flagged(self) -> bool:
        return self._document.snapshot.annotation(self._document.current or "").flagged

    def tell(self, message: str) -> None:
        """Below the grid, until the selection changes."""
        self.note.setText(message)
        self.note.show()

    def find_by_name(self) -> None:
        self.bar.search.setFocus()
        self.bar.search.selectAll()

    def go_to_least_certain(self) -> None:
        if name := self.worklist.least_certain():
            self._document.go_to(name)
        elif self._learner.is_idle:
            self.tell(f"No other image is left to review{' in this filter' if self.worklist.filter else ''}.")
        else:
            self.tell("The images are still being ranked.")

    def toggle_flag(self) -> None:
        """Flag the selection or, if all of it is flagged already, take the flags off."""
        document = self._document
        names = document.selection
        flagged = all(document.snapshot.annotation(name).flagged for name in names)
        document.edit(lambda now: edits.flag(now, names, not flagged))

    def accept_suggested(self) -> None:
        document = self._document
        if names := list(self.suggestions.standing(document.selection)):
            self.suggestions.accept(names)
            if len(document.selection) == 1:
                document.step(1)
        else:
            self.suggestions.resume()
            self.tell(self.suggestions.why_none(document.selection))

    def accept_selected(self) -> None:
        self.note.hide()
        self.bulk.start(patches=self._review.view == "patches")
        self._show_foot()

    def _accept_or_cancel(self) -> None:
        if self.bulk.task:
            self.bulk.cancel()
            self.tell("Cancelled. Nothing was accepted.")
            self._show_foot()
        elif self.bulk.can_start:
            self.accept_selected()

    def _show_masks(self) -> None:
        self.grid.show_masks(self.previews.enabled)

    def _show_foot(self) -> None:
        task, count = self.bulk.task, len(self._document.selection)
        self._foot.setVisible(bool(task) or count > 1)
        self._progress.setVisible(bool(task))
        if task:
            self._progress.setRange(0, task.stage[2])
            self._progress.setValue(task.stage[1])
            self._poll.start()
        self.button.setText("Cancel" if task else f"Accept {count:,} selected")
        self.button.setAccessibleName(self.button.text())
        self.button.setToolTip(
            "Stop, and accept none of them" if task else "Freeze their masks, in one undo step"
        )

    def _lay_out(self) -> None:
        row = QHBoxLayout(self._foot)
        row.setContentsMargins(8, 6, 8, 6)
        row.addWidget(self._progress, 1)
        row.addWidget(self.button)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)
        for part in (self.bar, self.grid, self.note, self.suggestion_bar, self._foot):
            column.addWidget(part, stretch=part is self.grid)
        self.note.hide()
