"""Only one TagSeg at a time writes a project."""

from contextlib import suppress
from pathlib import Path

from filelock import FileLock, Timeout

from tagseg.errors import TagSegError


class InUse(TagSegError):
    """Another TagSeg holds the lock."""


class Lock:
    """A hidden file beside the project, there only while it is open."""

    def __init__(self, project: Path) -> None:
        self._project = project
        self._path = project.with_name(f".{project.name}.lock")
        self._lock = FileLock(self._path, blocking=False, thread_local=False)

    def hold(self) -> None:
        try:
            if not self._lock.is_locked:
                self._project.parent.stat()  # FileLock would make a folder that has gone
                self._lock.acquire()
        except Timeout as error:
            raise InUse(f"{self._project}: is open in another TagSeg window.") from error
        except OSError as error:
            raise TagSegError(f"{self._project}: cannot be written ({error.strerror}).") from error

    def release(self) -> None:
        if self._lock.is_locked:
            with suppress(OSError):
                self._path.unlink()
            self._lock.release()
