"""Banks and models as files: one `.npz` of plain arrays and a versioned JSON header. No pickle."""

import io
import json
import math
import re
import zipfile
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from tagseg.arrays import UNLABELLED, Arrays
from tagseg.classes import BACKGROUND, LabelClass
from tagseg.errors import TagSegError

T = TypeVar("T")

MAX_BYTES = 512 << 20
_MAX_HEADER_BYTES = 32 << 20  # parsed, JSON can take many times its size


@dataclass(frozen=True)
class Archive:
    kind: str
    """What the user calls such a file."""
    version: int

    def write(self, classes: Sequence[LabelClass], header: Mapping[str, Any], arrays: Arrays) -> bytes:
        described = {"format": f"tagseg {self.kind}", "version": self.version, **header}
        described["classes"] = [asdict(label) for label in classes]
        file = io.BytesIO()
        np.savez(file, allow_pickle=False, header=json.dumps(described), **arrays)
        return file.getvalue()

    def read(
        self, source: str | Path | bytes, build: Callable[[tuple[LabelClass, ...], dict[str, Any], Arrays], T]
    ) -> T:
        """`build` gets the classes, the header and the arrays, and raises anything if they don't fit."""
        name = f"The project's {self.kind}" if isinstance(source, bytes) else source
        with ExitStack() as stack:
            try:
                file = (
                    io.BytesIO(source)
                    if isinstance(source, bytes)
                    else stack.enter_context(Path(source).open("rb"))
                )
            except OSError as error:
                raise TagSegError(f"{name}: cannot be opened ({error.strerror}). Check the path.") from error
            try:
                return build(*self._contents(file))
            except TagSegError as error:
                raise TagSegError(f"{name}: {error}") from error
            except Exception as error:  # zipfile, zlib, numpy and json each fail in their own way
                raise TagSegError(
                    f"{name}: is damaged, or is not a {self.kind}. Train or export it again."
                ) from error

    def _contents(self, file: io.BufferedIOBase) -> tuple[tuple[LabelClass, ...], dict[str, Any], Arrays]:
        stored = zipfile.ZipFile(file)
        if sum(entry.file_size for entry in stored.infolist()) > MAX_BYTES:
            raise TagSegError(f"is above the limit of {MAX_BYTES >> 20} MiB for a {self.kind}.")
        if stored.getinfo("header.npy").file_size > _MAX_HEADER_BYTES:
            raise TagSegError(f"has a header above the limit of {_MAX_HEADER_BYTES >> 20} MiB.")
        header = json.loads(_array(stored, "header").item())
        if header["format"] != f"tagseg {self.kind}":
            raise ValueError("another kind of file")
        if header["version"] > self.version:
            raise TagSegError(f"was made by a newer TagSeg (format {header['version']}). Upgrade to use it.")
        classes = tuple(LabelClass(**label) for label in header["classes"])
        names = (entry.removesuffix(".npy") for entry in stored.namelist())
        arrays = {name: _array(stored, name) for name in names if name != "header"}
        if not (
            classes[0].id == BACKGROUND.id
            and len({label.id for label in classes}) == len(classes)
            and all(map(_is_sound, classes))
            and all(np.isfinite(array).all() for array in arrays.values())
        ):
            raise ValueError("impossible values")
        return classes, header, arrays


def _array(stored: zipfile.ZipFile, name: str) -> NDArray[Any]:
    """numpy would allocate whatever the entry claims to hold before reading any of it."""
    entry = stored.getinfo(f"{name}.npy")
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):  # others unpack without bound
        raise ValueError("not numpy's compression")
    with stored.open(entry) as file:
        if np.lib.format.read_magic(file) != (1, 0):  # later ones are for headers above 64 kB
            raise ValueError("not a plain array")
        shape, _, kind = np.lib.format.read_array_header_1_0(file)
        if not kind.itemsize or file.tell() + math.prod(shape) * kind.itemsize != entry.file_size:
            raise ValueError("an array is not of the size that it claims")
        file.seek(0)
        return np.lib.format.read_array(file)


def _is_sound(label: LabelClass) -> bool:
    has_id = isinstance(label.id, int) and 0 <= label.id < UNLABELLED
    return has_id and isinstance(label.name, str) and bool(re.fullmatch("#[0-9a-fA-F]{6}", label.color))
