"""What an export folder holds, and where each file came from."""

import json
import os
import threading
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from tagseg.errors import TagSegError
from tagseg.files import replacing, writing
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
        self._lock = threading.Lock()
        self.entries: dict[str, Entry] = {}
        for line in self._path.read_bytes().splitlines() if self._path.is_file() else ():
            with suppress(ValueError, TypeError):  # cut short by a crash
                version, fields = json.loads(line)
                if version > _VERSION:
                    raise TagSegError(f"{folder}: was written by a newer TagSeg. Upgrade, or choose another.")
                entry = Entry(**fields)
                self.entries[entry.file] = entry

    def add(self, entry: Entry) -> None:
        """Safe on any thread. Several may wait for the disk together."""
        with writing(self._path), self._path.open("ab") as file:
            with self._lock:
                file.write(_line(entry))
                file.flush()
                self.entries[entry.file] = entry
            if not entry.origin:  # if the other kind of line is lost, its file is only written again
                os.fsync(file.fileno())

    def arrange(self, images: Iterable[str]) -> None:
        """Leave a line for each file, with those of `images` last and in that order, whichever came first."""
        ranks = {image: rank for rank, image in enumerate(images)}
        ordered = sorted(self.entries.values(), key=lambda each: ranks.get(each.image, -1))
        self.entries = {each.file: each for each in ordered}
        with replacing(self._path) as file:
            file.writelines(map(_line, ordered))

    def finished(self) -> list[Entry]:
        return [
            each for each in self.entries.values() if each.origin and (self._folder / each.file).is_file()
        ]


def record(entries: Iterable[Entry]) -> bytes:
    return RECORD_HEADER + as_csv(vars(entry).values() for entry in entries)


def _line(entry: Entry) -> bytes:
    return b"\n" + json.dumps([_VERSION, vars(entry)]).encode()
