"""Commits snapshots and makes backups on a thread of its own, while holding the project's lock."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path

from tagseg import log
from tagseg.errors import TagSegError
from tagseg.images import fingerprint
from tagseg.project import backups, database
from tagseg.project.database import Contents
from tagseg.project.lock import Lock
from tagseg.project.snapshot import Snapshot

# Reading every image of a large import would keep its tags unsaved for minutes.
_FINGERPRINTS_PER_COMMIT = 16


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
        self._backed_up = saved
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
        with suppress(RuntimeError):  # it has stopped already
            self._thread.submit(self._back_up)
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
        except TagSegError as error:
            self.error = error
            self._notify()
        except Exception as error:  # whatever it was, the user must learn that their work is not saved
            self.error = TagSegError(
                f"{self._path}: was not saved ({log.summary(error)}). {log.record(error)}"
            )
            self._notify()
        else:
            if backups.is_due(self._path):
                self._back_up()

    def _back_up(self) -> None:
        if self.saved is not self._backed_up and not self.error:
            try:
                with suppress(TagSegError):  # the work itself is saved, and the next commit tries again
                    backups.back_up(self._path)
                    self._backed_up = self.saved
            except Exception as error:  # nobody reads this thread's results
                log.record(error)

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
