"""How long jobs report, and how they are cancelled."""

import time
from collections.abc import Callable, Iterator

Progress = Callable[[str, int, int], None]
"""Called with (stage, done, total) on the thread that started the job. Raise `Cancelled` to stop it."""

_SETTLING = 2  # seconds


class Cancelled(Exception):
    """Raised by a `Progress` callback; the job unwinds and leaves nothing half written."""


def silent(stage: str, done: int, total: int) -> None:
    """The `Progress` that reports nothing and never cancels."""


def chunks(progress: Progress, stage: str, total: int, size: int) -> Iterator[slice]:
    """`total` rows, `size` at a time, each run reported as it begins."""
    for first in range(0, total, size):
        progress(stage, first, total)
        yield slice(first, first + size)


class TimeLeft:
    """Turns a job's reports into a forecast. Stages may take turns, and may start again."""

    def __init__(self) -> None:
        self._starts: dict[tuple[str, int], tuple[float, int]] = {}

    def __call__(self, stage: str, done: int, total: int) -> str:
        """Such as "3 min left", or nothing until the pace is known."""
        now, key = time.monotonic(), (stage, total)
        if not 0 < done < total:  # the first step is slow with loading, so the clock starts after it
            self._starts.pop(key, None)
            return ""
        then, first = self._starts.setdefault(key, (now, done))
        if done < first:
            self._starts[key] = now, done
        if done <= first or now - then < _SETTLING:
            return ""
        seconds = max(1, round((now - then) * (total - done) / (done - first)))
        if seconds < 90:
            return f"{seconds} s left"
        hours, minutes = divmod(round(seconds / 60), 60)
        return f"{hours} h {minutes} min left" if hours else f"{minutes} min left"


def ticks(progress: Progress, stage: str, total: int, step: int = 1) -> Iterator[tuple[int, Progress]]:
    """A range that reports itself. With each number comes a callback for that step's inner job.

    The callback repeats the loop's report, so that the inner job can be cancelled and the bar doesn't jump.
    """

    def tick(*_: object) -> None:
        progress(stage, done, total)

    for done in range(0, total, step):
        tick()
        yield done, tick
