"""Which of a project's images get their masks from the filter bank, and which from the tumor model."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Literal

from PIL import Image

from tagseg.classes import BACKGROUND
from tagseg.errors import TagSegError
from tagseg.images import is_volume, large_picture
from tagseg.project import Snapshot, Source, StoredModel
from tagseg.segmentation import Bank

Kind = Literal["photo", "slice", "volume"]
"""A slice is a single medical image, or a grey picture of more than 8 bits."""

_PHOTOS = (".avif", ".bmp", ".gif", ".heic", ".heif", ".jfif", ".jpe", ".jpeg", ".jpg", ".webp")
_EITHER = (".png", ".tif", ".tiff")


def kinds_of(root: Path, names: Iterable[str]) -> dict[str, Kind]:
    """From headers alone."""
    return {name: _kind(root / name) for name in names}


def has_imported_bank(snapshot: Snapshot) -> bool:
    return bool(snapshot.bank and snapshot.bank.is_imported)


def as_imported(bank: Bank, snapshot: Snapshot) -> StoredModel:
    """A bank from a file, with the ids of the project's classes of the same names."""
    classes = (BACKGROUND, *(snapshot.class_named(label.name) for label in bank.classes[1:]))
    if len(set(classes)) < len(classes):
        raise TagSegError("Two of this bank's classes have the same name. Train or export it again.")
    return StoredModel(replace(bank, classes=classes).to_bytes(), lesson="")


class Sources:
    """An image that has no choice of its own follows the work done on others of its kind."""

    def __init__(self, snapshot: Snapshot, kinds: Mapping[str, Kind]) -> None:
        self.snapshot, self.kinds = snapshot, kinds
        taught: set[Kind] = set()
        outlined: set[Kind] = {"volume"}
        if snapshot.tumor_model or not snapshot.classes:
            outlined.add("slice")
        if has_imported_bank(snapshot):  # imported to be used on these images
            outlined.clear()
        present = set(kinds.values())
        for name, each in snapshot.images.items():
            if taught == present:  # the rest can change nothing, and this runs after every edit
                break
            if name not in kinds:
                continue
            if each.all_tags or (each.pixel_labels and each.source != "tumor"):
                taught.add(kinds[name])
            if each.source == "tumor":
                outlined.add(kinds[name])
        self._outlined = outlined - taught
        self._taught = bool(taught) or has_imported_bank(snapshot)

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
        if suffix in _EITHER and not large_picture(path):
            with Image.open(path, formats=("PNG", "TIFF")) as image:
                return "slice" if image.mode.startswith(("I", "F")) else "photo"
    return "photo" if suffix in _EITHER else "slice"
