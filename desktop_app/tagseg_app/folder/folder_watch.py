"""Notices files that come, go or change. It polls: network shares and overwrites send no notification."""

import os
import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal

from tagseg.errors import TagSegError
from tagseg.project import SUFFIX
from tagseg_app.jobs import Jobs, Lane, Task

Stamps = Mapping[str, tuple[int, int]]
"""Size and time of last change, by relative name."""

POLL_MS = 1000
_LONGEST_MS = 10_000
_REST = 10  # times as long as a look took, so that watching a large folder stays cheap


class FolderWatch(QObject):
    changed = Signal(object)
    """The set of files that are new, gone or different, and have held still since the last look."""

    def __init__(self, root: Path, jobs: Jobs, parent: QObject) -> None:
        super().__init__(parent)
        self._root, self._jobs = root, jobs
        self._reported: Stamps = {}
        self._seen: Stamps = {}
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self._look)

    def start(self, stamps: Stamps) -> None:
        self._reported = self._seen = stamps
        self._timer.start(POLL_MS)

    def _look(self) -> None:
        root, reported, seen = self._root, self._reported, self._seen

        def look(task: Task) -> tuple[Stamps, Stamps, set[str], float]:
            started = time.monotonic()
            now = read_stamps(root, task)
            return now, *settle(reported, seen, now), time.monotonic() - started

        self._jobs.start(Lane.WATCH, look, self._report, self._try_later)

    def _report(self, result: tuple[Stamps, Stamps, set[str], float]) -> None:
        self._seen, self._reported, changed, seconds = result
        self._timer.start(min(max(POLL_MS, round(1000 * _REST * seconds)), _LONGEST_MS))
        if changed:
            self.changed.emit(changed)

    def _try_later(self, error: TagSegError) -> None:
        self._timer.start(_LONGEST_MS)


def settle(reported: Stamps, before: Stamps, now: Stamps) -> tuple[Stamps, set[str]]:
    """`reported` brought up to date wherever two looks agree, and the names that this changed."""
    differing = [name for name in now if now[name] != reported.get(name)]
    gone = [name for name in reported if name not in now]
    changed = {name for name in differing + gone if before.get(name) == now.get(name)}
    kept = {name: stamp for name, stamp in reported.items() if name not in changed}
    return kept | {name: now[name] for name in changed if name in now}, changed


def read_stamps(root: Path, task: Task) -> Stamps:
    """Of every file but hidden ones and projects: a DICOM file may have any name."""

    def walk(folder: Path, prefix: str, above: frozenset[Path]) -> Iterator[tuple[str, tuple[int, int]]]:
        with suppress(OSError), os.scandir(folder) as entries:
            for entry in entries:
                task.checkpoint()
                if entry.name.startswith("."):
                    continue
                with suppress(OSError):  # it went while we looked
                    if entry.is_dir():
                        if (real := Path(entry).resolve()) not in above:
                            yield from walk(real, f"{prefix}{entry.name}/", above | {real, *real.parents})
                    elif not entry.name.endswith((SUFFIX, f"{SUFFIX}-journal")):
                        status = entry.stat()
                        yield prefix + entry.name, (status.st_size, status.st_mtime_ns)

    root = root.resolve()
    return dict(walk(root, "", frozenset({root, *root.parents})))
