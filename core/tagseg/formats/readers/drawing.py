"""What every reader returns: an image's shapes, which become pixels once its size is known."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tagseg.arrays import UNLABELLED, Flags, Labels
from tagseg.classes import BACKGROUND, class_key
from tagseg.errors import TagSegError
from tagseg.formats.class_lists import tidy_name

Size = tuple[int, int]
"""Height and width."""

MAX_SHAPES = 200_000
"""In one image."""


class Patch(NamedTuple):
    top: int
    left: int
    inside: Flags

    def paint(self, canvas: Labels | Flags, value: int, *, top: int = 0, left: int = 0) -> None:
        """Onto a canvas whose corner is at `top`, `left`. What overhangs it is cut off."""
        row, column = self.top - top, self.left - left
        window = canvas[max(row, 0) :, max(column, 0) :]
        inside = self.inside[max(-row, 0) :, max(-column, 0) :][: window.shape[0], : window.shape[1]]
        window[: inside.shape[0], : inside.shape[1]][inside] = value


class Shape(NamedTuple):
    name: str | None
    """Of its class. None leaves its pixels unlabelled."""
    patch: Callable[[Size], Patch]


@dataclass(frozen=True)
class Drawing:
    image: str
    """As the file names it. Empty if it doesn't."""
    size: Size | None
    shapes: Sequence[Shape]
    """From the back to the front."""
    whole: bool
    """Whether, by the custom of its format, all that no shape covers is background."""
    tags: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    """Sentences for the user on what was not taken as drawn."""

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys(shape.name for shape in self.shapes if shape.name))

    def labels(self, size: Size, ids: Mapping[str, int], *, whole: bool) -> Labels:
        """`ids` are by `class_key`. Call it under `explained`."""
        if len(self.shapes) > MAX_SHAPES:
            raise ValueError(f"{len(self.shapes):,} shapes in one image is above the limit of {MAX_SHAPES:,}")
        labels = np.full(size, BACKGROUND.id if whole else UNLABELLED, np.uint16)
        for name, patch in self.shapes:
            patch(size).paint(labels, ids[class_key(name)] if name else UNLABELLED)
        return labels


def class_name(written: object) -> str:
    if not (isinstance(written, str | int) and (name := tidy_name(str(written)))):
        raise ValueError("a class has no name")
    return name


def stated_size(height: str | float | None, width: str | float | None) -> Size | None:
    return (int(float(height)), int(float(width))) if height and width else None


@contextmanager
def explained(where: Path | str) -> Iterator[None]:
    """Readers take a file's structure on trust. This turns each breach of it into a message."""
    try:
        yield
    except KeyError as error:
        raise TagSegError(f"{where}: an entry lacks {error}. Export it again.") from error
    except (ValueError, TypeError, AttributeError, IndexError, OverflowError, RecursionError) as error:
        raise TagSegError(f"{where}: {error}. Check the file and its images.") from error
