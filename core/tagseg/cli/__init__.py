"""The `tagseg` command."""

import atexit
import faulthandler
import gc
import io
import sys

from tagseg.cli.commands import app


def main() -> None:
    # Collecting while libraries load, and again on the way out, would take a fifth of a short job.
    gc.set_threshold(20_000)
    atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):  # the terminal may not have a class name's script
        sys.stdout.reconfigure(errors="backslashreplace")
    if sys.__stderr__:  # on Windows, a program may have none
        faulthandler.enable(sys.__stderr__)
    try:
        app(prog_name="tagseg")
    except Exception as error:
        from tagseg import log

        sys.exit(f"Error: something went wrong in TagSeg ({log.summary(error)}).\n{log.record(error)}")
