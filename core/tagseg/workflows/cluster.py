"""Batches on a dask.distributed cluster: the work that `parallel.each` would run here, run there."""

import functools
import hashlib
import io
import pickle
import threading
import time
import zlib
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from importlib import metadata
from pathlib import Path
from typing import Any, TypeVar

from tagseg import cache
from tagseg.arrays import Arrays
from tagseg.errors import BatchError, TagSegError
from tagseg.parallel import checkpoint, cores, elsewhere, one_blas_thread

T = TypeVar("T")
R = TypeVar("R")

_CONNECTING, _WITHOUT_WORKERS = 10, 60  # seconds
_WIDEST = 256
_OTHER_TAGSEG = "A worker has no TagSeg, or another version. Install this one on every worker."


@contextmanager
def on_cluster(scheduler: str | None, *, recall: bool = False) -> Iterator[None]:
    """Within the block, this thread's portable batches go to the scheduler at that address, if any.

    With `recall`, an item whose features are all in this machine's cache is not sent.
    """
    if not scheduler:
        yield
        return
    try:
        from distributed import Client
        from distributed.comm.addressing import get_address_host_port
    except ImportError:
        raise BatchError(
            "--scheduler needs dask.distributed. Install TagSeg with its extra: pip install '.[cluster]'"
        ) from None
    try:
        get_address_host_port(scheduler)  # a client that fails on its address holds up the exit
        client = Client(scheduler, timeout=_CONNECTING, set_as_default=False)
    except (OSError, ValueError) as error:
        raise BatchError(
            f"{scheduler}: no Dask scheduler answers there. Check the address, or run `dask scheduler`."
        ) from error
    token = elsewhere.set(_Cluster(client, scheduler, recall))
    try:
        yield
    finally:
        elsewhere.reset(token)
        client.close()


class _Cluster:
    def __init__(self, client: Any, address: str, recall: bool) -> None:
        self._client, self._address, self._recall = client, address, recall
        self._staffed, self._looked = time.monotonic(), time.monotonic()
        self._here = threading.Semaphore(cores())

        # Nested, so that Dask sends its code: the scheduler needs no TagSeg, and a worker may lack it.
        def tagseg_task(expected: str, shipped: bytes, item: bytes | None) -> bytes | None:
            try:
                from tagseg.workflows.cluster import identity, serve
            except ImportError:
                return None
            return serve(shipped, item) if identity() == expected else None

        self._task = tagseg_task

    @property
    def width(self) -> int:
        """Two items a thread, so that a worker never waits for its next."""
        return min(max(2 * sum(self._workers().values()), 8), _WIDEST)

    def carry(self, work: Callable[[T], R]) -> Callable[[T], Callable[[], R]]:
        from distributed import KilledWorker

        # A task's result, which the scheduler can make again: scattered data would die with its worker.
        shipped = self._client.submit(bytes, _pack(work), pure=False)
        for greeting in [
            self._submit(shipped, None, workers=[worker], allow_other_workers=True)
            for worker in self._workers()
        ]:
            self._outcome(greeting)

        def stand_in(item: T) -> Callable[[], R]:
            if self._recall:
                with suppress(_NotHere), self._here, cache.following(_only_recalled):
                    result = work(item)
                    return lambda: result
            try:
                packed, entries = self._outcome(self._submit(shipped, _pack(item)))
            except KilledWorker:
                name = getattr(item, "path", item)
                raise TagSegError(f"{name}: every worker that took it died. Give them more memory.") from None
            for key, arrays in entries.items():
                cache.store(key, arrays)
            return lambda: pickle.loads(zlib.decompress(packed))

        return stand_in

    def _submit(self, shipped: object, item: bytes | None, **options: object) -> Any:
        with self._answering():
            return self._client.submit(self._task, identity(), shipped, item, pure=False, **options)

    def _outcome(self, future: Any) -> Any:
        ended = threading.Event()
        future.add_done_callback(lambda _: ended.set())
        while not ended.wait(0.1):
            checkpoint()
            self._check_staffed()
        with self._answering():
            answer = future.result()
        if answer is None:
            raise BatchError(f"{self._address}: {_OTHER_TAGSEG}")
        if isinstance(outcome := pickle.loads(answer), TagSegError):
            raise outcome
        return outcome

    def _check_staffed(self) -> None:
        """Dask would wait for ever."""
        if (now := time.monotonic()) - self._looked > 1:
            self._looked = now
            if self._workers():
                self._staffed = now
            elif now - self._staffed > _WITHOUT_WORKERS:
                raise BatchError(f"{self._address}: has no workers. Start some with `dask worker`.")

    def _workers(self) -> dict[str, int]:
        """The threads of each, by address."""
        with self._answering():
            return dict(self._client.nthreads())

    @contextmanager
    def _answering(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            if self._client.status == "running" and not isinstance(error, CancelledError | OSError):
                raise
            raise BatchError(
                f"{self._address}: the scheduler has stopped answering. Start it again."
            ) from error


class _NotHere(Exception):
    """This machine's cache lacks something that the work needs."""


def _only_recalled(key: cache.Key, compute: Callable[[], Arrays]) -> Arrays:
    try:
        return cache.recalled(key)
    except KeyError:
        raise _NotHere from None


@functools.cache
def identity() -> str:
    """Two installs of one version may come from different commits, so the source counts too."""
    digest = hashlib.sha256(metadata.version("tagseg").encode())
    for path in sorted(Path(__file__).parents[1].rglob("*.py")):
        digest.update(path.read_bytes())
    return digest.hexdigest()


def serve(shipped: bytes, item: bytes | None) -> bytes:
    """On a worker: the result with the cache entries that it used, or else the error."""
    entries: dict[cache.Key, Arrays] = {}

    def noted(key: cache.Key, compute: Callable[[], Arrays]) -> Arrays:
        entries[key] = cache.kept(key, compute)
        return entries[key]

    try:
        work = _unpack_once(shipped)
        with one_blas_thread(), cache.following(noted):
            result = item and work(pickle.loads(item))
    except BatchError as error:
        return pickle.dumps(BatchError(f"On a worker: {error}"))
    except TagSegError as error:
        return pickle.dumps(error)
    return pickle.dumps((zlib.compress(pickle.dumps(result), 1), entries))


class _Packer(pickle.Pickler):
    """A worker has a working folder of its own, so paths travel whole, and are checked on arrival."""

    def reducer_override(self, value: object) -> Any:
        if isinstance(value, Path):
            return _arrived, (str(value.absolute()), _size(value))
        return NotImplemented


def _pack(value: object) -> bytes:
    file = io.BytesIO()
    _Packer(file).dump(value)
    return file.getvalue()


_unpack_once = functools.lru_cache(maxsize=2)(pickle.loads)


def _arrived(name: str, size: int | None) -> Path:
    path = Path(name)
    if size is not None and _size(path) != size:
        raise BatchError(
            f"{path}: is missing, or is another file. Every worker needs the same files at the same paths."
        )
    return path


def _size(path: Path) -> int | None:
    with suppress(OSError):
        return 0 if path.is_dir() else path.stat().st_size
    return None
