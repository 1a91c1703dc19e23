"""Outlines and run lengths as pixels."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image, ImageDraw
from pycocotools import mask as coco_mask

from tagseg.arrays import Flags
from tagseg.formats.readers.drawing import Patch, Size

Points = NDArray[np.float64]
"""(N, 2): x and y."""

MAX_POINTS = 500_000
MAX_OUTLINE = 2_000_000
"""In pixels, of one shape. Drawing takes time and memory in proportion."""
THIN = 3
"""The width of a line or a dot, where its format gives it none."""
_NOTHING = Patch(0, 0, np.zeros((0, 0), bool))


def checked(written: ArrayLike, size: Size, *, overhang: float = 2) -> Points:
    """`overhang` is how far a point may lie outside the image, as a share of its longer side."""
    points = np.asarray(written, np.float64).reshape(-1, 2)
    margin = overhang * max(size) + 2
    inside = ((points >= -margin) & (points <= np.add(size[::-1], margin))).all(axis=1)
    if not inside.all():
        x, y = points[~inside][0]
        raise ValueError(f"the point {x:g}, {y:g} lies outside the image of {size[1]} x {size[0]} pixels")
    if len(points) > MAX_POINTS or np.abs(np.diff(points, axis=0)).sum() > MAX_OUTLINE:
        raise ValueError(
            f"a shape is above the limit of {MAX_POINTS:,} points or {MAX_OUTLINE:,} pixels round"
        )
    return points


def polygon(outline: ArrayLike, size: Size) -> Patch:
    """As pycocotools fills it: whole numbers are pixels' corners, so a 10 x 10 square is 100 pixels."""
    points = checked(outline, size)
    if len(points) < 3:
        return _NOTHING
    return column_runs(coco_mask.frPyObjects([points.ravel().tolist()], *size)[0]["counts"].decode(), size)


def box(left: float, top: float, right: float, bottom: float) -> Points:
    return np.array([(left, top), (right, top), (right, bottom), (left, bottom)], np.float64)


def line(written: ArrayLike, size: Size, *, width: int = THIN) -> Patch:
    points = checked(written, size).ravel().tolist()
    return penned(size, lambda pen: pen.line(points, fill=1, width=width, joint="curve"))


def dots(written: ArrayLike, size: Size, *, radius: int = THIN // 2) -> Patch:
    def draw(pen: ImageDraw.ImageDraw) -> None:
        for centre in checked(written, size).tolist():
            pen.circle(centre, radius, fill=1, outline=1)

    return penned(size, draw)


def penned(size: Size, draw: Callable[[ImageDraw.ImageDraw], object]) -> Patch:
    """As Pillow draws it: whole numbers are pixels' centres, and the outline belongs to the shape."""
    canvas = Image.new("L", size[::-1])
    draw(ImageDraw.Draw(canvas))
    bounds = canvas.getbbox()
    return Patch(bounds[1], bounds[0], np.asarray(canvas.crop(bounds)) > 0) if bounds else _NOTHING


def column_runs(counts: str | Sequence[int], size: Size) -> Patch:
    """COCO's run lengths, in either form. pycocotools would decode unsound ones without a word."""
    lengths = _lengths(_unpacked(counts) if isinstance(counts, str) else counts, size)
    if len(lengths) < 2:
        return _NOTHING
    height = size[0]
    left = int(lengths[0]) // height
    lengths[0] %= height  # only the columns that it touches are made
    if len(lengths) % 2:
        lengths[-1] %= height
    return Patch(0, left, _alternating(lengths).reshape(-1, height).T)


def row_runs(counts: Sequence[int], size: Size) -> Flags:
    return _alternating(_lengths(counts, size)).reshape(size)


def _lengths(counts: Sequence[int], size: Size) -> NDArray[np.int64]:
    if min(counts, default=0) < 0 or sum(map(int, counts)) != size[0] * size[1]:
        raise ValueError(f"a mask's run lengths don't add up to {size[1]} x {size[0]} pixels")
    return np.array(counts, np.int64)


def _alternating(lengths: NDArray[np.int64]) -> Flags:
    return np.repeat(np.arange(len(lengths)) % 2 == 1, lengths)


def _unpacked(text: str) -> list[int]:
    """Signed numbers in five bits a letter. From the fourth on, each is a change from the last but one."""
    counts: list[int] = []
    number = shift = 0
    for letter in text:
        bits = ord(letter) - ord("0")
        if not 0 <= bits < 64 or shift > 35:
            raise ValueError("a mask's run lengths are garbled")
        number, shift = number | (bits & 31) << shift, shift + 5
        if not bits & 32:
            number -= 1 << shift if bits & 16 else 0
            counts.append(number + (counts[-2] if len(counts) > 2 else 0))
            number = shift = 0
    return counts
