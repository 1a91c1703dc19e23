"""The one way that work leaves the GUI thread, and that its results come back."""

import logging
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass
from enum import Enum, auto
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from PySide6.QtCore import QCoreApplication, QEvent, QObject, Qt, Signal

from tagseg.errors import TagSegError
from tagseg.log import summary
from tagseg.parallel import one_blas_thread
from tagseg.progress import Cancelled

T = TypeVar("T")


class Lane(Enum):
    """Each has a thread once it is used, so nothing waits behind another lane's work."""

    FOLDER = auto()
    THUMBNAILS = auto()
    PICTURE = auto()
    LABELS = auto()
    OVERLAY = auto()
    OUTLINE = auto()
    ACCEPT = auto()
    MODEL = auto()
    TUMOR_MODEL = auto()
    IMPORT = auto()
    EXPORT = auto()
    BANK = auto()
    QUALITY = auto()
    MEASURE = auto()
    SIZES = auto()
    DRAFT = auto()
    CLOSEUP = auto()
    BULK_ACCEPT = auto()
    WATCH = auto()
    TOOL = auto()
    SUGGEST = auto()
    SEARCH = auto()
    EXPLAIN = auto()
    COMPARE = auto()
    RESTORE = auto()


class Task:
    """A running job's side of the conversation. Its methods are the core's `Progress` and `Skip`."""

    def __init__(self, title: str, on_skip: Callable[["Task", Path, TagSegError], None]) -> None:
        self.stage = (title, 0, 0)
        self.retired = False
        self._on_skip = on_skip

    def progress(self, stage: str, done: int, total: int) -> None:
        self.stage = (stage, done, total)
        self.checkpoint()

    def skip(self, path: Path, error: TagSegError) -> None:
        self._on_skip(self, path, error)

    def checkpoint(self, *ignored: object) -> None:
        """Also a `Progress` that can cancel, but leaves the stage as it is."""
        if self.retired:
            raise Cancelled


@dataclass(frozen=True)
class _Job:
    task: Task
    done: Callable[[Any], None]
    failed: Callable[[TagSegError], None]


class Jobs(QObject):
    """One job to a lane: a new one retires the old one, whose result is then dropped."""

    changed = Signal()
    skipped = Signal(object, object)
    """(path, error), for each file that a current job left out."""
    _ended = Signal(object, object, object, object)
    _skipping = Signal(object, object, object)

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self._threads = {lane: ThreadPoolExecutor(1, lane.name.lower()) for lane in Lane}
        self._current: dict[Lane, _Job] = {}
        self._waiting: dict[Lane, Callable[[], object] | None] = {}
        # The lanes share the cores already, and BLAS's spinning threads would hold up the overlay.
        self._lifetime = ExitStack()
        self._lifetime.enter_context(one_blas_thread())
        self._ended.connect(self._deliver, Qt.ConnectionType.QueuedConnection)
        self._skipping.connect(self._deliver_skip, Qt.ConnectionType.QueuedConnection)

    def start(
        self,
        lane: Lane,
        work: Callable[[Task], T],
        done: Callable[[T], None],
        failed: Callable[[TagSegError], None],
        *,
        title: str = "",
    ) -> None:
        """`work` must touch no Qt object. `done` or `failed` is called on the GUI thread."""
        self.cancel(lane)
        task = Task(title, self._skipping.emit)
        self._current[lane] = _Job(task, done, failed)
        run = partial(_run, work, task, partial(self._ended.emit, lane, task))
        if lane in self._waiting:
            self._waiting[lane] = run
        else:
            self._threads[lane].submit(run)
        self.changed.emit()

    @property
    def is_holding(self) -> bool:
        return bool(self._waiting)

    def hold(self, *lanes: Lane) -> None:
        """Their jobs are taken, but do not run until `release`."""
        self._waiting = dict.fromkeys(lanes)

    def release(self) -> None:
        waiting, self._waiting = self._waiting, {}
        for lane, run in waiting.items():
            if run:
                self._threads[lane].submit(run)

    def task(self, lane: Lane) -> Task | None:
        job = self._current.get(lane)
        return job.task if job else None

    def finish(self, lane: Lane) -> None:
        """Wait for a short job of the user's own, and deliver it, where going on would lose it."""
        while lane in self._current and lane not in self._waiting:
            self._threads[lane].submit(lambda: None).result()
            QCoreApplication.sendPostedEvents(self, QEvent.Type.MetaCall)

    def cancel(self, *lanes: Lane) -> None:
        for lane in lanes:
            if job := self._current.pop(lane, None):
                job.task.retired = True
                self.changed.emit()

    def shut_down(self) -> None:
        self.cancel(*Lane)
        self._waiting.clear()
        for thread in self._threads.values():
            thread.shutdown()
        self._lifetime.close()

    def _deliver(self, lane: Lane, task: Task, result: object, error: TagSegError | None) -> None:
        if not task.retired:
            job = self._current.pop(lane)
            if error:
                job.failed(error)
            else:
                job.done(result)
            self.changed.emit()

    def _deliver_skip(self, task: Task, path: Path, error: TagSegError) -> None:
        if not task.retired:
            self.skipped.emit(path, error)


def unexpected(error: BaseException) -> TagSegError:
    """Log a fault of our own, which also brings up its dialog, and word it for the user."""
    logging.getLogger(__name__).error("Unexpected error", exc_info=error)
    return TagSegError(f"Something went wrong ({summary(error)}). The Help menu leads to the log.")


def _run(work: Callable[[Task], object], task: Task, end: Callable[[object, object], None]) -> None:
    try:
        task.checkpoint()
        end(work(task), None)
    except Cancelled:
        pass
    except TagSegError as error:
        end(None, error)
    except Exception as error:
        end(None, unexpected(error))
