"""Which of a project's images get their masks from the filter bank, and which from the tumor model."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Literal

from PIL import Image

from tagseg.errors import TagSegError
from tagseg.images import is_volume
from tagseg.project import Snapshot, Source

Kind = Literal["photo", "slice", "volume"]
"""A slice is a single medical image, or a grey picture of more than 8 bits."""

_PHOTOS = (".avif", ".bmp", ".gif", ".heic", ".heif", ".jfif", ".jpe", ".jpeg", ".jpg", ".webp")
_EITHER = (".png", ".tif", ".tiff")


def kinds_of(root: Path, names: Iterable[str]) -> dict[str, Kind]:
    """From headers alone."""
    return {name: _kind(root / name) for name in names}


class Sources:
    """An image that has no choice of its own follows the work done on others of its kind."""

    def __init__(self, snapshot: Snapshot, kinds: Mapping[str, Kind]) -> None:
        self.snapshot, self.kinds = snapshot, kinds
        taught: set[Kind] = set()
        outlined: set[Kind] = {"volume"}
        if snapshot.tumor_model or not snapshot.classes:
            outlined.add("slice")
        for name in snapshot.images.keys() & kinds.keys():
            each = snapshot.images[name]
            if each.all_tags or (each.pixel_labels and each.source != "tumor"):
                taught.add(kinds[name])
            if each.source == "tumor":
                outlined.add(kinds[name])
        self._outlined = outlined - taught
        self._taught = bool(taught)

    def of(self, name: str) -> Source:
        usual: Source = "tumor" if self.kinds.get(name) in self._outlined else "bank"
        return self.snapshot.annotation(name).source or usual

    @property
    def needs_bank(self) -> bool:
        """Photos are prepared ahead of their tags; scans are not."""
        return self._taught or any(
            kind == "photo" and self.of(name) == "bank" for name, kind in self.kinds.items()
        )


def _kind(path: Path) -> Kind:
    suffix = path.suffix.lower()
    if suffix in _PHOTOS:
        return "photo"
    with suppress(TagSegError, OSError, ValueError):  # whoever reads its pixels reports it
        if is_volume(path):
            return "volume"
        if suffix in _EITHER:
            with Image.open(path, formats=("PNG", "TIFF")) as image:
                return "slice" if image.mode.startswith(("I", "F")) else "photo"
    return "photo" if suffix in _EITHER else "slice"
