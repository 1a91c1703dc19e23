"""Commits snapshots on a thread of its own, while holding the project's lock."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path

from filelock import FileLock, Timeout

from tagseg.errors import TagSegError
from tagseg.images import fingerprint
from tagseg.project import database
from tagseg.project.database import Contents
from tagseg.project.snapshot import Snapshot

# Reading every image of a large import would keep its tags unsaved for minutes.
_FINGERPRINTS_PER_COMMIT = 16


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


class Writer:
    """Each commit starts from the last one that succeeded, so it also carries any edit that failed."""

    def __init__(
        self, path: Path, lock: Lock, saved: Contents, *, exists: bool, notify: Callable[[], None]
    ) -> None:
        self.saved = saved
        self.error: TagSegError | None = None
        self._path, self.lock, self._exists, self._notify = path, lock, exists, notify
        self._latest = saved.snapshot
        self._unprinted = saved.snapshot.images.keys() - saved.fingerprints.keys()
        self._awaited = False
        self._thread = ThreadPoolExecutor(1, "project writer")

    def save(self, snapshot: Snapshot) -> None:
        self._latest = snapshot
        self._thread.submit(self._save, snapshot)

    def flush(self) -> None:
        self._awaited = True
        self._thread.submit(lambda: None).result()
        self._awaited = False

    def stop(self) -> None:
        self._awaited = True
        self._thread.shutdown()

    def _save(self, snapshot: Snapshot) -> None:
        before = self.saved.snapshot.images
        self._unprinted |= {name for name, each in snapshot.images.items() if each is not before.get(name)}
        self._unprinted &= snapshot.images.keys()
        try:
            self._commit(snapshot)
            self.error = None
            self._notify()
            while self._unprinted and self._latest is snapshot and not self._awaited:
                self._commit(snapshot)
        except Exception as error:  # whatever it was, the user must learn that their work is not saved
            self.error = TagSegError(str(error))
            self._notify()

    def _commit(self, snapshot: Snapshot) -> None:
        self.lock.hold()
        batch = set(islice(self._unprinted, _FINGERPRINTS_PER_COMMIT))
        fresh = {}
        for name in batch:
            with suppress(TagSegError, OSError):  # a missing image keeps the fingerprint that it had
                fresh[name] = fingerprint(self.saved.root / name)
        contents = replace(self.saved, snapshot=snapshot, fingerprints={**self.saved.fingerprints, **fresh})
        if self._exists:
            database.update(self._path, self.saved.snapshot, snapshot, fresh)
        elif self._path.exists():
            raise TagSegError(f"{self._path}: was made by another program meanwhile, and is left as it is.")
        else:
            database.create(self._path, contents)
        self.saved, self._exists = contents, True
        self._unprinted -= batch
