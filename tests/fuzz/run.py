"""Fuzz one parser with atheris: `python -m tests.fuzz.run NAME SECONDS`.

An input that raises anything but `TagSegError`, hangs or takes 2 GB is written to tests/fuzz/found/,
where the test suite replays it.
"""

import contextlib
import sys
import tempfile
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["tagseg.formats", "tagseg.archive"]):
    from tagseg.errors import TagSegError
    from tests.fuzz.parsers import PARSERS


def main():
    name, seconds = sys.argv[1:]
    parser, found = PARSERS[name], Path(__file__).with_name("found")
    found.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch, tempfile.TemporaryDirectory() as corpus:
        for number, seed in enumerate(parser.seeds()):
            Path(corpus, str(number)).write_bytes(seed)

        def parse(data):
            Path(scratch, parser.name).write_bytes(data)
            with contextlib.suppress(TagSegError):
                parser.read(Path(scratch, parser.name))

        options = [f"-max_total_time={seconds}", "-timeout=20", f"-artifact_prefix={found / name}."]
        atheris.Setup([sys.argv[0], corpus, *options], parse)
        atheris.Fuzz()


if __name__ == "__main__":
    main()
