"""How a job looks in a terminal: a progress bar, notices, skipped files and the exit status."""

import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import typer
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

from tagseg.errors import TagSegError

_INTERRUPTED = 130


class Terminal(logging.Handler):
    """Everything but a command's result goes to stderr."""

    def __init__(self) -> None:
        super().__init__()
        self.skipped: set[str] = set()
        self._stage = ""
        self._bar = Progress(
            TextColumn("{task.description}", markup=False),
            BarColumn(),
            MofNCompleteColumn(),
            TimeRemainingColumn(),
            console=Console(stderr=True),
            transient=True,
        )
        self._task = self._bar.add_task("")

    def progress(self, stage: str, done: int, total: int) -> None:
        if done >= total > 0:
            self.clear()
        elif stage == self._stage:
            self._bar.update(self._task, completed=done, total=total or None)
        elif sys.stderr.isatty():
            self._stage = stage
            self._bar.reset(self._task, description=stage, completed=done, total=total or None)
            self._bar.start()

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
def reporting() -> Iterator[Terminal]:
    """Run a job so that nothing the user can cause ends in a traceback."""
    terminal, log = Terminal(), logging.getLogger("tagseg")
    log.setLevel(logging.INFO)
    log.addHandler(terminal)
    for decoder in ("tifffile", "imagecodecs", "nibabel.global"):  # their warnings name no file; ours do
        logging.getLogger(decoder).setLevel(logging.CRITICAL)
    try:
        yield terminal
    except (TagSegError, OSError) as error:
        terminal.say(f"Error: {error}")
        raise typer.Exit(1) from None
    except MemoryError:
        terminal.say("Error: out of memory. Close other programs, or use smaller images.")
        raise typer.Exit(1) from None
    except KeyboardInterrupt:
        terminal.say("Interrupted. Files already written are whole, and computed features are kept.")
        raise typer.Exit(_INTERRUPTED) from None
    finally:
        terminal.clear()
        log.removeHandler(terminal)
    if terminal.skipped:
        terminal.say(f"Finished, but skipped {len(terminal.skipped)}: see above.")
        raise typer.Exit(1)
