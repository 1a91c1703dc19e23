"""Arrays that are slow to compute, kept on disk under a byte budget."""

import contextlib
import hashlib
import os
import threading
from collections.abc import Callable
from pathlib import Path

import numpy as np

from tagseg.arrays import Arrays
from tagseg.errors import TagSegError
from tagseg.files import cache_folder, replacing

BUDGET = 8 << 30

_lock = threading.Lock()
_held: dict[Path, int] = {}


def cached(key: tuple[object, ...], compute: Callable[[], Arrays]) -> Arrays:
    """What `compute` returned for this key before, or returns now. The key must say all that it depends on.

    A damaged entry is computed again, and a cache that can't be written only costs time.
    """
    with contextlib.suppress(KeyError):
        return recalled(key)
    arrays, path = compute(), _path(key)
    with contextlib.suppress(TagSegError, OSError):
        with replacing(path) as draft:
            np.savez(draft, allow_pickle=False, **arrays)
        _charge(path.parents[1], path.stat().st_size)
    return arrays


def recalled(key: tuple[object, ...]) -> Arrays:
    """Raises `KeyError` if nothing sound is kept for it."""
    path = _path(key)
    with contextlib.suppress(Exception), path.open("rb") as file:
        arrays = dict(np.load(file))
        with contextlib.suppress(OSError):
            os.utime(path)
        return arrays
    raise KeyError(key)


def _path(key: tuple[object, ...]) -> Path:
    digest = hashlib.sha256(repr(key).encode()).hexdigest()
    return cache_folder() / f"features/{digest[:2]}/{digest[2:34]}.npz"


def _charge(folder: Path, size: int) -> None:
    with _lock:
        if folder in _held and _held[folder] + size <= BUDGET:
            _held[folder] += size
        else:
            _held[folder] = _trim(folder)


def _trim(folder: Path) -> int:
    """Delete the least recently used entries if the budget is spent, and return the bytes left."""
    entries = sorted(((path.stat(), path) for path in folder.glob("*/*.npz")), key=lambda e: e[0].st_mtime_ns)
    total = sum(status.st_size for status, _ in entries)
    goal = 0.9 * BUDGET if total > BUDGET else BUDGET
    for status, path in entries:
        if total <= goal:
            break
        path.unlink(missing_ok=True)
        total -= status.st_size
    return total
