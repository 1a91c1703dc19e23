"""What the user sees of an error that nothing caught, on whichever thread."""

import logging
import sys
import threading
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Qt, QUrl, Signal
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QMessageBox

from tagseg import log
from tagseg_app.jobs import unexpected

if TYPE_CHECKING:
    from tagseg_app.window import Window


def open_log_folder() -> None:
    with suppress(OSError):  # the file manager will say that it is missing
        log.log_folder().mkdir(parents=True, exist_ok=True)
    QDesktopServices.openUrl(QUrl.fromLocalFile(log.log_folder().absolute()))


class Faults(QObject):
    """Each fault is logged once and gets one dialog at most: a broken paint event recurs with every frame."""

    _met = Signal(str, str, bool)

    def __init__(self) -> None:
        super().__init__()
        self.window: Window | None = None
        self._dialog: QMessageBox | None = None
        self._logged: dict[object, str] = {}
        self._met.connect(self._show, Qt.ConnectionType.QueuedConnection)

    @contextmanager
    def catching(self) -> Iterator[None]:
        hooks, logger = (sys.excepthook, threading.excepthook), logging.getLogger("tagseg_app")
        sys.excepthook = lambda kind, error, trace: unexpected(error)
        threading.excepthook = lambda ended: ended.exc_value and unexpected(ended.exc_value)
        logger.addHandler(handler := _Forwarder(self._meet))
        try:
            with log.tracing_crashes():
                yield
        finally:
            logger.removeHandler(handler)
            sys.excepthook, threading.excepthook = hooks

    def report_failed_start(self, error: Exception) -> None:
        _dialog(log.summary(error), log.record(error), "The window could not start.", None).exec()

    def _meet(self, error: BaseException) -> None:
        place = [(frame.f_code, line) for frame, line in traceback.walk_tb(error.__traceback__)][-1:]
        fault = (type(error), *place)
        if is_new := fault not in self._logged:
            self._logged[fault] = log.record(error)
        self._met.emit(log.summary(error), self._logged[fault], is_new)

    def _show(self, summary: str, whereabouts: str, is_new: bool) -> None:
        if not self.window or (self._dialog and self._dialog.isVisible()):
            return
        if is_new:
            if self._dialog:
                self._dialog.deleteLater()
            self._dialog = _dialog(summary, whereabouts, _fate_of_work(self.window), self.window)
            self._dialog.open()
        elif "fault" not in self.window.banners.messages:
            offers = {"Open the log folder": open_log_folder}
            self.window.banners.post("fault", f"Something went wrong again ({summary}).", offers)


class _Forwarder(logging.Handler):
    def __init__(self, meet: Callable[[BaseException], None]) -> None:
        super().__init__(logging.ERROR)
        self._meet = meet

    def emit(self, record: logging.LogRecord) -> None:
        if record.exc_info and isinstance(error := record.exc_info[1], Exception):  # not a SystemExit
            self._meet(error)


def _fate_of_work(window: "Window") -> str:
    if not window.has_project:
        return "No project is open, so no work is at risk."
    project = window.work.document.project
    if project.is_saved:
        return "Your work is saved, but the last action may not have been carried out."
    if project.save_error:
        return "Your latest work is not saved. Use File > Save project as… before you quit."
    return "Your latest work is still being saved. The status bar says Saved when it is."


def _dialog(summary: str, whereabouts: str, fate: str, parent: "Window | None") -> QMessageBox:
    text = f"Something went wrong in TagSeg. {fate}\n\n{summary}\n\n{whereabouts}"
    box = QMessageBox(QMessageBox.Icon.Critical, "TagSeg", text, QMessageBox.StandardButton.Close, parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    box.addButton("Open the log folder", QMessageBox.ButtonRole.ActionRole).clicked.connect(open_log_folder)
    box.setDefaultButton(QMessageBox.StandardButton.Close)
    return box
