"""How good the masks are, and what would improve them."""

from importlib import import_module
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QScrollArea, QVBoxLayout, QWidget

from tagseg.errors import TagSegError
from tagseg.project import Snapshot
from tagseg.workflows.quality import Quality, accepted_pictures, advise, assess
from tagseg_app.jobs import Lane, Task
from tagseg_app.theme import plain_label

if TYPE_CHECKING:
    from tagseg_app.panels.charts import Charts
    from tagseg_app.workspace import Workspace

_PAUSE_MS = 1200
_GROWTH = 1.25
"""Out of sight, the trend gains a point when the accepted masks have grown by this much."""


class QualityPanel(QScrollArea):
    def __init__(self, work: "Workspace") -> None:
        super().__init__(widgetResizable=True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._document, self._learner = work.document, work.learner
        self.quality: Quality | None = None
        self._assessed: Snapshot | None = None
        self.summary = plain_label(role="heading", wrap=True)
        self.note = plain_label(role="muted", wrap=True)
        self.advice = plain_label(role="hint", wrap=True)
        self.charts: Charts | None = None
        """Made for the first score, whose worker has loaded their slow library by then."""
        self.setAccessibleName("Quality")
        self.setFrameShape(QScrollArea.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setWidget(page := QWidget())
        self._column = column = QVBoxLayout(page)
        column.setSpacing(10)
        for widget in (self.summary, self.note, self.advice):
            column.addWidget(widget)
        column.addStretch()
        self._pause = QTimer(self, singleShot=True, interval=_PAUSE_MS)
        self._pause.timeout.connect(self._refresh)
        self._document.edited.connect(self._pause.start)
        self._learner.trained.connect(self._pause.start)

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def _refresh(self) -> None:
        root, snapshot, weights = self._document.root, self._document.snapshot, self._learner.weights
        count = len(accepted_pictures(snapshot))
        due = self.isVisible() or not snapshot.trend or count >= _GROWTH * snapshot.trend[-1][0]
        if not count:
            self._document.jobs.cancel(Lane.QUALITY)
            self.quality = self._assessed = None
        elif due and self._learner.can_encode and not self._is_current(snapshot):
            self._assessed = snapshot

            def work(task: Task) -> Quality | None:
                import_module("tagseg_app.panels.charts")
                return assess(root, snapshot, weights=weights, progress=task.checkpoint)

            self._document.jobs.start(Lane.QUALITY, work, self._adopt, self._fail)
        self._show()

    def _is_current(self, now: Snapshot) -> bool:
        then = self._assessed
        return then is not None and (then.images, then.classes, then.settings) == (
            now.images,
            now.classes,
            now.settings,
        )

    def _adopt(self, quality: Quality | None) -> None:
        self.quality = quality
        if quality and self._assessed:
            self._document.project.note_quality(len(accepted_pictures(self._assessed)), quality.mean_iou)
        self._show()

    def _fail(self, error: TagSegError) -> None:
        self._assessed = None
        self.note.setText(str(error))

    def _show(self) -> None:
        quality, snapshot = self.quality, self._document.snapshot
        self.summary.setText(f"Mean IoU {quality.mean_iou:.0%}" if quality else "Not judged yet")
        if self._document.jobs.task(Lane.QUALITY):
            self.note.setText("Training without some accepted masks, to compare with them…")
        elif quality:
            self.note.setText(
                f"Against the accepted masks, each held out from training. Judged: {quality.judged}."
            )
        else:
            self.note.setText(
                "Correct and accept a few pictures' masks. Each is then predicted unseen, and compared."
            )
        advice = advise(snapshot, quality)[:4]
        self.advice.setText("\n\n".join(advice))
        self.advice.setVisible(bool(advice))
        if quality and not self.charts:
            from tagseg_app.panels.charts import Charts

            self.charts = Charts()
            self._column.insertWidget(self._column.count() - 1, self.charts)
        if self.charts:
            self.charts.display(quality, snapshot.trend)
