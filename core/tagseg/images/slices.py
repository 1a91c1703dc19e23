"""Volumes slice by slice, as the screen and the encoders see them."""

import threading
from collections import OrderedDict
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from tagseg.arrays import Rgb
from tagseg.errors import TagSegError
from tagseg.images.display import to_rgb, window_of, windowed
from tagseg.images.folders import fingerprint
from tagseg.images.geometry import Geometry
from tagseg.images.picture import Picture, Pixels
from tagseg.images.reading import read_image

_BUDGET = 512 << 20


class Slice(NamedTuple):
    path: Path
    number: int


Source = Path | Slice
"""Something flat: a picture, or one slice of a volume."""


@dataclass(frozen=True, eq=False)
class Volume:
    picture: Picture
    """Shared between threads, so its pixels are read-only."""
    geometry: Geometry
    window: tuple[float, float]
    """The values that show as black and as white."""

    @property
    def voxels(self) -> Pixels:
        return self.picture.pixels


@dataclass
class _Entry:
    lock: threading.Lock = field(default_factory=threading.Lock)
    volume: Volume | None = None


_lock = threading.Lock()
_recent: OrderedDict[str, _Entry] = OrderedDict()


def read_volume(path: Path) -> Volume:
    """Recent volumes are kept in memory. Threads that want the same one wait for a single read."""
    key = fingerprint(path)
    with _lock:
        entry = _recent.setdefault(key, _Entry())
        _recent.move_to_end(key)
    with entry.lock:
        if entry.volume is None:
            picture = read_image(path)
            if picture.geometry is None:
                raise TagSegError(f"{path}: is a single picture, and has no slices.")
            picture.pixels.flags.writeable = False
            entry.volume = Volume(picture, picture.geometry, window_of(picture.pixels))
            _trim()
        return entry.volume


def read_slice(path: Path, index: int) -> Rgb:
    """A slice along `slice_axis`, as stored, in a window that is set once for the whole volume."""
    volume = read_volume(path)
    if not 0 <= index < volume.geometry.slice_count:
        raise TagSegError(f"{path}: has no slice {index}; it has {volume.geometry.slice_count}.")
    return windowed(volume.geometry.slices(volume.voxels)[index], volume.window)


def read_rgb(source: Source) -> Rgb:
    return read_slice(*source) if isinstance(source, Slice) else to_rgb(read_image(source))


def content_key(source: Source) -> str:
    """Equal keys mean equal pixels."""
    return f"{fingerprint(source.path)}/{source.number}" if isinstance(source, Slice) else fingerprint(source)


def _trim() -> None:
    """The last two stay whatever their size: a batch works on both as it passes from one to the next."""
    with _lock:
        sizes = {key: entry.volume.voxels.nbytes for key, entry in _recent.items() if entry.volume}
        for key in list(sizes)[:-2]:
            if sum(sizes.values()) > _BUDGET:
                del sizes[key], _recent[key]
