"""A bank's filters, or discovered groups, as one picture."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

from tagseg.classes import LabelClass
from tagseg.errors import TagSegError
from tagseg.features.tiling import Zoom
from tagseg.files import replacing
from tagseg.formats.png import save_marked
from tagseg.images import is_mask
from tagseg.progress import Progress, silent
from tagseg.segmentation import Bank
from tagseg.segmentation.discovery import Discovery, Spot
from tagseg.workflows.inspection import CROP, Whereabouts, crops, heaviest_first

_Section = tuple[LabelClass, str, Sequence[tuple[Spot | None, str]]]
"""A class, a remark on it, and its crops with their captions."""

_MOST_COLUMNS, _GAP, _HEADING, _CAPTION = 16, 8, 34, 16


def percent(share: float) -> str:
    return f"{share:.0%}" if share >= 0.0095 else "<1%"


def bank_sheet(
    bank: Bank, where: Whereabouts, classes: Mapping[int, LabelClass], progress: Progress = silent
) -> Image.Image:
    """`classes` are as they are now called, where that differs from the bank."""
    labels, sections = {label.id: label for label in bank.classes} | dict(classes), list[_Section]()
    for class_id, filters in heaviest_first(bank).items():
        cells = [
            (where.spots[at], percent(bank.shares[at]) + " *" * (at in where.stand_ins)) for at in filters
        ]
        borrowed = not where.stand_ins.isdisjoint(filters)
        sections.append((labels[class_id], "* best match; its own image is not at hand" * borrowed, cells))
    return _sheet(sections, bank.zoom, progress)


def group_sheet(discovery: Discovery, progress: Progress = silent) -> Image.Image:
    sections: list[_Section] = [
        (group.label, percent(group.share), [(spot, "") for spot in group.exemplars])
        for group in discovery.groups
    ]
    return _sheet(sections, discovery.bank.zoom, progress)


def check_illustration(path: Path) -> None:
    if path.is_file() and not is_mask(path):
        raise TagSegError(f"{path}: is a picture that TagSeg did not make. Choose another name or place.")


def save_illustration(picture: Image.Image, path: Path) -> None:
    """Marked as masks are, so that it is never taken for an image to segment."""
    check_illustration(path)
    with replacing(path) as file:
        save_marked(file, picture, compression=1)


def _sheet(sections: Sequence[_Section], zoom: Zoom, progress: Progress) -> Image.Image:
    cut = crops((spot for *_, cells in sections for spot, _ in cells if spot), zoom, progress)
    columns = min(max(6, *(len(cells) for *_, cells in sections)), _MOST_COLUMNS)
    across = CROP + _GAP
    down = across + _CAPTION * any(caption for *_, cells in sections for _, caption in cells)
    heights = [_HEADING + math.ceil(len(cells) / columns) * down for *_, cells in sections]
    sheet = Image.new("RGB", (columns * across + _GAP, sum(heights)), "white")
    draw, large, small = ImageDraw.Draw(sheet), ImageFont.load_default(18), ImageFont.load_default(13)
    top = 0
    for (label, remark, cells), height in zip(sections, heights, strict=True):
        draw.rectangle((_GAP, top + 11, _GAP + 15, top + 26), label.color)
        draw.text((_GAP + 24, top + 8), f"{' '.join(label.name.split())}    {remark}", "black", large)
        for number, (spot, caption) in enumerate(cells):
            x, y = _GAP + number % columns * across, top + _HEADING + number // columns * down
            if spot in cut:
                sheet.paste(Image.fromarray(cut[spot]), (x, y))
            draw.text((x, y + CROP + 2), caption, "dimgray", small)
        top += height
    return sheet
