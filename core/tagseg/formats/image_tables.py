"""Tables with a row about each image."""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from tagseg.errors import TagSegError
from tagseg.formats.names import ImageNames
from tagseg.formats.tables import Row, read_rows

NO_VALUE = {"-", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null", "\\N"}
_IMAGE_HEADING = re.compile(
    r"((image|img|photo|picture|file|scan|volume)s?[ _-]?)+(name|path|id)?|name|path", re.I
)
_FILE_NAME = re.compile(r".+\.([a-z]{3,4}|gz)", re.I)


@dataclass(frozen=True)
class ImageTable:
    column: int
    """The one that names the images."""
    header: list[str]
    body: list[Row]
    matched: list[tuple[str, Row]]
    unmatched: tuple[tuple[int, str], ...]
    """The line number and image cell of each row that matches no image."""


def read_image_table(path: Path, image_names: Collection[str], layout: str) -> ImageTable:
    """The images that really exist show where the table is, whatever its delimiter, title and headings.

    `layout` is a sentence on how to write such a table.
    """
    images = ImageNames(image_names)
    rows = read_rows(path, lambda cell: bool(images.matching(cell)))
    hits = [(row, column) for row in rows for column, cell in enumerate(row.cells) if images.matching(cell)]
    if not hits:
        raise TagSegError(
            f"{path}: names none of the images. Give each one's path from the image folder, "
            f"such as {next(iter(image_names), 'a/x.jpg')}. {layout}"
        )
    column, header, body = _locate(rows, hits)
    matched, unmatched = [], []
    for row in body:
        match images.matching(row.cell(column)):
            case []:
                unmatched.append((row.line, row.cell(column)))
            case [image]:
                matched.append((image, row))
            case several:
                raise TagSegError(
                    f"{path}, line {row.line}: {row.cell(column)} could be {' or '.join(several)}. "
                    "Write its name in full."
                )
    return ImageTable(column, header, body, matched, tuple(unmatched))


def _locate(rows: list[Row], hits: list[tuple[Row, int]]) -> tuple[int, list[str], list[Row]]:
    """The column of images, the headings (if any) and the rows of data."""
    first = hits[0][0]
    above = [row for row in rows if row.line < first.line]
    # Distinct cells, and a heading before that: a column of tags or row numbers can match stems too.
    distinct = Counter(column for column, _ in {(column, row.cells[column]) for row, column in hits})

    def headed(column: int) -> list[Row]:
        return [row for row in above if _IMAGE_HEADING.fullmatch(row.cell(column))]

    column = max(distinct, key=lambda column: (bool(headed(column)), distinct[column], -column))
    headers = headed(column) or [
        row for row in above if len(row.cells) > 1 and not _FILE_NAME.fullmatch(row.cell(column))
    ]
    if not headers:
        return column, [], [row for row in rows if row.line >= first.line or len(row.cells) > 1]
    header = headers[-1]
    return column, header.cells, [row for row in rows if row.line > header.line and row.cells != header.cells]
