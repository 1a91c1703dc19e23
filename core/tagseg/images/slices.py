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
from tagseg.images.reading import large_picture, read_image
from tagseg.tiles import Box

_BUDGET = 512 << 20


class Slice(NamedTuple):
    path: Path
    number: int


class Crop(NamedTuple):
    """A square of a large picture."""

    path: Path
    top: int
    left: int
    side: int
    whole: tuple[int, int]
    """The picture's shape."""

    @property
    def box(self) -> Box:
        return slice(self.top, self.top + self.side), slice(self.left, self.left + self.side)

    def to_picture(self, row: float, column: float) -> tuple[float, float]:
        """From shares of the square to shares of the picture."""
        return (self.top + row * self.side) / self.whole[0], (self.left + column * self.side) / self.whole[1]

    def from_picture(self, row: float, column: float) -> tuple[float, float]:
        return (row * self.whole[0] - self.top) / self.side, (column * self.whole[1] - self.left) / self.side


Source = Path | Slice | Crop
"""Something flat: a picture, a square of one, or one slice of a volume."""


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
    """A large picture gives its overview."""
    if isinstance(source, Slice):
        return read_slice(*source)
    if not isinstance(source, Crop):
        return large.overview() if (large := large_picture(source)) else to_rgb(read_image(source))
    if not (large := large_picture(source.path)) or large.shape != source.whole:
        raise TagSegError(f"{source.path}: has changed while it was being read. Try again.")
    return large.read(source.box)


def content_key(source: Source) -> str:
    """Equal keys mean equal pixels."""
    if isinstance(source, Slice | Crop):
        return "/".join(map(str, (fingerprint(source.path), *source[1:])))
    return fingerprint(source)


def _trim() -> None:
    """The last two stay whatever their size: a batch works on both as it passes from one to the next."""
    with _lock:
        sizes = {key: entry.volume.voxels.nbytes for key, entry in _recent.items() if entry.volume}
        for key in list(sizes)[:-2]:
            if sum(sizes.values()) > _BUDGET:
                del sizes[key], _recent[key]
