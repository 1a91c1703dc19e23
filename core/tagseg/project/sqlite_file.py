"""How a project's SQLite file is opened, checked and replaced, whatever its tables hold."""

import os
import re
import sqlite3
import uuid
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from tagseg.errors import TagSegError

FORMAT_VERSION = 1
APPLICATION_ID = int.from_bytes(b"TgSg")

# The journal keeps its default mode, DELETE: a copy of a live WAL database lacks the latest work. Deleting
# the journal is the commit, which only EXTRA syncs; and macOS reaches the disk only with fullfsync.
_PRAGMAS = "PRAGMA foreign_keys = ON; PRAGMA synchronous = EXTRA; PRAGMA fullfsync = ON;"


class Damaged(TagSegError):
    def __init__(self, path: Path, cause: object) -> None:
        super().__init__(
            f"{path}: is damaged, or is not a TagSeg project ({cause}). It was left as it is. "
            "Restore a backup, or move it away to start afresh."
        )
        self.path = path


@contextmanager
def connected(path: Path) -> Iterator[sqlite3.Connection]:
    """It never creates a file. Connecting afresh each time notices one that was moved or deleted."""
    # SQLite allows no host in a URI, so that of a Windows share goes in the path.
    uri = re.sub("^file://(?!/)", "file:////", path.absolute().as_uri())
    with closing(sqlite3.connect(f"{uri}?mode=rw", uri=True)) as db:
        db.executescript(_PRAGMAS)
        yield db


@contextmanager
def transaction(path: Path, kind: str, *, script: str = "") -> Iterator[sqlite3.Connection]:
    with connected(path) as db:
        db.executescript(f"BEGIN {kind}; {script}")
        with db:
            yield db


@contextmanager
def reading(path: Path) -> Iterator[sqlite3.Connection]:
    try:
        with transaction(path, "DEFERRED") as db:
            yield db
    except sqlite3.OperationalError as error:
        # A missing table is SQLITE_ERROR, and text that isn't UTF-8 has no code. The rest may pass.
        if getattr(error, "sqlite_errorcode", None) in (sqlite3.SQLITE_ERROR, None):
            raise Damaged(path, error) from error
        raise TagSegError(f"{path}: cannot be read ({error}). It was left as it is.") from error
    except (sqlite3.Error, ValueError, TypeError, KeyError) as error:
        raise Damaged(path, error) from error


@contextmanager
def writing(path: Path) -> Iterator[None]:
    try:
        yield
    except (sqlite3.Error, OSError) as error:
        cause = error.strerror if isinstance(error, OSError) else error
        raise TagSegError(f"{path}: cannot be written ({cause}).") from error


@contextmanager
def drafting(path: Path) -> Iterator[Path]:
    """An empty database, which takes the place of `path` only if the block finishes."""
    draft = path.with_name(f".{uuid.uuid4().hex}.part")
    with writing(path):
        try:
            draft.touch()
            yield draft
            _journal(path).unlink(missing_ok=True)  # SQLite would roll the old file's pages into the new one
            draft.replace(path)
            _sync_folder(path.parent)
        finally:
            draft.unlink(missing_ok=True)
            _journal(draft).unlink(missing_ok=True)


def check(db: sqlite3.Connection, path: Path) -> None:
    if db.execute("PRAGMA application_id").fetchone() != (APPLICATION_ID,):
        raise Damaged(path, "it has no TagSeg header")
    (version,) = db.execute("PRAGMA user_version").fetchone()
    if version > FORMAT_VERSION:
        raise TagSegError(
            f"{path}: was saved by a newer TagSeg (format {version}; this one reads {FORMAT_VERSION}). "
            "It was left as it is. Update TagSeg to open it."
        )
    is_intact = db.execute("PRAGMA quick_check").fetchone() == ("ok",)
    if not is_intact or db.execute("PRAGMA foreign_key_check").fetchone():
        raise Damaged(path, "it fails SQLite's integrity check")


def _journal(path: Path) -> Path:
    return path.with_name(f"{path.name}-journal")


def _sync_folder(folder: Path) -> None:
    """So that a new name outlives a power cut. Windows and some shares cannot."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
