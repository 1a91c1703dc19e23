"""A tiled TIFF that is too large to hold: any region of it, at any reduction."""

import math
import threading
from collections import deque
from collections.abc import Callable
from functools import lru_cache, partial
from pathlib import Path
from typing import Any, NamedTuple
from weakref import WeakValueDictionary

import numpy as np
import tifffile
from PIL import Image

from tagseg.arrays import Arrays, Rgb
from tagseg.cache import cached
from tagseg.errors import stop
from tagseg.images import picture
from tagseg.images.display import Levels, levels_of, to_rgb_part
from tagseg.images.picture import Picture, Pixels, explained
from tagseg.images.tiff import as_light, has_alpha, is_one_picture
from tagseg.parallel import each
from tagseg.progress import Progress, silent
from tagseg.tiles import Box

_RECIPE = 1
_SAMPLED_TILES = 256
_CACHED_TILE, _MOST_TILE = 512**2, 4096**2  # pixels


class _Level(NamedTuple):
    shape: tuple[int, int]
    tile: tuple[int, int]
    page: tifffile.TiffPage

    @property
    def grid(self) -> tuple[int, int]:
        return -(-self.shape[0] // self.tile[0]), -(-self.shape[1] // self.tile[1])


class LargePicture:
    """Safe to share between threads. No file is kept open."""

    def __init__(self, path: Path, version: tuple[int, ...], pages: list[tifffile.TiffPage]) -> None:
        self.path, self._version = path, version
        self._levels = [
            _Level((page.imagelength, page.imagewidth), (page.tilelength, page.tilewidth), page)
            for page in pages
        ]
        self._decoders = [
            partial(page.decode, jpegtables=page.jpegtables, jpegheader=page.jpegheader) for page in pages
        ]
        self.shape, self._has_alpha = self._levels[0].shape, has_alpha(pages[0])
        self._lock = threading.Lock()
        self._shown: Levels | None = None

    @property
    def is_huge(self) -> bool:
        """Whether `read_image` refuses it."""
        return math.prod(self.shape) > picture.MAX_PIXELS

    @property
    def step(self) -> int:
        """The side of one of the overview's pixels, in real ones: a power of two."""
        halvings = math.ceil(math.log(math.prod(self.shape) / picture.OVERVIEW_PIXELS, 4) - 1e-9)
        return 1 << max(halvings, 0)

    def overview(self, progress: Progress = silent) -> Rgb:
        """The whole picture, reduced by `step`. It is made in one pass, and kept in the cache."""
        return np.asarray(self._survey(progress)["overview"])

    def prepare(self, progress: Progress = silent) -> Levels:
        """The values that show as black and as white. The first `read` would wait for them in silence."""
        return self._shown or Levels(*self._survey(progress)["levels"].tolist())

    def read(self, box: Box, shape: tuple[int, int] | None = None, *, gap: int = 2) -> Rgb:
        """Those pixels, resampled to `shape` from a copy that is at least `gap` times as fine."""
        shape = shape or (box[0].stop - box[0].start, box[1].stop - box[1].start)
        pixels, within = self._gather(box, shape, gap, map)
        return _resampled(to_rgb_part(Picture(pixels, self._has_alpha), self.prepare()), within, shape)

    def _survey(self, progress: Progress) -> Arrays:
        def on_every_core(work: Callable[[int], None], rows: range) -> Any:
            return each(work, rows, stage="Reading a large picture", progress=progress, failed=stop)

        def compute() -> Arrays:
            height, width = self.shape
            shape = -(-height // self.step), -(-width // self.step)
            whole = slice(0, shape[0] * self.step), slice(0, shape[1] * self.step)
            pixels, within = self._gather(whole, shape, 1, on_every_core)
            levels = levels_of(Picture(self._sample(pixels), self._has_alpha))
            rgb = _resampled(to_rgb_part(Picture(pixels, self._has_alpha), levels), within, shape)
            return {"overview": rgb, "levels": np.array(levels)}

        with self._lock:
            key = ("overview", _RECIPE, str(self.path.resolve()), self._version, self.step)
            found = cached(key, compute)
            self._shown = Levels(*found["levels"].tolist())
        return found

    def _sample(self, overview: Pixels) -> Pixels:
        """Real pixels from all over, since averages have less contrast, and the overview's extremes."""
        rows, columns = self._levels[0].grid
        count = min(rows * columns, _SAMPLED_TILES)
        chosen = np.random.default_rng(0).choice(rows * columns, count, replace=False).tolist()
        parts = [self._decoded(0, *divmod(index, columns))[::8, ::8].copy() for index in chosen]
        parts += [extreme.reduce(extreme.reduce(overview)) for extreme in (np.fmin, np.fmax)]
        return np.concatenate([part.reshape(-1, 1, overview.shape[2]) for part in parts])

    def _gather(
        self, box: Box, shape: tuple[int, int], gap: int, run: Callable[[Callable[[int], None], range], Any]
    ) -> tuple[Pixels, tuple[float, ...]]:
        """The smallest copy of `box` that is fine enough, and where in that copy the box lies."""
        allowed = max(
            min((span.stop - span.start) / size for span, size in zip(box, shape, strict=True)) / gap, 1
        )
        scales = [
            [_reduction(*sides) for sides in zip(self.shape, each.shape, strict=True)]
            for each in self._levels
        ]
        number = max(at for at, scale in enumerate(scales) if max(scale) <= allowed)
        level, scale = self._levels[number], scales[number]
        step = math.gcd(1 << int(math.log2(allowed / max(scale))), *level.tile)
        (top, bottom), (left, right) = (
            (span.start / by / step, span.stop / by / step) for span, by in zip(box, scale, strict=True)
        )
        y0, x0 = int(top), int(left)
        y1, x1 = (
            min(math.ceil(end), -(-side // step))
            for end, side in zip((bottom, right), level.shape, strict=True)
        )
        down, across = (side // step for side in level.tile)
        first = self._tile(number, y0 // down, x0 // across)
        pixels = np.empty((y1 - y0, x1 - x0, first.shape[2]), first.dtype)

        def fill(row: int) -> None:
            for column in range(x0 // across, -(-x1 // across)):
                y, x = row * down - y0, column * across - x0
                target = pixels[max(y, 0) : y + down, max(x, 0) : x + across]
                part = _reduced(self._tile(number, row, column), step)[max(-y, 0) :, max(-x, 0) :]
                target[:] = part[: len(target), : target.shape[1]]

        for _ in run(fill, range(y0 // down, -(-y1 // down))):
            pass
        return pixels, (left - x0, top - y0, min(right, x1) - x0, min(bottom, y1) - y0)

    def _tile(self, number: int, row: int, column: int) -> Pixels:
        is_small = math.prod(self._levels[number].tile) <= _CACHED_TILE
        return (_recent_tiles if is_small else LargePicture._decoded)(self, number, row, column)

    def _decoded(self, number: int, row: int, column: int) -> Pixels:
        """(H, W, C), cut at the picture's edge. A tile that a sparse file leaves out holds zeros."""
        level, planes = self._levels[number], []
        page, (rows, columns) = level.page, level.grid
        with explained(self.path), self.path.open("rb") as file:
            for index in range(row * columns + column, page.shaped[0] * rows * columns, rows * columns):
                file.seek(page.dataoffsets[index])
                if len(data := file.read(page.databytecounts[index])) < page.databytecounts[index]:
                    raise EOFError("a tile is missing")
                plane, _, shape = self._decoders[number](data or None, index)
                planes.append(np.zeros(shape[1:], page.dtype) if plane is None else plane[0])
            stored = np.concatenate(planes, axis=2)
            height, width = level.shape[0] - row * level.tile[0], level.shape[1] - column * level.tile[1]
            return as_light(stored[:height, :width], page, indices=False)


_recent_tiles = lru_cache(maxsize=96)(LargePicture._decoded)
_open: WeakValueDictionary[object, LargePicture] = WeakValueDictionary()
_recent: deque[LargePicture] = deque(maxlen=2)


def open_large(path: Path, version: tuple[int, ...]) -> LargePicture | None:
    """All who use a picture at one time share it, so that its overview is made once."""
    if not picture.LARGE_PIXELS < _tiled_pixels(path, version) <= picture.MAX_TILED_PIXELS:
        return None
    if not (found := _open.get((path, version))):
        with explained(path), tifffile.TiffFile(path) as file:
            first, *others = (level.keyframe for level in file.series[0].levels)
            pages = [first, *(each for each in others if each.is_tiled and each.dtype == first.dtype)]
            for page in pages:
                page.tags.valueof("ColorMap")  # it is read on first use, when the file would be closed
            found = _open.setdefault((path, version), LargePicture(path, version, pages))
    _recent.append(found)
    return found


@lru_cache(maxsize=1 << 16)
def _tiled_pixels(path: Path, version: tuple[int, ...]) -> int:
    """0 for a file that can't be read by its tiles."""
    with explained(path), tifffile.TiffFile(path) as file:
        page = file.pages.first
        is_usable = page.is_tiled and page.tilelength * page.tilewidth <= _MOST_TILE and is_one_picture(file)
        return page.imagelength * page.imagewidth if is_usable else 0


def _reduction(whole: int, reduced: int) -> float:
    """Of a pyramid's level. Its side was rounded, so a power of two is meant if one fits."""
    nearest = 2 ** round(math.log2(whole / reduced))
    return float(nearest) if abs(whole / nearest - reduced) < 1 else whole / reduced


def _reduced(tile: Pixels, step: int) -> Pixels:
    """The mean of each square of `step` pixels."""
    if step == 1:
        return tile
    if len(tile) % step or tile.shape[1] % step:
        tile = np.pad(tile, ((0, -len(tile) % step), (0, -tile.shape[1] % step), (0, 0)), "edge")
    rows = tile.reshape(-1, step, *tile.shape[1:]).sum(axis=1, dtype=np.float32)
    means = np.sum([rows[:, start::step] for start in range(step)], axis=0) / step**2
    return np.asarray(means if tile.dtype.kind == "f" else np.rint(means), tile.dtype)


def _resampled(rgb: Rgb, within: tuple[float, ...], shape: tuple[int, int]) -> Rgb:
    if within == (0, 0, shape[1], shape[0]):
        return rgb
    left, top, right, bottom = within
    return np.asarray(
        Image.fromarray(rgb).resize(shape[::-1], Image.Resampling.BICUBIC, (left, top, right, bottom))
    )
