"""The `tagseg` command."""

import faulthandler
import io
import sys

from tagseg.cli.commands import app


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):  # the terminal may not have a class name's script
        sys.stdout.reconfigure(errors="backslashreplace")
    if sys.__stderr__:  # on Windows, a program may have none
        faulthandler.enable(sys.__stderr__)
    try:
        app(prog_name="tagseg")
    except Exception as error:
        from tagseg import log

        sys.exit(f"Error: something went wrong in TagSeg ({log.summary(error)}).\n{log.record(error)}")
