"""The dialog itself: it turns settings into jobs, and their results into views."""

from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QDialog, QHBoxLayout, QProgressBar, QSizePolicy, QTabWidget, QVBoxLayout

from tagseg.errors import TagSegError
from tagseg.formats.names import without_extension
from tagseg.formats.restored import restored_suffix
from tagseg.restoration.recipe import Job
from tagseg_app.dialogs import Buttons, ask, choose_new_file
from tagseg_app.jobs import Lane, Task
from tagseg_app.restoring.bench import Bench, Look, Preview
from tagseg_app.restoring.controls import Controls
from tagseg_app.restoring.views import AtomViewer, Comparison, Overview
from tagseg_app.theme import described, plain_label, push_button

if TYPE_CHECKING:
    from tagseg_app.workspace import Workspace

T = TypeVar("T")


_POLL_MS = 100
_SIDE_WIDTH = 320


def open_restoring(work: "Workspace", job: Job) -> None:
    dialog = RestoreDialog(work, job)
    dialog.finished.connect(dialog.deleteLater)
    dialog.open()


class RestoreDialog(QDialog):
    def __init__(self, work: "Workspace", job: Job) -> None:
        super().__init__(work)
        self._document, self._jobs = work.document, work.document.jobs
        self._bench = Bench(self._document.root / (self._document.current or ""))
        self._look: Look | None = None
        self._centre: tuple[int, int] | None = None
        self._is_saving = self._is_previewed = False
        self.setWindowTitle(f"Restore {self._bench.path.name}")
        self.resize(work.window().size() * 0.85)
        self.controls = Controls(job, self._document.root.parent)
        self.comparison, self.atoms, self.overview = Comparison(), AtomViewer(), Overview()
        self.tabs = QTabWidget()
        self.note = plain_label(wrap=True)
        self._bar = described(QProgressBar(textVisible=False), "Progress")
        self.stop = push_button("Stop", "Stop what is running")
        self.again = push_button("Preview", "Make the preview again")
        self.save = push_button("Save a copy…", "Restore the whole image into a new file")
        self.leave = push_button("Close", "The image itself is never changed")
        self._poll = QTimer(self, interval=_POLL_MS)
        self._lay_out()

        self.controls.changed.connect(self._preview)
        self.controls.retargeted.connect(self._move)
        self.overview.clicked.connect(lambda row, column: self._move((row, column)))
        self._poll.timeout.connect(self._show_progress)
        self.stop.clicked.connect(self._stop)
        self.again.clicked.connect(lambda: self._move(self._centre))
        self.save.clicked.connect(self._save)
        self.leave.clicked.connect(self.reject)
        self._move()

    def reject(self) -> None:
        question = "The copy is not saved yet. Close without it?"
        if not self._is_saving or ask(self, question, Buttons.Discard) == Buttons.Discard:
            self._jobs.cancel(Lane.RESTORE)
            super().reject()

    def _lay_out(self) -> None:
        self.tabs.addTab(self.comparison, "Before and after")
        self.tabs.addTab(self.atoms, "Atoms")
        described(self.tabs.tabBar(), "View", "The result, or the dictionary that made it")
        self.controls.setFixedWidth(_SIDE_WIDTH)
        self.note.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self._bar.setFixedSize(140, 6)
        side, top, foot = QVBoxLayout(), QHBoxLayout(), QHBoxLayout()
        side.addWidget(self.controls)
        side.addWidget(self.overview, 1)
        side.addStretch()
        top.addWidget(self.tabs, 1)
        top.addLayout(side)
        for widget in (self.note, self._bar, self.stop, self.again, self.save, self.leave):
            foot.addWidget(widget, stretch=widget is self.note)
        column = QVBoxLayout(self)
        column.addLayout(top, 1)
        column.addLayout(foot)

    def _move(self, centre: tuple[int, int] | None = None) -> None:
        bench, request = self._bench, self.controls.request
        self._centre, self._look, self._is_previewed = centre, None, False
        self._start(lambda _: bench.look(request, centre), self._show_look, "Reading")

    def _show_look(self, look: Look) -> None:
        self._look = look
        self.overview.display(look)
        self.comparison.display(look.crop)
        self._preview()

    def _preview(self) -> None:
        if not self._look:
            self._move(self._centre)
            return
        bench, request, box = self._bench, self.controls.request, self._look.box
        self._is_previewed = False
        self._start(lambda task: bench.preview(request, box, task.progress), self._show_preview, "Preparing")

    def _show_preview(self, preview: Preview) -> None:
        self._is_previewed = True
        self.comparison.display(preview.before, preview.after)
        self.atoms.display(preview.atoms)
        is_part = self._look and self._look.shape != preview.before.shape[:2]
        self._rest(f"{'Preview of a part' if is_part else 'Preview'}: {preview.summary}.")

    def _save(self) -> None:
        bench, request = self._bench, self.controls.request
        root, names = self._document.root, self._document.names
        suffix = restored_suffix(bench.path)
        suggestion = root.parent / f"{without_extension(bench.path.name)}-restored{suffix}"
        if path := choose_new_file(self, "Save a restored copy", suggestion, f"Picture (*{suffix})"):
            self._is_saving = True
            self._start(
                lambda task: bench.save(request, path, [root / name for name in names], task.progress),
                self._rest,
                "Saving",
            )

    def _start(self, work: Callable[[Task], T], done: Callable[[T], None], title: str) -> None:
        self._jobs.start(Lane.RESTORE, work, done, self._fail, title=title)
        self._poll.start()
        self._show_progress()
        self._refresh(busy=True)

    def _stop(self) -> None:
        self._jobs.cancel(Lane.RESTORE)
        self._rest("Stopped.")

    def _fail(self, error: TagSegError) -> None:
        self._rest(str(error))

    def _rest(self, message: str) -> None:
        self._poll.stop()
        self._is_saving = False
        self.note.setText(message)
        if not self._is_previewed:  # or it would pass for the result of the present settings
            self.comparison.clear_result()
        self._refresh(busy=False)

    def _refresh(self, *, busy: bool) -> None:
        for widget in (self._bar, self.stop):
            widget.setVisible(busy)
        self.again.setVisible(not (busy or self._is_previewed))
        self.save.setEnabled(self._is_previewed and not busy)
        for control in (self.controls, self.overview):
            control.setEnabled(not self._is_saving)

    def _show_progress(self) -> None:
        if task := self._jobs.task(Lane.RESTORE):
            stage, done, total = task.stage
            self.note.setText(f"{stage}…")
            self._bar.setRange(0, total)
            self._bar.setValue(done)
