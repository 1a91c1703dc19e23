"""Work on many images at once, in order, with progress and a way out."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager
from typing import TypeVar

from tagseg.errors import TagSegError
from tagseg.progress import Progress

T = TypeVar("T")
R = TypeVar("R")

_MAX_WORKERS = 8  # each holds a decoded picture

_lock, _limit, _batches = threading.RLock(), ExitStack(), 0


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """The limit is the whole process's, so the first batch in sets it and the last one out lifts it."""
    from threadpoolctl import threadpool_limits

    global _batches
    with _lock:
        if not _batches:
            _limit.enter_context(threadpool_limits(1, "blas"))
        _batches += 1
    try:
        yield
    finally:
        with _lock:
            _batches -= 1
            if not _batches:
                _limit.close()


def each(
    work: Callable[[T], R],
    items: Sequence[T],
    *,
    stage: str,
    progress: Progress,
    failed: Callable[[T, TagSegError], None],
    at_once: int = _MAX_WORKERS,
) -> Iterator[tuple[T, R]]:
    """(item, result) in the order given. Only a few results are held ahead of the consumer."""
    workers = min(cores(), at_once)
    pool = ThreadPoolExecutor(workers)
    ahead: deque[Future[R]] = deque()
    try:
        with one_blas_thread():
            for done, item in enumerate(items):
                ahead.extend(pool.submit(work, x) for x in items[done + len(ahead) : done + 2 * workers])
                future = ahead.popleft()
                progress(stage, done, len(items))
                while wait([future], timeout=0.1).not_done:
                    progress(stage, done, len(items))
                try:
                    result = future.result()
                except TagSegError as error:
                    failed(item, error)
                else:
                    yield item, result
        progress(stage, len(items), len(items))
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
