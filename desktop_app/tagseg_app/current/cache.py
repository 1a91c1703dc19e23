"""Pictures kept in memory, under a budget."""

import ctypes
import sys
from collections import OrderedDict
from typing import Generic, TypeVar

T = TypeVar("T")


class ByteCache(Generic[T]):
    """Drops the least recently used first, but always keeps the newest."""

    def __init__(self, budget: int) -> None:
        self._budget, self._used = budget, 0
        self._items: OrderedDict[str, tuple[T, int]] = OrderedDict()

    def __contains__(self, key: str) -> bool:
        return key in self._items

    def get(self, key: str) -> T | None:
        if key not in self._items:
            return None
        self._items.move_to_end(key)
        return self._items[key][0]

    def put(self, key: str, value: T, size: int) -> None:
        if key in self._items:
            self._used -= self._items.pop(key)[1]
        self._items[key] = (value, size)
        self._used += size
        while self._used > self._budget and len(self._items) > 1:
            self._used -= self._items.popitem(last=False)[1][1]


def return_freed_memory() -> None:
    """glibc keeps what each thread has freed, which after a few large pictures is hundreds of megabytes."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)
