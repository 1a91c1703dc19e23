"""How long jobs report, and how they are cancelled."""

from collections.abc import Callable, Iterator

Progress = Callable[[str, int, int], None]
"""Called with (stage, done, total) on the thread that started the job. Raise `Cancelled` to stop it."""


class Cancelled(Exception):
    """Raised by a `Progress` callback; the job unwinds and leaves nothing half written."""


def silent(stage: str, done: int, total: int) -> None:
    """The `Progress` that reports nothing and never cancels."""


def chunks(progress: Progress, stage: str, total: int, size: int) -> Iterator[slice]:
    """`total` rows, `size` at a time, each run reported as it begins."""
    for first in range(0, total, size):
        progress(stage, first, total)
        yield slice(first, first + size)


def ticks(progress: Progress, stage: str, total: int, step: int = 1) -> Iterator[tuple[int, Progress]]:
    """A range that reports itself. With each number comes a callback for that step's inner job.

    The callback repeats the loop's report, so that the inner job can be cancelled and the bar doesn't jump.
    """

    def tick(*_: object) -> None:
        progress(stage, done, total)

    for done in range(0, total, step):
        tick()
        yield done, tick
