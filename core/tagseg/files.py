"""Where caches live, and how a file appears whole or not at all."""

import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import platformdirs

from tagseg.errors import TagSegError


def cache_folder() -> Path:
    """`TAGSEG_CACHE`, or the user's cache folder. All that it holds can be made again."""
    return Path(os.environ.get("TAGSEG_CACHE") or platformdirs.user_cache_path("tagseg"))


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Make the folder of `path`, and explain a failure to write there."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        yield
    except OSError as error:
        raise TagSegError(
            f"{path}: cannot be written ({error.strerror}). Choose another place, or make room."
        ) from error


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Write beside `path`, and take its place only if the block finishes.

    The content reaches the disk before the name does, or a power cut could leave an empty file. The cache
    is spared that wait.
    """
    draft = path.with_name(f".{uuid.uuid4().hex}.part")
    with writing(path):
        try:
            with draft.open("xb") as file:
                yield file
            if not path.is_relative_to(cache_folder()):
                with draft.open("r+b") as written:  # the block may have closed `file`
                    os.fsync(written.fileno())
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
