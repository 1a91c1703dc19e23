"""Arrays that are slow to compute, kept on disk under a byte budget."""

import contextlib
import hashlib
import math
import os
import threading
from collections.abc import Callable, Iterator
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from tagseg.arrays import Arrays
from tagseg.errors import BatchError, TagSegError
from tagseg.files import cache_folder, replacing

Key = tuple[object, ...]
Policy = Callable[[Key, Callable[[], Arrays]], Arrays]

_GIGABYTES = "8"
_SPARED = 1 / 16
"""The share of the budget that one batch may fill with what it may never need again."""
_UNCHECKED = 1 / 20
"""The share that is written before the folder is measured again: other processes fill it too."""


@dataclass
class _Use:
    measured: int
    added: int = 0


_lock = threading.Lock()
_uses: dict[Path, _Use] = {}
_policy = ContextVar[Policy | None]("policy", default=None)


def budget() -> int:
    """In bytes."""
    text = os.environ.get("TAGSEG_CACHE_GB") or _GIGABYTES
    with contextlib.suppress(ValueError):
        if 0 <= (size := float(text) * 1e9) < math.inf:
            return round(size)
    raise BatchError(f'TAGSEG_CACHE_GB is "{text}". Set it to a number of gigabytes, such as 20 or 0.5.')


def cached(key: Key, compute: Callable[[], Arrays]) -> Arrays:
    """What `compute` returned for this key before, or returns now. The key must say all that it depends on.

    A damaged entry is computed again, and a cache that can't be written only costs time.
    """
    return (_policy.get() or kept)(key, compute)


@contextlib.contextmanager
def following(policy: Policy) -> Iterator[None]:
    """Within the block, `policy` answers this thread's calls to `cached`."""
    token = _policy.set(policy)
    try:
        yield
    finally:
        _policy.reset(token)


def kept(key: Key, compute: Callable[[], Arrays]) -> Arrays:
    """The usual policy: every entry is stored, and the least recently used make room."""
    budget()  # a wrong one is refused before the work, not after it
    with contextlib.suppress(KeyError):
        return recalled(key)
    store(key, arrays := compute())
    return arrays


class Sparing:
    """The policy of one pass over many images: it reads every entry, but pushes none out.

    It stores a few, which serve a small batch that is run again. Until read, they are the first to go.
    """

    def __init__(self) -> None:
        self._allowance = budget() * _SPARED

    def __call__(self, key: Key, compute: Callable[[], Arrays]) -> Arrays:
        with contextlib.suppress(KeyError):
            return recalled(key)
        arrays, path = compute(), _path(key)
        size = sum(array.nbytes for array in arrays.values())
        with _lock:
            self._allowance -= size
            has_room = self._allowance >= 0 and _held(path.parents[1]) + size <= budget() * (1 - _SPARED)
        if has_room:
            store(key, arrays)
            with contextlib.suppress(OSError):
                os.utime(path, (0, 0))
        return arrays


def store(key: Key, arrays: Arrays) -> None:
    path, most = _path(key), budget()
    folder = path.parents[1]
    with contextlib.suppress(TagSegError, OSError):
        with replacing(path) as draft:
            np.savez(draft, allow_pickle=False, **arrays)
            size = draft.tell()
        with _lock:
            if use := _uses.get(folder):
                use.added += size
            if not use or use.added > min(most - use.measured, most * _UNCHECKED):
                _uses[folder] = _Use(_trim(folder, most))


def recalled(key: Key) -> Arrays:
    """Raises `KeyError` if nothing sound is kept for it."""
    path = _path(key)
    with contextlib.suppress(Exception), path.open("rb") as file:
        arrays = dict(np.load(file))
        with contextlib.suppress(OSError):
            os.utime(path)
        return arrays
    raise KeyError(key)


def _path(key: Key) -> Path:
    digest = hashlib.sha256(repr(key).encode()).hexdigest()
    return cache_folder() / f"features/{digest[:2]}/{digest[2:34]}.npz"


def _held(folder: Path) -> int:
    if folder not in _uses:
        _uses[folder] = _Use(_trim(folder, budget()))
    return _uses[folder].measured + _uses[folder].added


def _trim(folder: Path, most: int) -> int:
    """Delete the least recently used entries if the budget is spent, and return the bytes left."""
    entries = []
    for shard in folder.glob("??"):
        with contextlib.suppress(OSError), os.scandir(shard) as files:
            for file in files:
                with contextlib.suppress(OSError):  # another process has just removed it
                    status = file.stat()
                    entries.append((status.st_mtime_ns, status.st_size, file.path))
    total = sum(size for _, size, _ in entries)
    for _, size, path in sorted(entries) if total > most else ():
        if total <= 0.9 * most:
            break
        with contextlib.suppress(OSError):
            Path(path).unlink()
        total -= size
    return total
