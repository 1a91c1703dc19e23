"""Descriptors of files, through the cache."""

import functools
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image

from tagseg.arrays import Floats, Indices, Rgb
from tagseg.cache import cached, recalled
from tagseg.errors import Skip, TagSegError, stop
from tagseg.features.deep import open_deep
from tagseg.features.descriptors import deep
from tagseg.features.descriptors.table import DESCRIPTORS, SIDE
from tagseg.features.devices import precision_key
from tagseg.images import fingerprint, read_thumbnail
from tagseg.images.shapes import decoding_memory
from tagseg.parallel import each
from tagseg.progress import Progress, silent

_STAGE = "Describing images"
_WORKING_MEMORY = 32 << 20


@dataclass(frozen=True, eq=False)
class Described:
    paths: list[Path]
    arrays: dict[str, Floats]
    """By descriptor, with a row per path, in half precision."""

    @classmethod
    def of(cls, found: Mapping[Path, Mapping[str, Floats]], names: Sequence[str]) -> "Described":
        return cls(list(found), {name: np.array([each[name] for each in found.values()]) for name in names})

    def __len__(self) -> int:
        return len(self.paths)

    def take(self, rows: Indices) -> "Described":
        return Described([self.paths[row] for row in rows], {n: a[rows] for n, a in self.arrays.items()})

    @property
    def widths(self) -> tuple[int, ...]:
        return tuple(array.shape[-1] for array in self.arrays.values())

    @property
    def are_vectors(self) -> bool:
        return bool(self.arrays) and not any(DESCRIPTORS[name].is_set for name in self.arrays)

    def vectors(self) -> Floats:
        """The descriptors side by side."""
        return np.hstack(list(self.arrays.values()))

    def patch_sets(self) -> list[tuple[Floats, ...]]:
        """For each image, its set of each kind."""
        return list(zip(*self.arrays.values(), strict=True))


def describe(path: Path, names: Sequence[str], weights: Path | None = None) -> dict[str, Floats]:
    """A volume is described by its middle slice."""
    if "deep" in names:  # first, because the key depends on where it starts
        open_deep(weights)
    rgb = functools.cache(lambda: read_thumbnail(path, SIDE))

    def one(name: str) -> Floats:
        return cached(_key(path, name), lambda: {"values": _compute(name, rgb(), weights)})["values"]

    return {name: one(name) for name in names}


def describe_pixels(rgb: Rgb, names: Sequence[str], weights: Path | None = None) -> dict[str, Floats]:
    """Of a picture that is in no file, such as a part of one."""
    small = Image.fromarray(rgb)
    small.thumbnail((SIDE, SIDE))
    return {name: _compute(name, np.asarray(small), weights) for name in names}


def describe_all(
    paths: Sequence[Path],
    names: Sequence[str],
    *,
    weights: Path | None = None,
    progress: Progress = silent,
    skip: Skip = stop,
) -> Described:
    """Those of the images that can be read, in the order given."""
    found: dict[Path, dict[str, Floats]] = {}
    # Threads would only slow the reading of small files down.
    for done, path in enumerate(paths):
        progress("Looking for known images", done, len(paths))
        with suppress(TagSegError, KeyError):
            found[path] = {name: recalled(_key(path, name))["values"] for name in names}
    if new := [path for path in paths if path not in found]:
        if "deep" in names:  # here, so that a download shows its progress
            open_deep(weights, progress)
        work = functools.partial(describe, names=names, weights=weights)
        found |= each(
            work,
            new,
            stage=_STAGE,
            progress=progress,
            failed=skip,
            memory=lambda path: _WORKING_MEMORY + decoding_memory(path),
            portable=True,
        )
    return Described.of({path: found[path] for path in paths if path in found}, names)


def _key(path: Path, name: str) -> tuple[object, ...]:
    precision = precision_key() if name == "deep" else ()
    return ("descriptor", name, DESCRIPTORS[name].version, fingerprint(path), *precision)


def _compute(name: str, rgb: Rgb, weights: Path | None) -> Floats:
    return (deep.summary(rgb, weights) if name == "deep" else DESCRIPTORS[name](rgb)).astype(np.float16)
