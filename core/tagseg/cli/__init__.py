"""The `tagseg` command."""

import io
import sys

from tagseg.cli.commands import app


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):  # the terminal may not have a class name's script
        sys.stdout.reconfigure(errors="backslashreplace")
    app(prog_name="tagseg")
