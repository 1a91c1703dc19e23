"""Files that say which class each value of a mask stands for."""

import re
from collections.abc import Iterable
from pathlib import Path

from tagseg.arrays import UNLABELLED
from tagseg.classes import BACKGROUND, LabelClass, class_key
from tagseg.errors import TagSegError
from tagseg.formats.tables import as_csv, read_rows, read_text, unguarded

CLASS_TABLE = "classes.csv"
_TABLE_HEADER = re.compile(r'^(?=(.*[,;\t|])?[ "]*id[ "]*([,;\t|]|$))(.*[,;\t|])?[ "]*name\b', re.I | re.M)
_NOT_A_NAME = re.compile(r"$|#|\d+ *[,;:=\t]|0 |(class|label|name)(s|es)?$|__ignore__$", re.I)


def class_table(classes: Iterable[LabelClass]) -> bytes:
    """The content of `classes.csv`."""
    return as_csv([("id", "name", "color"), *((label.id, label.name, label.color) for label in classes)])


def read_class_names(path: Path) -> dict[int, str]:
    """Names by mask value, from a file of one name a line (counted from 0) or from an `id,name` table."""
    text = read_text(path)
    names = _from_table(path) if _TABLE_HEADER.search(text) else _from_lines(path, text)
    if not names:
        raise TagSegError(f"{path}: names no class. Write one name a line, starting with that of value 0.")
    if max(names) >= UNLABELLED:
        raise TagSegError(f"{path}: value {max(names)} is above the limit of {UNLABELLED - 1}.")
    return {
        value: BACKGROUND.name if class_key(name).strip("_") == BACKGROUND.name else " ".join(name.split())
        for value, name in names.items()
    }


def _from_lines(path: Path, text: str) -> dict[int, str]:
    names = dict(enumerate(line.strip().rstrip(",;").strip('"') for line in text.rstrip().splitlines()))
    for value, name in names.items():
        # Counting such a line, or not counting it, would silently shift every class after it.
        if _NOT_A_NAME.match(name):
            what = f'"{name}"' if name else "a blank line"
            raise TagSegError(
                f"{path}, line {value + 1}: {what} may or may not name value {value}. "
                "Write only the names, one a line from value 0, or a table with the header id,name."
            )
    return names


def _from_table(path: Path) -> dict[int, str]:
    rows = read_rows(path, lambda cell: cell.casefold() == "id")
    header = next((row for row in rows if "id" in map(str.casefold, row.cells)), None)
    headings = [cell.casefold().partition(" ")[0] for cell in header.cells] if header else []
    if not (header and "name" in headings):
        raise TagSegError(f"{path}: it is unclear which columns hold the classes. Use the header id,name.")
    names: dict[int, str] = {}
    for row in (row for row in rows if row.line > header.line):
        value, name = row.cell(headings.index("id")).removesuffix(".0"), row.cell(headings.index("name"))
        if not re.fullmatch(r"\d{1,9}", value) or not name or int(value) in names:
            raise TagSegError(f"{path}, line {row.line}: needs a whole number of its own, then a name.")
        names[int(value)] = unguarded(name)
    return names
