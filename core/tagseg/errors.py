"""The one error that a user can fix, and the way to report it without stopping a batch."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path


class TagSegError(Exception):
    """Its message names the file, the cause and what to do."""


class BatchError(TagSegError):
    """No one file is to blame, so a batch stops at the first of these instead of skipping every file."""


Skip = Callable[[Path, TagSegError], None]
"""Told of each file that a batch leaves out. If it raises, the batch stops."""


def stop(path: object, error: TagSegError) -> None:
    """The `Skip` that tolerates nothing."""
    raise error


def ignore(path: object, error: TagSegError) -> None:
    """The `Skip` for files that are reported elsewhere."""


@contextmanager
def skipping(path: Path, skip: Skip) -> Iterator[None]:
    """The work on one file of a batch. What is that file's fault goes to `skip`."""
    try:
        yield
    except BatchError:
        raise
    except TagSegError as error:
        skip(path, error)
