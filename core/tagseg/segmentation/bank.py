"""The filter bank, and its file."""

import io
import json
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np

from tagseg.arrays import Floats, Indices
from tagseg.classes import LabelClass
from tagseg.errors import TagSegError
from tagseg.files import replacing
from tagseg.segmentation.settings import Settings

VERSION = 1


@dataclass(frozen=True, eq=False)
class Bank:
    classes: tuple[LabelClass, ...]
    settings: Settings
    filters: Floats
    filter_classes: Indices
    readout: Floats
    bias: Floats

    @property
    def filter_count(self) -> int:
        return len(self.filters)

    def to_bytes(self) -> bytes:
        header = {
            "format": "tagseg bank",
            "version": VERSION,
            "classes": [asdict(label) for label in self.classes],
            "settings": asdict(self.settings),
        }
        file = io.BytesIO()
        np.savez(
            file,
            header=json.dumps(header),
            filters=self.filters,
            filter_classes=self.filter_classes,
            readout=self.readout,
            bias=self.bias,
        )
        return file.getvalue()

    def save(self, path: Path) -> None:
        with replacing(path) as file:
            file.write(self.to_bytes())

    @classmethod
    def from_bytes(cls, data: bytes, name: object = "The bank") -> "Bank":
        try:
            arrays = dict(np.load(io.BytesIO(data)))
            header = json.loads(str(arrays.pop("header")))
            if header["version"] > VERSION:
                raise TagSegError(f"{name}: was made by a newer TagSeg. Upgrade to use it.")
            return cls(
                tuple(LabelClass(**c) for c in header["classes"]), Settings(**header["settings"]), **arrays
            )
        except TagSegError:
            raise
        except Exception as error:
            raise TagSegError(
                f"{name}: is damaged, or is not a filter bank. Train or export it again."
            ) from error

    @classmethod
    def load(cls, path: Path) -> "Bank":
        try:
            return cls.from_bytes(Path(path).read_bytes(), path)
        except OSError as error:
            raise TagSegError(f"{path}: cannot be opened ({error.strerror}). Check the path.") from error
