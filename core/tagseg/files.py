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
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Write beside `path`, and take its place only if the block finishes."""
    draft = path.with_name(f".{uuid.uuid4().hex}.part")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with draft.open("xb") as file:
                yield file
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise TagSegError(
            f"{path}: cannot be written ({error.strerror}). Choose another place, or make room."
        ) from error
