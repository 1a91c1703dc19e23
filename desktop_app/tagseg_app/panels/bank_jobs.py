"""The Filters and Discover panels' background work, which shares one lane."""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

from tagseg.errors import TagSegError
from tagseg_app.jobs import Jobs, Lane, Task

T = TypeVar("T")
Failed = Callable[[TagSegError], None]


class BankJobs:
    """Jobs take turns. A new one retires only the old one on the same topic."""

    def __init__(self, jobs: Jobs) -> None:
        self._jobs = jobs
        self._waiting: dict[str, Callable[[], None]] = {}
        self._running: str | None = None

    def has(self, topic: str) -> bool:
        return topic == self._running or topic in self._waiting

    def start(
        self,
        topic: str,
        work: Callable[[Task], T],
        done: Callable[[T], None],
        failed: Failed,
        title: str = "",
    ) -> None:
        ends = partial(self._end, done), partial(self._end, failed)
        self._waiting[topic] = partial(self._jobs.start, Lane.BANK, work, *ends, title=title)
        self._retire(topic)

    def cancel(self, topic: str) -> None:
        self._waiting.pop(topic, None)
        self._retire(topic)

    def _retire(self, topic: str) -> None:
        if self._running == topic:
            self._running = None
            self._jobs.cancel(Lane.BANK)
        self._go_on()

    def _end(self, then: Callable[[Any], None], outcome: object) -> None:
        self._running = None
        then(outcome)
        self._go_on()

    def _go_on(self) -> None:
        if self._running is None and self._waiting:
            self._running = next(iter(self._waiting))
            self._waiting.pop(self._running)()
