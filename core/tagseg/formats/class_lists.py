"""Files that say which class each value of a mask stands for."""

import re
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from tagseg.arrays import UNLABELLED
from tagseg.classes import BACKGROUND, LabelClass, class_key
from tagseg.errors import TagSegError
from tagseg.formats.tables import as_csv, read_rows, read_text, unguarded

CLASS_TABLE = "classes.csv"
_TABLE_HEADER = re.compile(r'^(?=(.*[,;\t|])?[ "]*id[ "]*([,;\t|]|$))(.*[,;\t|])?[ "]*name\b', re.I | re.M)
_LISTS = ("labelmap.txt", "class_names.txt", "label_names.txt")
_LABELMAP_LINE = re.compile(r"^([^#\s].*?):( *\d+, *\d+, *\d+ *)(:|$)", re.M)
_NOT_A_NAME = re.compile(r"$|#|\d+ *[,;:=\t]|0 |(class|label|name)(s|es)?$|__ignore__$", re.I)

_Entry = tuple[str, int | None]
"""A name, and a colour as 0xRRGGBB."""


def class_table(classes: Iterable[LabelClass]) -> bytes:
    """The content of `classes.csv`."""
    return as_csv([("id", "name", "color"), *((label.id, label.name, label.color) for label in classes)])


def read_class_names(path: Path) -> dict[int, str]:
    """Names by mask value, from one name a line (counted from 0), an `id,name` table or a labelmap."""
    names = {value: name for value, (name, _) in _entries(path).items()}
    if not names:
        raise TagSegError(f"{path}: names no class. Write one name a line, starting with that of value 0.")
    if max(names) >= UNLABELLED:
        raise TagSegError(f"{path}: value {max(names)} is above the limit of {UNLABELLED - 1}.")
    return {value: tidy_name(name) for value, name in names.items()}


def read_class_colors(path: Path) -> dict[int, int]:
    """Mask values by 0xRRGGBB, if the file gives colours. A colour that two classes share names neither."""
    colored = [(color, value) for value, (_, color) in _entries(path).items() if color is not None]
    uses = Counter(color for color, _ in colored)
    return {color: value for color, value in colored if uses[color] == 1}


def class_file_for(labels: Path) -> Path | None:
    """The file that names the values of a folder of masks, where its maker leaves one."""
    folder = labels.parent if labels.is_file() else labels
    beside = [folder / name for name in (CLASS_TABLE, *_LISTS)] + [folder.parent / name for name in _LISTS]
    return next(filter(Path.is_file, beside), None)


def tidy_name(name: str) -> str:
    """`_background_`, as labelme spells it, is the background. JSON can hold NUL or half a character."""
    text = " ".join(name.replace("\0", "").split()).encode(errors="replace").decode()
    return BACKGROUND.name if class_key(text).strip("_") == BACKGROUND.name else text


def _entries(path: Path) -> dict[int, _Entry]:
    text = read_text(path)
    if _TABLE_HEADER.search(text):
        return _from_table(path)
    if _LABELMAP_LINE.search(text):
        return _from_labelmap(path, text)
    return {value: (name, None) for value, name in _from_lines(path, text).items()}


def _from_labelmap(path: Path, text: str) -> dict[int, _Entry]:
    """CVAT's and Pascal VOC's `name:r,g,b:parts:actions`, counted from 0."""
    entries: dict[int, _Entry] = {}
    for number, line in enumerate(map(str.strip, text.splitlines()), 1):
        if line and not line.startswith("#"):
            if not (found := _LABELMAP_LINE.match(line)) or (color := _color(found[2])) is None:
                raise TagSegError(f"{path}, line {number}: needs a name and a colour, as in cow:128,0,0::")
            entries[len(entries)] = (found[1], color)
    return entries


def _color(text: str) -> int | None:
    if found := re.fullmatch(r"#?([0-9a-f]{6})", text, re.I):
        return int(found[1], 16)
    parts = [int(part) for part in re.findall(r"\d{1,4}", text)]
    return int.from_bytes(parts) if len(parts) == 3 and max(parts) < 256 else None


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


def _from_table(path: Path) -> dict[int, _Entry]:
    rows = read_rows(path, lambda cell: cell.casefold() == "id")
    header = next((row for row in rows if "id" in map(str.casefold, row.cells)), None)
    headings = [cell.casefold().partition(" ")[0] for cell in header.cells] if header else []
    if not (header and "name" in headings):
        raise TagSegError(f"{path}: it is unclear which columns hold the classes. Use the header id,name.")
    colors = [column for column, heading in enumerate(headings) if heading in ("color", "colour", "rgb")]
    names: dict[int, _Entry] = {}
    for row in (row for row in rows if row.line > header.line):
        value, name = row.cell(headings.index("id")).removesuffix(".0"), row.cell(headings.index("name"))
        if not re.fullmatch(r"\d{1,9}", value) or not name or int(value) in names:
            raise TagSegError(f"{path}, line {row.line}: needs a whole number of its own, then a name.")
        names[int(value)] = (unguarded(name), _color(row.cell(colors[0])) if colors else None)
    return names
