"""The filter bank, and its file."""

import io
import json
import re
import zipfile
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, get_args

import numpy as np

from tagseg.arrays import UNLABELLED, Floats, Indices
from tagseg.classes import BACKGROUND, LabelClass
from tagseg.errors import TagSegError
from tagseg.features.encoder import IDENTITIES, feature_width
from tagseg.features.tiling import Zoom
from tagseg.files import replacing
from tagseg.segmentation.settings import Settings

FORMAT, VERSION = "tagseg bank", 1
MAX_BYTES = 512 << 20
_ARRAYS = {"filters": np.float32, "filter_classes": np.int32, "readout": np.float32, "bias": np.float32}


@dataclass(frozen=True, eq=False)
class Bank:
    """A patch's class scores are `patch @ filters.T @ readout + bias`."""

    classes: tuple[LabelClass, ...]
    """The background comes first."""
    settings: Settings
    zoom: Zoom
    """The detail that it was trained at, with `auto` decided."""
    filters: Floats
    """(filters, width): the prototypes, of unit length."""
    filter_classes: Indices
    """Each filter's position in `classes`."""
    readout: Floats
    """(filters, classes). The paper's method ignores it, and takes the class of the best filter."""
    bias: Floats
    familiar: float
    """A picture whose patches get weaker answers than this is unlike anything in training."""

    @property
    def filter_count(self) -> int:
        return len(self.filters)

    def to_bytes(self) -> bytes:
        header = {
            "format": FORMAT,
            "version": VERSION,
            "encoder": IDENTITIES[self.settings.features],
            "classes": [asdict(label) for label in self.classes],
            "settings": asdict(self.settings),
            "zoom": self.zoom,
            "familiar": self.familiar,
        }
        arrays = {name: np.asarray(getattr(self, name), kind) for name, kind in _ARRAYS.items()}
        file = io.BytesIO()
        np.savez(file, allow_pickle=False, header=json.dumps(header), **arrays)
        return file.getvalue()

    def save(self, path: str | Path) -> None:
        with replacing(Path(path)) as file:
            file.write(self.to_bytes())

    @staticmethod
    def from_bytes(data: bytes) -> "Bank":
        return _read(io.BytesIO(data), "The project's bank")

    @staticmethod
    def load(path: str | Path) -> "Bank":
        try:
            file = Path(path).open("rb")  # noqa: SIM115
        except OSError as error:
            raise TagSegError(f"{path}: cannot be opened ({error.strerror}). Check the path.") from error
        with file:
            return _read(file, str(path))


def _read(file: io.BufferedIOBase, name: str) -> Bank:
    try:
        if sum(entry.file_size for entry in zipfile.ZipFile(file).infolist()) > MAX_BYTES:
            raise TagSegError(f"is above the limit of {MAX_BYTES >> 20} MiB for a filter bank.")
        file.seek(0)
        stored = np.load(file)
        return _checked(json.loads(str(stored["header"])), stored)
    except TagSegError as error:
        raise TagSegError(f"{name}: {error}") from error
    except (
        Exception
    ) as error:  # A damaged archive fails in zipfile, zlib, numpy or json, each in its own way.
        raise TagSegError(
            f"{name}: is damaged, or is not a filter bank. Train or export it again."
        ) from error


def _checked(header: dict[str, Any], stored: Any) -> Bank:
    if header["format"] != FORMAT:
        raise ValueError("another kind of file")
    if header["version"] > VERSION:
        raise TagSegError(f"was made by a newer TagSeg (format {header['version']}). Upgrade to use it.")
    settings = Settings(**header["settings"])
    if header["encoder"] != IDENTITIES[settings.features]:
        raise TagSegError(
            f"needs an encoder that this TagSeg doesn't have ({header['encoder']}). Train it again."
        )
    arrays = {name: stored[name].astype(kind, casting="same_kind") for name, kind in _ARRAYS.items()}
    classes = tuple(LabelClass(**label) for label in header["classes"])
    bank = Bank(classes, settings, header["zoom"], familiar=float(header["familiar"]), **arrays)
    count, width = bank.filter_count, feature_width(settings.features, plain=settings.method == "paper")
    shapes = [(count, width), (count,), (count, len(classes)), (len(classes),)]
    if not (
        [array.shape for array in arrays.values()] == shapes
        and all(np.isfinite(values).all() for values in (*arrays.values(), bank.familiar))
        and 0 <= bank.filter_classes.min() <= bank.filter_classes.max() < len(classes)
        and bank.zoom in get_args(Zoom)
        and classes[0].id == BACKGROUND.id
        and len({label.id for label in classes}) == len(classes)
        and all(map(_is_sound, classes))
    ):
        raise ValueError("its parts don't fit together")
    return bank


def _is_sound(label: LabelClass) -> bool:
    has_id = isinstance(label.id, int) and 0 <= label.id < UNLABELLED
    return has_id and isinstance(label.name, str) and bool(re.fullmatch("#[0-9a-fA-F]{6}", label.color))
