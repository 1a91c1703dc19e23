"""The parts that make up an open project, wired together."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QAction, QKeyEvent
from PySide6.QtWidgets import QFileDialog, QSplitter, QVBoxLayout, QWidget

from tagseg.errors import TagSegError
from tagseg.features import WeightsUnavailable
from tagseg.project import Project, Source, edits
from tagseg_app import preferences
from tagseg_app.document import Document
from tagseg_app.jobs import Jobs, Lane
from tagseg_app.learner import Learner
from tagseg_app.outliner import Outliner
from tagseg_app.panels.banners import Banners
from tagseg_app.panels.classes import ClassPanel
from tagseg_app.panels.grid import Grid
from tagseg_app.panels.source import SourceSwitch
from tagseg_app.panels.stage import Stage
from tagseg_app.panels.status import Status
from tagseg_app.review import Review
from tagseg_app.theme import plain_label
from tagseg_app.tools import BOX, TAG, Tool
from tagseg_app.tools.toolbox import Toolbox
from tagseg_app.transfers import Transfers
from tagseg_app.tumor_learner import TumorLearner
from tagseg_app.tumor_transfers import TumorTransfers


class Workspace(QWidget):
    changed = Signal()
    """Something happened that may enable, disable or tick a command."""

    def __init__(
        self, project: Project, jobs: Jobs, banners: Banners, actions: Mapping[str, QAction]
    ) -> None:
        super().__init__()
        self._banners = banners
        self.document = document = Document(project, jobs, self)
        self.learner = Learner(document)
        self.tumors = TumorLearner(document, self.learner)
        self.review = Review(document, self.learner, Outliner(document, self.tumors))
        self.toolbox = Toolbox(document)
        self.transfers = Transfers(document, self.learner, banners, self)
        self.tumor_transfers = TumorTransfers(document, self.learner, self.transfers, self)
        self.source = SourceSwitch(actions)
        self.classes = ClassPanel(document, self.toolbox)
        self.grid = Grid(document)
        self.stage = Stage(document, self.review, self.toolbox, actions)
        self.status = Status(document, self.learner, self.tumors)
        self.hint = plain_label(role="hint", wrap=True)
        self._lay_out()

        for signal in (
            document.edited,
            document.listed,
            document.selected,
            self.learner.changed,
            self.tumors.changed,
            self.review.overlay_changed,
            self.toolbox.changed,
        ):
            signal.connect(self._refresh)
        document.refused.connect(self._show_refusal)
        document.edited.connect(self._clear_refusal)
        self.classes.name_field.left.connect(self.grid.setFocus)
        self.status.export_cancelled.connect(self.transfers.cancel_export)
        for field in (self.stage.scan_bar.width_field, self.stage.scan_bar.level_field):
            field.editingFinished.connect(self.grid.setFocus)
        self.setFocusProxy(self.grid)
        self._refresh()

    def shut_down(self) -> None:
        if self.document.current is not None:
            preferences.set_last_image(self.document.project.path, self.document.current)
        self.learner.stop()
        self.tumors.stop()
        self.document.jobs.cancel(*Lane)
        self.document.project.close()
        self.hide()
        self.deleteLater()

    def configure(self, **changes: str) -> None:
        self.document.configure(replace(self.document.snapshot.settings, **changes))  # type: ignore[arg-type]

    def choose_source(self, source: Source) -> None:
        self.document.edit(lambda now: edits.choose_source(now, self.document.selection, source))

    def take(self, tool: Tool) -> None:
        """A brush needs classes to paint with."""
        if tool.sized and self.review.outliner.in_charge and not self.document.snapshot.classes:
            self.review.outliner.add_classes()
        self.toolbox.take(tool)

    def choose_weights(self) -> None:
        if folder := QFileDialog.getExistingDirectory(self, "Choose the folder that holds the weights"):
            self.learner.use_weights(Path(folder))

    def go_to_least_certain(self) -> None:
        if name := self.learner.least_certain():
            self.document.go_to(name)
        else:
            message = (
                "No other image is left to review." if self.learner.is_idle else "No image is ranked yet."
            )
            self._banners.post("refusal", message, alarm=False)

    def withdraw(self) -> None:
        self.document.edit(lambda now: edits.withdraw(now, self.document.selection))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        self._hold(event, held=True)

    def keyReleaseEvent(self, event: QKeyEvent) -> None:
        self._hold(event, held=False)

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.WindowDeactivate:  # the release will go to another window
            self.stage.hide_overlay(False)
            self.stage.hold_space(False)
        return super().event(event)

    def _hold(self, event: QKeyEvent, *, held: bool) -> None:
        if event.isAutoRepeat():
            return
        if event.key() == Qt.Key.Key_S:
            self.stage.hide_overlay(held)
        elif event.key() == Qt.Key.Key_Space:
            self.stage.hold_space(held)
        else:
            event.ignore()

    def _lay_out(self) -> None:
        side = self.classes.layout()
        assert side is not None
        side.addWidget(self.source)
        side.addWidget(self.hint)
        splitter = QSplitter(childrenCollapsible=False, handleWidth=1)
        for stretch, part in ((0, self.classes), (1, self.grid), (3, self.stage)):
            splitter.addWidget(part)
            splitter.setStretchFactor(splitter.count() - 1, stretch)
        splitter.setSizes([224, 408, 734])
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)
        column.addWidget(splitter, 1)
        column.addWidget(self.status)

    def _refresh(self) -> None:
        self.hint.setText(self._next_step())
        self._show_training_error()
        self.changed.emit()

    def _next_step(self) -> str:
        document, learner = self.document, self.learner
        if not document.names:
            empty = "There are no images in this folder. Choose another with File > Open folder."
            return empty if document.scanned else "Looking for images…"
        if self.review.accepted is None and (self.review.outliner.in_charge or self.toolbox.tool is BOX):
            return self._next_tumor_step()
        if not document.snapshot.classes:
            return (
                "Name what you are looking for: type it above, and press Enter.\n\n"
                "Already tagged? The File menu takes tags from subfolder names or a CSV file."
            )
        if self.review.accepted is not None:
            return "This mask is accepted. Painting corrects it; Shift+Enter hands it back to the model."
        if self.toolbox.tool is not TAG:
            return "Number keys choose the class; 0 paints background. [ and ] set the size. T tags again."
        if learner.bank:
            return "N shows the least certain image. Paint over mistakes with B, and press Enter to accept."
        how = "Select thumbnails, and press a class's number to tag them; 0 for none of these."
        return f"{learner.next_step}\n\n{how}" if learner.next_step and document.snapshot.images else how

    def _next_tumor_step(self) -> str:
        outliner = self.review.outliner
        if outliner.problem:
            return outliner.problem
        if self.toolbox.tool.sized:
            between = " I fills in between corrected slices." if self.review.is_volume else ""
            return f"Number keys choose the class; 0 paints background.{between} Enter accepts the scan."
        if outliner.boxes:
            return "Make the box hold the whole tumor. Correct with B, and press Enter to accept."
        if outliner.mask is not None:
            return "The model searched this scan. Press Enter to accept, or R to drag a box round the tumor."
        find = "Scroll to the tumor's widest slice. " if self.review.is_volume else ""
        return f"{find}Press R, and drag a box round the tumor.\n\nNot a tumor? Name classes above, and tag."

    def _show_training_error(self) -> None:
        error = self.learner.error or self.tumors.error
        if error is None:
            self._banners.dismiss("training")
            return
        offers = {"Try again": self.learner.resume if self.learner.error else self.tumors.retry}
        if isinstance(error, WeightsUnavailable):
            offers["Choose weights folder…"] = self.choose_weights
            offers["Use dct features"] = lambda: self.configure(features="dct")
        self._banners.post("training", str(error), offers, closable=False)

    def _show_refusal(self, error: TagSegError) -> None:
        self._banners.post("refusal", str(error))

    def _clear_refusal(self) -> None:
        self._banners.dismiss("refusal")
