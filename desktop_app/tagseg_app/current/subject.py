"""An image as the window holds it: a photo, a slice or a volume, and the planes that it is seen in."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from tagseg.arrays import Flags, Rgb
from tagseg.images import Picture, halvings, large_picture, read_image, to_rgb, window_of
from tagseg.images.geometry import View
from tagseg.images.picture import Pixels
from tagseg.progress import Progress
from tagseg.tiles import Box as Rect
from tagseg.tumor.scan import Box, Scan
from tagseg.workflows.sources import Kind
from tagseg.workflows.tumors import scan_of

if TYPE_CHECKING:
    from tagseg.images.large import LargePicture

T = TypeVar("T", bound=np.generic)
Voxel = tuple[int, ...]

_WINDOW = (0.1, 99.9)  # percentiles, so that a hot voxel doesn't set the scale
_SAMPLE_SIZE = 250_000
_SMALLEST_LEVEL = 700
_LARGE = 2_000_000
_FLAT = View("", axis=2, down=0, across=1)


@dataclass(frozen=True)
class Plane:
    """Converts between the stored grid and the rows and columns on screen."""

    shape: tuple[int, ...]
    spacing: tuple[float, ...]
    view: View = _FLAT

    @property
    def axes(self) -> tuple[int, int]:
        return self.view.down, self.view.across

    @property
    def normal(self) -> int | None:
        """The stored axis that goes through the screen."""
        return self.view.axis if len(self.shape) == 3 else None

    @property
    def pixel(self) -> tuple[float, float]:
        """Its height and width, where the shortest side of a voxel is 1."""
        down, across = (self.spacing[axis] / min(self.spacing) for axis in self.axes)
        return down, across

    def cut(self, array: NDArray[T], at: Voxel) -> NDArray[T]:
        """A view, which can be written through."""
        index: Any = tuple(at[axis] if axis == self.normal else slice(None) for axis in range(array.ndim))
        return self.view.shown(array[index])

    def rect(self, box: Box) -> Rect:
        return self._flipped(0, box[self.axes[0]]), self._flipped(1, box[self.axes[1]])

    def box(self, rect: Rect, depth: slice) -> Box:
        spans = {axis: self._flipped(side, rect[side]) for side, axis in enumerate(self.axes)}
        return tuple(spans.get(axis, depth) for axis in range(len(self.shape)))

    def voxel(self, row: int, column: int, at: Voxel) -> Voxel:
        box = self.box((slice(row, row + 1), slice(column, column + 1)), self.slab(at))
        return tuple(span.start for span in box)

    def slab(self, at: Voxel) -> slice:
        index = 0 if self.normal is None else at[self.normal]
        return slice(index, index + 1)

    def crosses(self, box: Box, at: Voxel) -> bool:
        return self.normal is None or box[self.normal].start <= at[self.normal] < box[self.normal].stop

    def in_slice(self, voxel: Voxel) -> Voxel:
        """Its row and column in the slice as that is stored, which is how the filter bank sees it."""
        return tuple(index for axis, index in enumerate(voxel) if axis != self.normal)

    def lift(self, origin: tuple[int, int], where: Flags, at: Voxel) -> tuple[Voxel, Flags]:
        """A patch of the screen as a block of the stored grid, and that block's corner."""
        rows, columns = (slice(start, start + size) for start, size in zip(origin, where.shape, strict=True))
        box = self.box((rows, columns), self.slab(at))
        block = np.zeros([span.stop - span.start for span in box], bool)
        self.cut(block, (0,) * block.ndim)[:] = where
        return tuple(span.start for span in box), block

    def _flipped(self, side: int, span: slice) -> slice:
        size = self.shape[self.axes[side]]
        return (
            slice(size - span.stop, size - span.start)
            if (self.view.flip_down, self.view.flip_across)[side]
            else span
        )


class Channel(NamedTuple):
    name: str
    limits: tuple[float, float]
    """The values that are black and white when it is shown alone."""


@dataclass(frozen=True, eq=False)
class Subject:
    planes: tuple[Plane, ...]
    """The first is the one that a volume is tagged in, slice by slice."""
    rgb: Rgb | None = None
    """Of a single picture."""
    scan: Scan | None = None
    """Of anything but a photo."""
    limits: tuple[float, float] = (0, 255)
    """The values that are black and white at first."""
    in_millimetres: bool = False
    native: Pixels | None = None
    """A single picture's own values. For most photos it is `rgb` itself."""
    levels: tuple[Rgb, ...] = ()
    """A photo's `rgb`, then ever smaller copies to draw it from."""
    channels: tuple[Channel, ...] = ()
    """Of a photo that has several."""
    source: "LargePicture | None" = None
    """Set if all of this is only the overview of a picture that is too large to hold."""

    @property
    def step(self) -> int:
        """The side of one of its pixels, in the file's own."""
        return self.source.step if self.source else 1

    @property
    def full_shape(self) -> tuple[int, ...]:
        """That of its labels in the project."""
        return self.source.shape if self.source else self.shape

    @property
    def shape(self) -> tuple[int, ...]:
        return self.planes[0].shape

    @property
    def has_depth(self) -> bool:
        """A volume of one slice has none."""
        return len(self.shape) == 3 and min(self.shape) > 1

    @property
    def is_large(self) -> bool:
        """Whether a pass over all its labels would hold up the GUI thread."""
        return math.prod(self.shape) > _LARGE or self.source is not None

    @property
    def nbytes(self) -> int:
        own = None if self.native is self.rgb else self.native
        arrays = (self.rgb, own, *self.levels[1:], self.scan.voxels if self.scan else None)
        return sum(each.nbytes for each in arrays if each is not None)


def read_subject(path: Path, kind: Kind, is_tumor: bool, progress: Progress) -> Subject:
    """A large picture gives its overview, unless the tumor model needs it whole and it can be held."""
    large = large_picture(path)
    source = large if large and (large.is_huge or not is_tumor) else None
    picture = Picture(source.overview(progress)) if source else read_image(path)
    geometry = picture.geometry
    rgb = picture.pixels if source else None if geometry else to_rgb(picture)
    if rgb is not None and (kind == "photo" or picture.pixels.ndim > 2):
        return Subject(
            (Plane(rgb.shape[:2], (1, 1)),),
            rgb,
            native=picture.pixels,
            levels=tuple(halvings(rgb, _SMALLEST_LEVEL)),
            channels=_channels(picture),
            source=source,
        )
    scan = scan_of(picture)
    shape, voxels = scan.voxels.shape, scan.voxels.ravel("K")
    sample = voxels[:: voxels.size // _SAMPLE_SIZE | 1]
    low = float(np.percentile(sample, _WINDOW[0]))
    tissue = sample[sample > low]  # most of a scan may be empty
    high = float(np.percentile(tissue, _WINDOW[1])) if tissue.size else low
    limits = (low, high) if high > low else (low, max(float(voxels.max()), low + 1))
    if not geometry:
        return Subject((Plane(shape, scan.spacing),), rgb, scan, limits, native=picture.pixels)
    views = sorted(geometry.views, key=lambda view: view.axis != geometry.slice_axis)
    return Subject(
        tuple(Plane(shape, scan.spacing, view) for view in views), None, scan, limits, geometry.is_measured
    )


def _channels(picture: Picture) -> tuple[Channel, ...]:
    pixels = np.atleast_3d(picture.pixels)
    count = pixels.shape[2] - picture.has_alpha
    if count == 1:
        return ()
    names = ("Red", "Green", "Blue") if count == 3 else [f"Channel {each + 1}" for each in range(count)]
    is_plain = count == 3 and pixels.dtype == np.uint8
    return tuple(
        Channel(name, (0, 255) if is_plain else window_of(pixels[..., index, None]))
        for index, name in enumerate(names)
    )
