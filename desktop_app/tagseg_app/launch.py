"""Starts the window. Nothing of Qt is imported until the system is known to have what Qt needs."""

import gc
import signal
from contextlib import ExitStack
from pathlib import Path

from tagseg_app.system_libraries import check_system

_COLLECT_MS = 1000
_DUE_AFTER = (700, 10, 10)


def launch(path: Path | None, *, notice: str | None = None) -> int:
    """Run the window on a folder or project until it closes. Raises `TagSegError` if it cannot start."""
    check_system()
    with ExitStack() as restore:
        # Left alone, Python's collector may free a Qt object on a worker thread, which crashes.
        gc.disable()
        restore.callback(gc.enable)
        return _run(path, notice, restore)


def _run(path: Path | None, notice: str | None, restore: ExitStack) -> int:
    from PySide6.QtCore import QTimer
    from PySide6.QtWidgets import QApplication

    from tagseg_app.faults import Faults
    from tagseg_app.theme import apply_theme
    from tagseg_app.window import Window

    gc.freeze()  # modules are never garbage, and walking them would stall the window
    restore.callback(gc.unfreeze)
    running = QApplication.instance()
    app = running if isinstance(running, QApplication) else QApplication(["TagSeg"])
    app.setDesktopFileName("tagseg")
    collector = QTimer(interval=_COLLECT_MS)
    collector.timeout.connect(_collect)
    collector.start()
    restore.callback(collector.stop)
    faults = Faults()
    restore.enter_context(faults.catching())
    try:
        apply_theme(app)
        window = faults.window = Window()
        if path is not None:
            window.open(path)
        window.show_as_before()
    except Exception as error:  # started from a menu, there is no terminal to say so in
        faults.report_failed_start(error)
        return 1
    if notice:
        window.banners.post("notice", notice, alarm=False)

    interrupt = signal.signal(signal.SIGINT, lambda *_: QTimer.singleShot(0, window.close))
    restore.callback(signal.signal, signal.SIGINT, interrupt)
    return app.exec()


def _collect() -> None:
    """The oldest generation that is due. Little at a time, so that no collection is felt."""
    due = [count > threshold for count, threshold in zip(gc.get_count(), _DUE_AFTER, strict=True)]
    if due[0]:
        gc.collect(max(generation for generation, is_due in enumerate(due) if is_due))
