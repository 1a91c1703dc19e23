"""The `tagseg` command."""

from tagseg.cli.commands import app


def main() -> None:
    app(prog_name="tagseg")
