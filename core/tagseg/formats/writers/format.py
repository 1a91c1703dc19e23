"""What a row of the table of export formats is made of."""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import BinaryIO, Literal

from tagseg.arrays import Floats, Labels
from tagseg.classes import LabelClass
from tagseg.formats.tables import as_csv
from tagseg.tiles import TiledLabels, as_array

Origin = Literal["accepted", "predicted", "tagged"]
Chances = Callable[[], Mapping[int, Floats]] | None
"""Works out a map of probabilities for each class id."""
Rows = Iterable[Iterable[object]]
Classes = Sequence[LabelClass]
"""The background comes first."""


@dataclass(frozen=True, eq=False)
class Result:
    """All that is known of one image."""

    name: str
    source: Path
    target: Path
    labels: Labels | TiledLabels
    """A large picture's are tiled."""
    classes: Classes
    origin: Origin
    chances: Chances

    @cached_property
    def mask(self) -> Labels:
        return as_array(self.labels)


@dataclass(frozen=True)
class Writer:
    suffix: str
    write: Callable[[BinaryIO, Result], None]
    folder: str = ""


@dataclass(frozen=True)
class SingleFile:
    """Each image's part is kept aside, so that a run can be resumed, and `join` puts them together."""

    name: str
    join: Callable[[BinaryIO, Iterable[bytes], Classes], None]


@dataclass(frozen=True)
class Format:
    title: str
    writers: Mapping[str, Writer]
    """For a `picture`, a `huge` one (never held whole), and each container of volumes that it takes."""
    legend: Callable[[Classes], Mapping[str, bytes]] = lambda classes: {}
    """The files that name the classes."""
    single: SingleFile | None = None
    index: str = ""
    """A file that lists the stems of the others."""
    loss: str = ""
    """What a lossy format loses."""

    @property
    def warning(self) -> str:
        return self.loss and f"This format is lossy: {self.loss}."


def rgb_of(label: LabelClass) -> list[int]:
    return list(bytes.fromhex(label.color.removeprefix("#")))


def as_json(content: object) -> bytes:
    """In ASCII, since many readers open JSON in their system's encoding."""
    return json.dumps(content, separators=(",", ":")).encode()


def table(
    title: str,
    name: str,
    header: Sequence[str],
    rows: Callable[[Result], Rows],
    loss: str,
    also: Sequence[str] = (),
) -> Format:
    """One CSV file, with rows for every kind of image."""

    def join(file: BinaryIO, parts: Iterable[bytes], classes: Classes) -> None:
        file.write(as_csv([header]))
        file.writelines(parts)

    def write(file: BinaryIO, result: Result) -> None:
        file.write(as_csv(rows(result)))

    writers = dict.fromkeys(("picture", "nifti", "dicom", "tiff", *also), Writer("", write))
    return Format(title, writers, single=SingleFile(name, join), loss=loss)
