"""Text files and their cells, as people and spreadsheets save them."""

import csv
import io
import re
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

from tagseg.errors import TagSegError
from tagseg.files import replacing

MAX_TEXT_BYTES = 100_000_000
_DELIMITERS = ",;\t|"
_FORMULA = re.compile(r"'*[=+\-@\t\r]")


class Row(NamedTuple):
    line: int
    cells: list[str]
    """Trimmed, and without the blank ones at the end."""

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""


def read_text(path: Path) -> str:
    try:
        if path.stat().st_size > MAX_TEXT_BYTES:
            raise TagSegError(f"{path}: is above the limit of {MAX_TEXT_BYTES // 10**6} MB. Split it.")
        return path.read_text(encoding="utf-8-sig").replace("\0", "")
    except OSError as error:
        raise TagSegError(f"{path}: cannot be opened ({error.strerror}). Check the path.") from error
    except UnicodeDecodeError as error:
        raise TagSegError(f'{path}: is not UTF-8 text. In a spreadsheet, save it as "CSV UTF-8".') from error


def read_rows(path: Path, expected: Callable[[str], bool]) -> list[Row]:
    """The rows that aren't blank, split by the delimiter that yields the most `expected` cells."""
    text = read_text(path)

    def split(delimiter: str, *, strict: bool) -> list[Row]:
        reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=strict)
        rows, line = [], 1
        try:
            for raw in reader:
                cells = [cell.strip() for cell in raw]
                while cells and not cells[-1]:
                    cells.pop()
                if cells:
                    rows.append(Row(line, cells))
                line = reader.line_num + 1
        except csv.Error as error:
            if strict:
                raise TagSegError(f"{path}, line {line}: {error}. Check its quotation marks.") from error
        return rows

    def fit(delimiter: str) -> int:
        return sum(expected(cell) for row in split(delimiter, strict=False) for cell in row.cells)

    return split(max(_DELIMITERS, key=fit), strict=True)


def as_csv(rows: Iterable[Iterable[object]]) -> bytes:
    """A cell that a spreadsheet would run as a formula gains a leading apostrophe."""
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(
        [f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell for cell in row]
        for row in rows
    )
    return text.getvalue().encode(errors="replace")


def write_table(path: Path, rows: Iterable[Iterable[object]]) -> None:
    with replacing(path) as file:
        file.write(as_csv(rows))


def unguarded(cell: str) -> str:
    """Without the apostrophe that `as_csv` added."""
    return cell.removeprefix("'") if _FORMULA.match(cell) else cell
