"""The parts that make up an open project, wired together."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QTimer, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFileDialog, QVBoxLayout, QWidget

from tagseg.errors import TagSegError
from tagseg.features import WeightsUnavailable
from tagseg.project import Project, Source, edits
from tagseg_app import advice, preferences
from tagseg_app.current.outliner import Outliner
from tagseg_app.current.review import Review
from tagseg_app.exchange.transfers import Transfers
from tagseg_app.exchange.tumor_transfers import TumorTransfers
from tagseg_app.finding.descriptions import Descriptions
from tagseg_app.folder.document import Document
from tagseg_app.jobs import Jobs, Lane
from tagseg_app.keys.held_keys import HeldKeys
from tagseg_app.keys.keymap import HOLD_HIDE, HOLD_PAN, Keymap
from tagseg_app.learning.learner import Learner
from tagseg_app.learning.tumor_learner import TumorLearner
from tagseg_app.panels.banners import Banners
from tagseg_app.panels.browser import Browser
from tagseg_app.panels.classes import ClassPanel
from tagseg_app.panels.columns import Columns
from tagseg_app.panels.inspector import Inspector
from tagseg_app.panels.source import SourceSwitch
from tagseg_app.panels.stage import Stage
from tagseg_app.panels.status import Status
from tagseg_app.theme import plain_label
from tagseg_app.tools import Tool
from tagseg_app.tools.toolbox import Toolbox

_BEFORE_PICTURE = {Lane.FOLDER, Lane.DRAFT, Lane.PICTURE}


class Workspace(QWidget):
    changed = Signal()
    """Something happened that may enable, disable or tick a command."""

    def __init__(
        self, project: Project, jobs: Jobs, banners: Banners, actions: Mapping[str, QAction], keymap: Keymap
    ) -> None:
        super().__init__()
        self.banners, self.commands, self.keymap = banners, actions, keymap
        jobs.hold(*set(Lane) - _BEFORE_PICTURE)
        self.document = document = Document(project, jobs, self)
        self.learner = Learner(document)
        self.tumors = TumorLearner(document, self.learner)
        self.review = Review(document, self.learner, Outliner(document, self.tumors))
        self.toolbox = Toolbox(document)
        self.transfers = Transfers(document, self.learner, banners, self)
        self.tumor_transfers = TumorTransfers(document, self.learner, self.transfers, self)
        self.source = SourceSwitch(actions)
        self.classes = ClassPanel(document, self.toolbox, self.review)
        self.descriptions = Descriptions(document, self.learner)
        self.browser = Browser(self)
        self.grid = self.browser.grid
        self.stage = Stage(document, self.review, self.toolbox, actions)
        self.inspector = Inspector(self)
        self.columns = Columns(self.classes, self.browser, self.stage, self.inspector)
        toggles = (actions["panel.browser"], actions["panel.inspector"])
        self.status = Status(document, self.learner, self.tumors, toggles)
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
            self.browser.suggestions.changed,
            self.browser.finder.changed,
            keymap.changed,
        ):
            signal.connect(self._refresh)
        for signal in (document.listed, document.problems_changed, self.review.picture_changed):
            signal.connect(self._release_jobs)
        HeldKeys(self, keymap, {HOLD_HIDE.id: self.stage.hide_overlay, HOLD_PAN.id: self.stage.hold_space})
        self.toolbox.region_chosen.connect(self.browser.finder.find_like_region)
        self.browser.finder.changed.connect(self._show_spots)
        self.columns.rearranged.connect(self._show_layout)
        document.refused.connect(self._show_refusal)
        document.edited.connect(self._clear_refusal)
        self.classes.name_field.left.connect(self.setFocus)
        self.status.export_cancelled.connect(self.transfers.cancel_export)
        for field in (self.stage.scan_bar.width_field, self.stage.scan_bar.level_field):
            field.editingFinished.connect(self.setFocus)
        self.setFocusProxy(self.grid)
        self._refresh()

    def shut_down(self) -> None:
        self.review.finish_edits()
        if self.document.current is not None:
            preferences.set_last_image(self.document.project.path, self.document.current)
        self.learner.stop()
        self.tumors.stop()
        self.browser.suggestions.stop()
        self.document.jobs.cancel(*Lane)
        self.document.project.close()
        self.hide()
        self.deleteLater()

    def configure(self, **changes: str) -> None:
        self.document.configure(replace(self.document.snapshot.settings, **changes))  # type: ignore[arg-type]

    def choose_source(self, source: Source) -> None:
        self.document.edit(lambda now: edits.choose_source(now, self.document.selection, source))

    def take(self, tool: Tool) -> None:
        """A tool needs classes to paint with."""
        if tool.paints and self.review.outliner.in_charge and not self.document.snapshot.classes:
            self.review.outliner.add_classes()
        self.toolbox.take(tool)

    def choose_weights(self) -> None:
        if folder := QFileDialog.getExistingDirectory(self, "Choose the folder that holds the weights"):
            self.learner.use_weights(Path(folder))

    def withdraw(self) -> None:
        self.document.edit(lambda now: edits.withdraw(now, self.document.selection))

    def _release_jobs(self) -> None:
        """The model's libraries would take the processor from the first picture, so that is drawn first."""
        document, name = self.document, self.document.current
        nothing_to_show = document.scanned and (name is None or not document.is_readable(name))
        if document.jobs.is_holding and (self.review.subject or nothing_to_show):
            QTimer.singleShot(0, self, self._draw_and_release)

    def _draw_and_release(self) -> None:
        if not self.isHidden():  # or it has been shut down, and the jobs are another project's
            self.stage.canvas.repaint()
            self.document.jobs.release()

    def _show_spots(self) -> None:
        self.stage.canvas.show_spots(self.browser.finder.spots)

    def _show_layout(self) -> None:
        self.setFocusProxy(self.grid if self.columns.is_open("browser") else self.stage.canvas)
        self.changed.emit()

    def _lay_out(self) -> None:
        side = self.classes.layout()
        assert side is not None
        side.addWidget(self.source)
        side.addWidget(self.hint)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)
        column.addWidget(self.columns, 1)
        column.addWidget(self.status)

    def _refresh(self) -> None:
        self.hint.setText(advice.next_step(self))
        self._show_training_error()
        self.changed.emit()

    def _show_training_error(self) -> None:
        error = self.learner.error or self.tumors.error
        if error is None:
            self.banners.dismiss("training")
            return
        offers = {"Try again": self.learner.resume if self.learner.error else self.tumors.retry}
        if isinstance(error, WeightsUnavailable):
            offers["Choose weights folder…"] = self.choose_weights
            offers["Use dct features"] = lambda: self.configure(features="dct")
        self.banners.post("training", str(error), offers, closable=False)

    def _show_refusal(self, error: TagSegError) -> None:
        self.banners.post("refusal", str(error))

    def _clear_refusal(self) -> None:
        self.banners.dismiss("refusal")
