"""`boxes.csv`: a row for each box that the user has put round a tumor."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from tagseg.errors import TagSegError
from tagseg.formats.image_tables import NO_VALUE, read_image_table
from tagseg.formats.tables import Row

if TYPE_CHECKING:  # reading a table need not load the tumor methods
    from tagseg.tumor.scan import Box

_HEADING = re.compile(r"(b|bounding[ _-]?)?box(es)?\b.*|roi", re.I)
_RANGE = re.compile(r"(-?\d{1,9})(?:\.0*)?\s*:\s*(-?\d{1,9})(?:\.0*)?")
_BETWEEN = re.compile(r"[\s,;()\[\]]*")
_LAYOUT = "Use the header image,box and give one start:stop per axis, such as 40:90 55:120."


@dataclass(frozen=True)
class Boxes:
    """As written. A faulty box is reported when its image is reached, and holds up no other."""

    path: Path = Path()
    by_image: dict[str, list[tuple[int, str]]] = field(default_factory=dict)
    """The line number and text of each box."""
    unmatched: tuple[tuple[int, str], ...] = ()
    """The line number and image cell of each row that matches no image."""

    def within(self, image: str, shape: tuple[int, ...]) -> tuple["Box", ...]:
        """The image's boxes. One that overhangs an edge is cut there, if most of it is inside."""
        boxes: list[Box] = []
        for line, text in self.by_image.get(image, ()):
            try:
                box = parse_box(text, shape)
            except ValueError as error:
                raise TagSegError(f"{self.path}, line {line}: the box for {image} {error}") from None
            if box not in boxes:
                boxes.append(box)
        return tuple(boxes)


def read_boxes(path: Path, images: Mapping[str, Path]) -> Boxes:
    table = read_image_table(path, images, _LAYOUT)
    headed = [column for column, heading in enumerate(table.header) if _HEADING.fullmatch(heading)]

    def text(row: Row) -> str:
        """An unquoted box spills into further cells if its axes are joined by the file's delimiter."""
        if headed:
            spilt = [cell for cell in row.cells[len(table.header) :] if _RANGE.search(cell)]
            cells = [*map(row.cell, headed), *spilt]
        else:
            cells = [cell for column, cell in enumerate(row.cells) if column != table.column]
            cells = [cell for cell in cells if _RANGE.search(cell)] or cells
        return " ".join(cell for cell in cells if cell not in NO_VALUE).strip()

    by_image: dict[str, list[tuple[int, str]]] = {}
    for image, row in table.matched:
        if written := text(row):
            by_image.setdefault(image, []).append((row.line, written))
    if not (by_image or headed):
        raise TagSegError(f"{path}: has no column of boxes. {_LAYOUT}")
    return Boxes(path, by_image, table.unmatched)


def parse_box(text: str, shape: tuple[int, ...]) -> "Box":
    """Its `ValueError` goes on from "the box"."""
    if not _BETWEEN.fullmatch(_RANGE.sub("", text)):
        raise ValueError(f"is not made of whole numbers as start:stop. {_LAYOUT}")
    ranges = [(int(start), int(stop)) for start, stop in _RANGE.findall(text)]
    size = " x ".join(map(str, shape))
    if len(ranges) == 2 and len(shape) == 3 and 1 in shape:
        ranges.insert(shape.index(1), (0, 1))
    if len(ranges) != len(shape):
        raise ValueError(
            f"has {len(ranges)} {'axis' if len(ranges) == 1 else 'axes'}, but the image has {len(shape)} "
            f"({size}). Give one start:stop per axis, and a row per box."
        )
    for (start, stop), length in zip(ranges, shape, strict=True):
        if start >= stop:
            raise ValueError(f"is empty at {start}:{stop}. The stop is left out, so it must be the larger.")
        if 2 * (min(stop, length) - max(start, 0)) <= stop - start:
            raise ValueError(
                f"lies outside the image ({size}) at {start}:{stop}. Its axes are row, column for a picture; "
                "i, j, k for NIfTI; and slice, row, column for DICOM and TIFF."
            )
    return tuple(
        slice(max(start, 0), min(stop, length)) for (start, stop), length in zip(ranges, shape, strict=True)
    )
