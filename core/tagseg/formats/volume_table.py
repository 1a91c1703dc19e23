"""`volumes.csv`: how large each part of each mask in a folder is."""

from collections.abc import Mapping
from pathlib import Path

from tagseg.formats.outputs import check_output
from tagseg.formats.tables import as_csv, read_rows, unguarded, write_table

VOLUME_TABLE = "volumes.csv"
_HEADER = ("image", "class", "ml")


class VolumeTable:
    """The rows of an earlier run stay, as its masks do, until their image is segmented again."""

    def __init__(self, folder: Path, *, overwrite: bool) -> None:
        self.path = folder / VOLUME_TABLE
        self._rows: list[list[str]] = []
        if self.path.is_file() and self.path.read_bytes().startswith(as_csv([_HEADER])):
            rows = read_rows(self.path, _HEADER.__contains__)[1:]
            self._rows = [[unguarded(cell) for cell in row.cells] for row in rows]
        else:
            check_output(self.path, overwrite=overwrite)

    def record(self, image: str, millilitres: Mapping[str, float]) -> None:
        self._rows = [row for row in self._rows if row[0] != image]
        self._rows += [[image, name, f"{size:.6g}"] for name, size in millilitres.items()]
        write_table(self.path, [_HEADER, *self._rows])
