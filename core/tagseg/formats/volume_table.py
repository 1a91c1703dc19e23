"""`volumes.csv`: how large each part of each mask in a folder is."""

import os
from collections.abc import Collection, Mapping
from itertools import chain
from pathlib import Path
from typing import Self

from tagseg.files import writing
from tagseg.formats.export_record import STATE
from tagseg.formats.outputs import check_output
from tagseg.formats.tables import as_csv, read_rows, unguarded, write_table

VOLUME_TABLE = "volumes.csv"
_HEADER = ("image", "class", "ml")

_Rows = dict[str, list[list[str]]]
"""By image."""


class VolumeTable:
    """The rows of an earlier run stay, as its masks do, until their image is segmented again.

    The file grows by a scan at a time. So that no image is ever in it twice, the earlier rows of those that
    are `pending` wait aside until the `with` block ends or, after a crash, until the next one does.
    """

    def __init__(self, folder: Path, pending: Collection[str], *, overwrite: bool) -> None:
        self._path, self._aside = folder / VOLUME_TABLE, folder / STATE / VOLUME_TABLE
        if not _is_ours(self._path):
            check_output(self._path, overwrite=overwrite)
        self._rows = _read(self._aside) | _read(self._path)
        self._pending, self._has_started = set(pending), False

    def record(self, image: str, millilitres: Mapping[str, float]) -> None:
        if not self._has_started:
            _write(self._aside, self._rows)
            _write(self._path, {name: rows for name, rows in self._rows.items() if name not in self._pending})
            self._has_started = True
        rows = [[image, name, f"{size:.6g}"] for name, size in millilitres.items()]
        with writing(self._path), self._path.open("ab") as file:
            file.write(as_csv(rows))
            file.flush()
            os.fsync(file.fileno())
        self._rows.pop(image, None)
        self._rows[image] = rows

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *details: object) -> None:
        if self._has_started or self._aside.exists():
            _write(self._path, self._rows)
            self._aside.unlink(missing_ok=True)


def _is_ours(path: Path) -> bool:
    return path.is_file() and path.read_bytes().startswith(as_csv([_HEADER]))


def _read(path: Path) -> _Rows:
    rows: _Rows = {}
    for row in read_rows(path, _HEADER.__contains__)[1:] if _is_ours(path) else ():
        cells = [unguarded(cell) for cell in row.cells]
        rows.setdefault(cells[0], []).append(cells)
    return rows


def _write(path: Path, rows: _Rows) -> None:
    write_table(path, chain([_HEADER], *rows.values()))
