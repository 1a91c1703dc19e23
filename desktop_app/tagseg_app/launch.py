"""Starts the window. Nothing of Qt is imported until the system is known to have what Qt needs."""

import gc
import signal
import sys
from contextlib import ExitStack
from pathlib import Path

from tagseg_app.system_libraries import check_system


def launch(path: Path | None, *, notice: str | None = None) -> int:
    """Run the window on a folder or project until it closes. Raises `TagSegError` if it cannot start."""
    check_system()
    from PySide6.QtCore import QTimer
    from PySide6.QtWidgets import QApplication

    # isort: split
    # pyqtgraph takes whichever Qt binding is already imported.
    from pyqtgraph.util.garbage_collector import GarbageCollector

    from tagseg_app.jobs import unexpected
    from tagseg_app.theme import apply_theme
    from tagseg_app.window import Window

    running = QApplication.instance()
    app = running if isinstance(running, QApplication) else QApplication(["TagSeg"])
    apply_theme(app)
    # Left alone, Python's collector may free a Qt object on a worker thread, which crashes.
    collector = GarbageCollector()
    window = Window()
    window.showMaximized()
    if path is not None:
        window.open(path)
    if notice:
        window.banners.post("notice", notice, alarm=False)

    with ExitStack() as restore:
        restore.callback(gc.enable)
        restore.callback(collector.timer.stop)
        restore.callback(setattr, sys, "excepthook", sys.excepthook)
        sys.excepthook = lambda kind, error, trace: window.banners.post("fault", str(unexpected(error)))
        interrupt = signal.signal(signal.SIGINT, lambda *_: QTimer.singleShot(0, window.close))
        restore.callback(signal.signal, signal.SIGINT, interrupt)
        return app.exec()
