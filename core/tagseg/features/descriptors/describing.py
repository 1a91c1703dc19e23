"""Descriptors of files, through the cache."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from tagseg.arrays import Floats, Indices, Rgb
from tagseg.errors import Skip, stop
from tagseg.features.cache import cached
from tagseg.features.descriptors.table import DESCRIPTORS, SIDE
from tagseg.images import fingerprint, read_thumbnail
from tagseg.parallel import each
from tagseg.progress import Progress, silent


@dataclass(frozen=True, eq=False)
class Described:
    paths: list[Path]
    arrays: dict[str, Floats]
    """By descriptor, with a row per path, in half precision."""

    def __len__(self) -> int:
        return len(self.paths)

    def take(self, rows: Indices) -> "Described":
        return Described([self.paths[row] for row in rows], {n: a[rows] for n, a in self.arrays.items()})


def describe(path: Path, names: Sequence[str]) -> dict[str, Floats]:
    """A volume is described by its middle slice."""
    content = fingerprint(path)

    @functools.cache
    def rgb() -> Rgb:
        return read_thumbnail(path, SIDE)

    def one(name: str) -> Floats:
        key = ("descriptor", name, DESCRIPTORS[name].version, content)
        return cached(key, lambda: {"values": DESCRIPTORS[name](rgb()).astype(np.float16)})["values"]

    return {name: one(name) for name in names}


def describe_all(
    paths: Sequence[Path], names: Sequence[str], *, progress: Progress = silent, skip: Skip = stop
) -> Described:
    """Those of the images that can be read."""
    found = dict(
        each(lambda p: describe(p, names), paths, stage="Describing images", progress=progress, failed=skip)
    )
    return Described(list(found), {name: np.array([d[name] for d in found.values()]) for name in names})
