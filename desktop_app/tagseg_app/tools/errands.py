"""The slow parts of gestures, done one after another off the GUI thread."""

from collections import deque
from collections.abc import Callable
from typing import Any

from tagseg.errors import TagSegError
from tagseg_app.folder.document import Document
from tagseg_app.jobs import Lane


class Errands:
    """A lane drops its job for a newer one, but a second click must not cost the first its result."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self._waiting: deque[tuple[Callable[[], Any], Callable[[Any], None]]] = deque()

    def add(self, work: Callable[[], Any], then: Callable[[Any], None]) -> None:
        self._waiting.append((work, then))
        if not self._document.jobs.task(Lane.TOOL):
            self._start_next()

    def drop(self) -> None:
        self._waiting.clear()
        self._document.jobs.cancel(Lane.TOOL)

    def _start_next(self) -> None:
        if not self._waiting:
            return
        work, then = self._waiting.popleft()

        def done(result: object) -> None:
            self._start_next()
            then(result)

        self._document.jobs.start(Lane.TOOL, lambda _: work(), done, self._fail)

    def _fail(self, error: TagSegError) -> None:
        self._start_next()
        self._document.refused.emit(error)
