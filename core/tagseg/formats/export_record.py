"""What an export folder holds, and where each file came from."""

import json
import os
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path

from tagseg.errors import TagSegError
from tagseg.files import writing
from tagseg.formats.tables import as_csv

RECORD = "export.csv"
RECORD_HEADER = as_csv([("image", "file", "format", "mask", "model")])
STATE = ".export"
"""The hidden folder of the journal, and of the parts of single files."""

_VERSION = 1


@dataclass(frozen=True)
class Entry:
    image: str
    file: str
    format: str
    origin: str
    """Empty from just before the file is written until it is whole."""
    model: str


class Journal:
    """Grows by a line at a time, so that it is right wherever a run stops. A file's last line counts."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._path = folder, folder / STATE / "journal.jsonl"
        self.entries: dict[str, Entry] = {}
        for line in self._path.read_bytes().splitlines() if self._path.is_file() else ():
            with suppress(ValueError, TypeError):  # cut short by a crash
                version, fields = json.loads(line)
                if version > _VERSION:
                    raise TagSegError(f"{folder}: was written by a newer TagSeg. Upgrade, or choose another.")
                entry = Entry(**fields)
                self.entries[entry.file] = entry

    def add(self, entry: Entry) -> None:
        with writing(self._path), self._path.open("a") as file:
            file.write("\n" + json.dumps([_VERSION, asdict(entry)]))
            if not entry.origin:  # if the other kind of line is lost, its file is only written again
                file.flush()
                os.fsync(file.fileno())
        self.entries[entry.file] = entry

    def finished(self) -> list[Entry]:
        return [
            each for each in self.entries.values() if each.origin and (self._folder / each.file).is_file()
        ]


def record(entries: Iterable[Entry]) -> bytes:
    return RECORD_HEADER + as_csv(asdict(entry).values() for entry in entries)
