"""Which classes are in which image, from a table or from the names of subfolders."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from tagseg.classes import BACKGROUND, class_key
from tagseg.errors import TagSegError
from tagseg.formats.image_tables import NO_VALUE, read_image_table
from tagseg.formats.tables import Row, unguarded, write_table

_TAG_HEADING = re.compile(r"(tag|label|class|category|keyword)(s|es)?[ _-]?(name|\d*)", re.I)
_YES, _NO = {"1", "1.0", "true", "yes", "y", "x"}, {"0", "0.0", "false", "no", "n"}
_LAYOUT = "Use the header image,tags and join an image's tags with semicolons."


@dataclass(frozen=True)
class Tags:
    by_image: dict[str, tuple[str, ...]]
    """Class names by relative POSIX name, each class in one spelling. Untagged images are left out."""
    unmatched: tuple[tuple[int, str], ...] = ()
    """The line number and image cell of each row that matches no image."""


def subfolder_tags(image_names: Iterable[str]) -> Tags:
    """`cow/field/1.jpg` is tagged `cow`; an image in no subfolder is untagged."""
    return Tags(_merged((name, name.split("/")[0]) for name in image_names if "/" in name))


def write_tags(path: Path, by_image: Mapping[str, Iterable[str]]) -> None:
    write_table(path, [("image", "tags"), *((name, ";".join(tags)) for name, tags in by_image.items())])


def read_tags(path: Path, image_names: Collection[str]) -> Tags:
    """Read a list of tags per image, a row per tag, or a 0/1 column per class."""
    table = read_image_table(path, image_names, _LAYOUT)
    tags_in = _layout(path, table.header, table.body, table.column)
    pairs = [(row.line, image, tag) for image, row in table.matched for tag in tags_in(row)]
    _refuse_lists(path, {tag: line for line, _, tag in reversed(pairs)})
    return Tags(_merged((image, tag) for _, image, tag in pairs), table.unmatched)


def _layout(path: Path, header: list[str], body: list[Row], image: int) -> Callable[[Row], list[str]]:
    """How to get a row's tags."""
    others = [column for column, heading in enumerate(header) if heading and column != image]
    listed = [column for column in others if _TAG_HEADING.fullmatch(header[column])]
    marks = {row.cell(column).casefold() for row in body for column in others}

    def ticked(row: Row) -> list[str]:
        cells = {header[column]: row.cell(column).casefold() for column in others}
        present = [unguarded(name) for name, cell in cells.items() if cell in _YES]
        return present or ([BACKGROUND.name] if set(cells.values()) <= _NO else [])

    def named(row: Row) -> list[str]:
        # Unquoted tags spill past the last heading when their separator is the file's delimiter too.
        spilt = range(max(len(header), image + 1), len(row.cells))
        if spilt and header and columns[-1] != len(header) - 1:
            raise TagSegError(f"{path}, line {row.line}: has more cells than the header. Quote its tags.")
        cells = [unguarded(row.cell(column)) for column in (*columns, *spilt)]
        names = (name.strip() for cell in cells for name in re.split("[;\n]", cell))
        return [name for name in names if name and name not in NO_VALUE]

    if others and marks <= _YES | _NO | {""} and (len(others) > 1 or not listed):
        return ticked
    columns = listed or others
    if (len(others) > 1 and not listed) or (not columns and (header or image > 0)):
        raise TagSegError(f"{path}: it is unclear which column holds the tags. {_LAYOUT}")
    return named


def _refuse_lists(path: Path, lines: dict[str, int]) -> None:
    """`cow, grass` may be one name or two; it is in doubt when `cow` turns up elsewhere too."""
    parts = {name: {class_key(part) for part in re.split("[,|]", name)} for name in lines}
    uses = Counter(part for group in {frozenset(group) for group in parts.values()} for part in group)
    doubtful = [name for name in lines if len(parts[name]) > 1 and any(uses[p] > 1 for p in parts[name])]
    if doubtful:
        name = min(doubtful, key=lines.__getitem__)
        raise TagSegError(
            f'{path}, line {lines[name]}: "{name}" may be one class or several. Join tags with semicolons.'
        )


def _merged(pairs: Iterable[tuple[str, str]]) -> dict[str, tuple[str, ...]]:
    spellings: dict[str, str] = {BACKGROUND.name: BACKGROUND.name}
    by_image: dict[str, dict[str, None]] = {}
    for image, tag in pairs:
        by_image.setdefault(image, {})[spellings.setdefault(class_key(tag), " ".join(tag.split()))] = None
    return {image: tuple(tags) for image, tags in by_image.items()}
