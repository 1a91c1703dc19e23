"""Rerun the benchmarks that are named, or all, and write their tables into docs/benchmarks.md.

The page says what to run: the tables between `<!-- NAME ARGUMENTS -->` and `<!-- end -->` are that module's.
"""

import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PAGE = ROOT / "docs" / "benchmarks.md"
_BLOCK = re.compile(r"^<!-- (?!end)(.+?) -->\n.*?^<!-- end -->", re.M | re.S)


def commands_in(page):
    return _BLOCK.findall(page)


def with_tables(page, command, output):
    """Of a module's output, its tables alone are kept, with their titles as captions."""
    lines = [line for line in output.splitlines() if line.startswith(("|", "### "))]
    tables = re.sub(r"^### (.+)", r"\n*\1*\n", "\n".join(lines), flags=re.M)
    block = f"<!-- {command} -->\n{tables}\n\n<!-- end -->"
    return _BLOCK.sub(lambda found: block if found[1] == command else found[0], page)


def main(names):
    commands = commands_in(PAGE.read_text())
    if unknown := [name for name in names if not any(_is_named(command, name) for command in commands)]:
        return f"There is no benchmark {unknown[0]!r}. Choose from: {', '.join(commands)}."
    failed = []
    for command in commands:
        if not names or any(_is_named(command, name) for name in names):
            module, *arguments = command.split()
            print(f"Running {command}", flush=True)
            run = [sys.executable, "-m", f"tests.benchmarks.{module}", *arguments]
            result = subprocess.run(run, cwd=ROOT, stdout=subprocess.PIPE, text=True, check=False)
            print(result.stdout, flush=True)
            if result.returncode:
                failed.append(command)
            else:
                PAGE.write_text(with_tables(PAGE.read_text(), command, result.stdout))
    return f"These failed, and their tables were left as they were: {', '.join(failed)}." if failed else 0


def _is_named(command, name):
    return name in (command, command.split()[0])


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
