"""Each page's examples run as they are printed, in order, in a folder of their own."""

import re
import shlex
import shutil
from pathlib import Path

import pytest
from typer.main import get_command
from typer.testing import CliRunner

from tagseg.cli.commands import app
from tests.docs.pages import PAGES

TAGSEG = get_command(app)


def resolve(words):
    """The command that the words name, and the words left for it."""
    command = TAGSEG
    while words and hasattr(command, "commands") and words[0][0].islower():
        command, words = command.commands[words[0]], words[1:]
    return command, words


def options_of(command):
    return {name for each in command.params for name in each.opts if name.startswith("-")}


def commands_under(command):
    yield command
    for each in getattr(command, "commands", {}).values():
        yield from commands_under(each)


def needs_window_or_cluster(words):
    return words in ([], ["demo"]) or words[0] == "open" or "--scheduler" in words


def make_way_for(output):
    """Examples are often alternatives, which write to the same place."""
    if output.is_dir():
        shutil.rmtree(output)
    output.unlink(missing_ok=True)


def run_line(line):
    words = shlex.split(line, comments=True)[1:]
    if needs_window_or_cluster(words):
        command, rest = resolve(words)
        command.make_context(line, rest)
        return
    output = Path(words[words.index("-o") + 1]) if "-o" in words else None
    if output:
        assert output.resolve().is_relative_to(Path.cwd()), f"{line} writes outside the reader's folder"
        if "--resume" not in words:
            make_way_for(output)
    result = CliRunner().invoke(app, words, catch_exceptions=False)
    assert result.exit_code == 0, f"{line}\n{result.output}"
    assert output is None or output.exists(), line


@pytest.mark.parametrize("page", [page for page in PAGES if page.examples], ids=str)
def test_examples_run(page, reader_folder, small_jobs):
    names = {}
    for language, code in page.examples:
        if language == "shell":
            run_line(code)
            continue
        if "tagseg.train(" in code:
            make_way_for(Path("bank.npz"))
        exec(compile(code, f"an example in {page}", "exec"), names)


def test_commands_in_running_text_exist_with_their_options():
    for page in PAGES:
        for mention in page.mentions:
            if not mention.startswith("tagseg filter bank") and mention != "tagseg tumor model":  # formats
                command, rest = resolve(mention.split()[1:])
                named = set(re.findall(r"(?<![\w-])--?[a-z][a-z-]*", " ".join(rest)))
                assert named <= options_of(command) | {"--help"}, f"{page}: {mention}"


def test_every_option_is_documented():
    manual = set(re.findall(r"--[a-z-]+", " ".join(page.text for page in PAGES)))
    options = {name for command in commands_under(TAGSEG) for name in options_of(command)}
    assert options - manual <= {"-o", "--output"}
