"""Work on many images at once, in order, with progress and a way out."""

import os
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar, copy_context
from typing import Protocol, TypeVar

from tagseg.errors import BatchError, TagSegError
from tagseg.progress import Cancelled, Progress

T = TypeVar("T")
R = TypeVar("R")

MEMORY = 2 << 30
"""The bytes that the items in hand may take together."""


class Elsewhere(Protocol):
    """Other machines, to which a batch may send its work."""

    @property
    def width(self) -> int:
        """How many items to keep on their way."""

    def carry(self, work: Callable[[T], R]) -> Callable[[T], Callable[[], R]]:
        """A stand-in for `work`. It waits for the result, and returns a function that unpacks it."""


elsewhere = ContextVar[Elsewhere | None]("elsewhere", default=None)
_endings = ContextVar[tuple[threading.Event, ...]]("endings", default=())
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


def checkpoint(*ignored: object) -> None:
    """The `Progress` for the work on one item: it cancels that work once its batch has stopped."""
    if any(ending.is_set() for ending in _endings.get()):
        raise Cancelled


def each(
    work: Callable[[T], R],
    items: Sequence[T],
    *,
    stage: str,
    progress: Progress,
    failed: Callable[[T, TagSegError], None],
    memory: Callable[[T], int] = lambda item: 0,
    portable: bool = False,
) -> Iterator[tuple[T, R]]:
    """(item, result) in the order given, on every core. Only a few results are held ahead of the consumer.

    `memory` estimates the bytes that the work on an item takes. `portable` work can be pickled, with its
    items and results, and goes `elsewhere` if that is set.
    """

    def report(done: int) -> None:
        checkpoint()
        progress(stage, done, len(items))

    if items and portable and (others := elsewhere.get()):
        report(0)
        packed = _in_order(others.carry(work), items, others.width, lambda item: 0, report, failed)
        yield from ((item, unpack()) for item, unpack in packed)
    else:
        yield from _in_order(work, items, cores(), memory, report, failed)
    report(len(items))


def behind(
    work: Callable[[T], R],
    items: Iterable[T],
    *,
    failed: Callable[[T, TagSegError], None],
    memory: Callable[[T], int],
) -> Iterator[tuple[T, R]]:
    """`each`, for short work on items that another batch is still making. What it took on, it finishes."""
    return _in_order(work, items, cores(), memory, checkpoint, failed, finish=True)


def _in_order(
    work: Callable[[T], R],
    items: Iterable[T],
    workers: int,
    memory: Callable[[T], int],
    report: Callable[[int], None],
    failed: Callable[[T, TagSegError], None],
    *,
    finish: bool = False,
) -> Iterator[tuple[T, R]]:
    pool, ending = ThreadPoolExecutor(workers), threading.Event()
    context = copy_context()
    context.run(_endings.set, (*_endings.get(), ending))
    ahead: deque[tuple[T, int, Future[R]]] = deque()
    done = held = 0

    def oldest() -> Iterator[tuple[T, R]]:
        nonlocal done, held
        item, size, future = ahead.popleft()
        report(done)
        while wait([future], timeout=0.1).not_done:
            report(done)
        done, held = done + 1, held - size
        try:
            result = future.result()
        except BatchError:
            raise
        except TagSegError as error:
            failed(item, error)
        else:
            yield item, result

    try:
        with one_blas_thread():
            for item in items:
                size = memory(item)
                while ahead and (len(ahead) >= 2 * workers or held + size > MEMORY):
                    yield from oldest()
                ahead.append((item, size, pool.submit(context.copy().run, work, item)))
                held += size
                while finish and ahead and ahead[0][2].done():
                    yield from oldest()
            while ahead:
                yield from oldest()
    finally:
        if isinstance(items, Generator):  # the batch that feeds this one stops with it
            items.close()
        pool.shutdown(wait=finish, cancel_futures=not finish)
        ending.set()
