"""How long jobs report, and how they are cancelled."""

from collections.abc import Callable

Progress = Callable[[str, int, int], None]
"""Called with (stage, done, total) on the thread that started the job. Raise `Cancelled` to stop it."""


class Cancelled(Exception):
    """Raised by a `Progress` callback; the job unwinds and leaves nothing half written."""


def silent(stage: str, done: int, total: int) -> None:
    """The `Progress` that reports nothing and never cancels."""
