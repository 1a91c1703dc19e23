"""How a job looks in a terminal: a progress bar, notices, skipped files and the exit status."""

import logging
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import typer
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn

from tagseg.errors import TagSegError
from tagseg.progress import TimeLeft

_INTERRUPTED = 130
_BETWEEN_LINES = 30  # seconds, where stderr is a log


class Terminal(logging.Handler):
    """Everything but a command's result goes to stderr."""

    def __init__(self) -> None:
        super().__init__()
        self.skipped: set[str] = set()
        self._stage, self._time_left, self._last_line = "", TimeLeft(), time.monotonic()
        self._bar = Progress(
            TextColumn("{task.description}", markup=False),
            BarColumn(),
            MofNCompleteColumn(),
            TextColumn("{task.fields[left]}"),
            console=Console(stderr=True),
            transient=True,
        )
        self._task = self._bar.add_task("", left="")

    def progress(self, stage: str, done: int, total: int) -> None:
        left = self._time_left(stage, done, total)
        if done >= total > 0:
            self.clear()
        elif stage == self._stage:
            self._bar.update(self._task, completed=done, total=total or None, left=left)
        elif sys.stderr.isatty():
            self._stage = stage
            self._bar.reset(self._task, description=stage, completed=done, total=total or None, left=left)
            self._bar.start()
        elif left and time.monotonic() - self._last_line >= _BETWEEN_LINES:
            self._last_line = time.monotonic()
            self.say(f"{stage}: {done:,} of {total:,}, {left}.")

    def clear(self) -> None:
        if self._stage:
            self._stage = ""
            self._bar.stop()

    def say(self, text: str) -> None:
        self.clear()
        print(text, file=sys.stderr)

    def wrote(self, count: int, place: Path, things: str = "{} mask") -> None:
        self.clear()
        print(f"Wrote {things.format(count)}{'' if count == 1 else 's'} to {place}.")

    def skip(self, path: Path, error: TagSegError) -> None:
        if str(error) not in self.skipped:  # several stages may meet the same bad file
            self.skipped.add(str(error))
            self.say(f"Skipped {error}")

    def emit(self, record: logging.LogRecord) -> None:
        self.say(record.getMessage())


@contextmanager
def reporting(*, resumable: bool = False) -> Iterator[Terminal]:
    """Run a job so that nothing the user can cause ends in a traceback."""
    terminal, log = Terminal(), logging.getLogger("tagseg")
    log.setLevel(logging.INFO)
    log.addHandler(terminal)
    for decoder in ("tifffile", "imagecodecs", "nibabel.global"):  # their warnings name no file; ours do
        logging.getLogger(decoder).setLevel(logging.CRITICAL)
    logging.getLogger("distributed.client").disabled = True  # it logs a traceback for a lost scheduler
    try:
        yield terminal
    except (TagSegError, OSError) as error:
        terminal.say(f"Error: {error}")
        raise typer.Exit(1) from None
    except MemoryError:
        terminal.say("Error: out of memory. Close other programs, or use smaller images.")
        raise typer.Exit(1) from None
    except KeyboardInterrupt:
        kept = (
            "Files already written are whole. To go on, run it again with --resume (and no --overwrite)."
            if resumable
            else "Files already written are whole, and computed features are kept for the next run."
        )
        terminal.say(f"Interrupted. {kept}")
        raise typer.Exit(_INTERRUPTED) from None
    finally:
        terminal.clear()
        log.removeHandler(terminal)
    if terminal.skipped:
        terminal.say(f"Finished, but skipped {len(terminal.skipped)}: see above.")
        raise typer.Exit(1)
