"""The filter bank, and its file."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, get_args

import numpy as np

from tagseg.archive import Archive
from tagseg.arrays import Arrays, Floats, Indices
from tagseg.classes import LabelClass
from tagseg.features.encoder import IDENTITIES, check_identity, feature_width
from tagseg.features.tiling import Zoom
from tagseg.files import replacing
from tagseg.segmentation.origins import Origin
from tagseg.segmentation.settings import Settings

_ARCHIVE = Archive("filter bank", version=1)
_ARRAYS = {
    "filters": np.float32,
    "filter_classes": np.int32,
    "readout": np.float32,
    "bias": np.float32,
    "shares": np.float32,
}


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
    shares: Floats
    """Each filter's weight: the share of its class that it stood for in training."""
    origins: tuple[Origin, ...]
    patch_side: float = 0
    """Of a typical patch in training, in pixels: the scale at which it sees large pictures. 0 is unknown."""

    @property
    def filter_count(self) -> int:
        return len(self.filters)

    def to_bytes(self) -> bytes:
        header = {
            "encoder": IDENTITIES[self.settings.features],
            "settings": asdict(self.settings),
            "zoom": self.zoom,
            "familiar": self.familiar,
            "origins": self.origins,
            "patch_side": self.patch_side,
        }
        arrays: Arrays = {name: np.asarray(getattr(self, name), kind) for name, kind in _ARRAYS.items()}
        return _ARCHIVE.write(self.classes, header, arrays)

    def save(self, path: str | Path) -> None:
        with replacing(Path(path)) as file:
            file.write(self.to_bytes())

    @staticmethod
    def load(source: str | Path | bytes) -> "Bank":
        """From a file, or from what `to_bytes` gave."""
        return _ARCHIVE.read(source, _checked)


def _checked(classes: tuple[LabelClass, ...], header: dict[str, Any], stored: Arrays) -> Bank:
    settings = Settings(**header["settings"])
    check_identity(settings.features, header["encoder"])
    arrays: Arrays = {name: stored[name].astype(kind, casting="same_kind") for name, kind in _ARRAYS.items()}
    origins = tuple(
        Origin(str(image), None if index is None else int(index), float(row), float(column))
        for image, index, row, column in header["origins"]
    )
    bank = Bank(
        classes,
        settings,
        header["zoom"],
        familiar=float(header["familiar"]),
        patch_side=float(header.get("patch_side", 0)),
        origins=origins,
        **arrays,
    )
    count, width = bank.filter_count, feature_width(settings.features, plain=settings.method == "paper")
    shapes = [(count, width), (count,), (count, len(classes)), (len(classes),), (count,)]
    if not (
        [array.shape for array in arrays.values()] == shapes
        and 0 <= bank.filter_classes.min() <= bank.filter_classes.max() < len(classes)
        and len(origins) == count
        and all(0 <= each.row <= 1 and 0 <= each.column <= 1 for each in origins)
        and np.isfinite([bank.familiar, bank.patch_side]).all()
        and bank.zoom in get_args(Zoom)
    ):
        raise ValueError("its parts don't fit together")
    return bank
