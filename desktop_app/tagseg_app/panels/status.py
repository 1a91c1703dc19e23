"""The foot of the window: the counts, what is running, and whether the work is saved."""

from collections.abc import Iterable

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFrame, QHBoxLayout, QProgressBar, QSizePolicy, QToolButton

from tagseg.features.deep import device_in_use
from tagseg.progress import TimeLeft
from tagseg_app.folder.document import Document
from tagseg_app.jobs import Lane
from tagseg_app.learning.learner import Learner
from tagseg_app.learning.tumor_learner import TumorLearner
from tagseg_app.theme import described, plain_label

_POLL_MS = 100
_DROPPED = (Lane.ACCEPT, Lane.SEARCH, Lane.COMPARE)
"""Their owners need not be told of a cancel."""
_CANCELLABLE = (Lane.EXPORT, *_DROPPED, Lane.TUMOR_MODEL, Lane.MODEL, Lane.SUGGEST)
_SHOWN = (
    *_CANCELLABLE,
    Lane.PICTURE,
    Lane.IMPORT,
    Lane.BULK_ACCEPT,
    Lane.BANK,
    Lane.MEASURE,
    Lane.OUTLINE,
    Lane.FOLDER,
)


class Status(QFrame):
    export_cancelled = Signal()

    def __init__(
        self, document: Document, learner: Learner, tumors: TumorLearner, toggles: Iterable[QAction]
    ) -> None:
        super().__init__()
        self._document, self._learner, self._jobs = document, learner, document.jobs
        self._tumors, self._time_left = tumors, TimeLeft()
        self.setObjectName("status")
        self.setFixedHeight(32)
        self._summary = plain_label(role="muted")
        self._summary.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.activity, self.saved = plain_label(role="muted"), plain_label(role="muted")
        self.saved.setMinimumWidth(70)
        self.saved.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self._bar = described(QProgressBar(textVisible=False), "Progress")
        self._bar.setFixedSize(140, 6)
        self.button = QToolButton()
        self.button.setObjectName("small")
        self.button.clicked.connect(self._cancel_or_resume)
        row = QHBoxLayout(self)
        row.setContentsMargins(14, 0, 14, 0)
        row.setSpacing(10)
        for widget in (self._summary, self.activity, self._bar, self.button, self.saved):
            row.addWidget(widget, stretch=widget is self._summary)
        for action in toggles:
            toggle = QToolButton(toolButtonStyle=Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
            toggle.setObjectName("small")
            toggle.setDefaultAction(action)
            row.addWidget(toggle)

        # Polled, so that a job may report as often as it likes without flooding the event loop.
        self._poll = QTimer(self, interval=_POLL_MS)
        self._poll.timeout.connect(self._show_activity)
        self._jobs.changed.connect(self._wake)
        learner.changed.connect(self._wake)
        for signal in (document.edited, document.listed, learner.trained, tumors.trained):
            signal.connect(self._summarise)
        document.save_changed.connect(self._show_saved)
        self._show_activity()
        self._show_saved()

    def _wake(self) -> None:
        if not self._poll.isActive():
            self._poll.start()

    def _show_activity(self) -> None:
        tasks = (self._jobs.task(lane) for lane in _SHOWN)
        stage, done, total = next((task.stage for task in tasks if task and task.stage[0]), ("", 0, 0))
        paused = self._learner.paused and not stage
        left = self._time_left(stage, done, total)
        self.activity.setText("Training is paused" if paused else f"{stage}, {left}" if left else stage)
        self._bar.setVisible(bool(stage))
        self._bar.setRange(0, 1000 if total else 0)
        self._bar.setValue(1000 * done // total if total else 0)
        self.button.setText("Resume" if paused else "Cancel")
        self.button.setToolTip("Go on training" if paused else "Stop what is running")
        self.button.setVisible(paused or any(map(self._jobs.task, _CANCELLABLE)))
        if not stage:
            self._poll.stop()
            self._time_left = TimeLeft()

    def _cancel_or_resume(self) -> None:
        if self._jobs.task(Lane.EXPORT):
            self.export_cancelled.emit()
        elif lane := next(filter(self._jobs.task, _DROPPED), None):
            self._jobs.cancel(lane)
        elif self._jobs.task(Lane.TUMOR_MODEL):
            self._tumors.stop()
        elif self._jobs.task(Lane.SUGGEST) and not self._jobs.task(Lane.MODEL):
            self._jobs.cancel(Lane.SUGGEST)
        elif self._learner.paused:
            self._learner.resume()
        else:
            self._learner.pause()

    def _summarise(self) -> None:
        snapshot, tally, bank = self._document.snapshot, self._document.tally, self._learner.bank
        model, origin = self._tumors.model, "from a file" if self._tumors.is_from_file else "learnt here"
        device = device_in_use() if snapshot.settings.features == "deep" else None
        parts = [
            f"Images: {len(self._document.names):,}",
            f"Tagged: {tally.tagged:,}",
            f"Accepted: {tally.accepted:,}",
            f"Features: {snapshot.settings.features}" + (f", on {device.title}" if device else ""),
            f"Filters: {bank.filter_count:,}" if bank else "",
            f"Tumor model: {model.method}, {origin}" if model else "",
        ]
        self._summary.setText("      ".join(filter(None, parts)))

    def _show_saved(self) -> None:
        project = self._document.project
        if project.read_only:
            self.saved.setText("Read-only")
        elif project.is_saved:
            self.saved.setText("Saved" if project.snapshot.revision else "")
        else:
            self.saved.setText("Not saved" if project.save_error else "Saving…")
