"""Label images held as compressed tiles, so that an edit copies and saves only what it touched."""

import hashlib
import math
import zlib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tagseg.arrays import UNLABELLED, Flags, Indices, Labels
from tagseg.errors import TagSegError

TILE = 256

Place = tuple[int, int, int]
"""(slice, row, column) in the grid of tiles. Slices run along a volume's first axis; a picture has only 0."""

Box = tuple[slice, slice]
"""Rows and columns of pixels."""


@dataclass(frozen=True)
class Tile:
    data: bytes
    """TILE x TILE little-endian uint16, deflated. Past the picture's edge it is unlabelled."""
    classes: frozenset[int]

    @classmethod
    def pack(cls, pixels: Labels) -> "Tile":
        flat = pixels.ravel()
        run_starts = np.append(flat[0], flat[1:][flat[1:] != flat[:-1]])
        if len(run_starts) == 1:
            return _uniform(int(flat[0]))
        classes = frozenset(np.unique(run_starts).tolist()) - {UNLABELLED}
        return cls(zlib.compress(flat.astype("<u2").tobytes(), 3), classes)

    def unpack(self) -> Labels:
        if len(self.classes) == 1 and self == _uniform(only := min(self.classes)):
            return np.full((TILE, TILE), only, np.uint16)
        try:
            return np.frombuffer(zlib.decompress(self.data), "<u2").reshape(TILE, TILE).astype(np.uint16)
        except (zlib.error, ValueError) as error:
            raise TagSegError("The project holds damaged pixel labels. Restore a backup.") from error


@lru_cache(maxsize=256)
def _uniform(value: int) -> Tile:
    """Most of a large mask's tiles are of one class, and share their bytes."""
    data = zlib.compress(np.full(TILE * TILE, value, "<u2").tobytes(), 3)
    return Tile(data, frozenset({value}) - {UNLABELLED})


@dataclass(frozen=True)
class TiledLabels:
    """Immutable. A tile with no label in it is left out."""

    shape: tuple[int, ...]
    """Of a picture, or of a volume as it is stored."""
    tiles: Mapping[Place, Tile] = field(default_factory=dict)

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    def __hash__(self) -> int:
        return hash(self.digest)

    @classmethod
    def from_array(cls, labels: Labels) -> "TiledLabels":
        return cls(labels.shape).painted((0,) * labels.ndim, np.ones(labels.shape, bool), labels)

    def to_array(self, step: int = 1) -> Labels:
        """`step` takes the middle pixel of each square of that side, and must divide `TILE`."""
        shape = (*self.shape[:-2], *(-(-side // step) for side in self.shape[-2:]))
        labels = np.full(shape, UNLABELLED, np.uint16)
        self.unpack_into(labels, self.tiles, step)
        return labels

    def unpack_into(self, labels: Labels, places: Iterable[Place], step: int = 1) -> None:
        """Overwrite those tiles of a contiguous array. A place with no tile becomes unlabelled."""
        slices, side = labels.reshape(-1, *labels.shape[-2:]), TILE // step
        for depth, row, column in places:
            part = slices[depth, row * side : (row + 1) * side, column * side : (column + 1) * side]
            if not (tile := self.tiles.get((depth, row, column))):
                part[:] = UNLABELLED
                continue
            pixels = tile.unpack()[: self.shape[-2] - row * TILE, : self.shape[-1] - column * TILE]
            for axis in range(2 * (step > 1)):  # clipped, since the picture's last square may be short
                pixels = pixels.take(step * np.arange(part.shape[axis]) + step // 2, axis, mode="clip")
            part[:] = pixels

    def sample(self, rows: Indices, columns: Indices) -> Labels:
        """A picture's labels where those rows and columns cross. Both ascend."""
        labels = np.full((len(rows), len(columns)), UNLABELLED, np.uint16)
        for (row, down), (column, across) in product(_runs(rows), _runs(columns)):
            if tile := self.tiles.get((0, row, column)):
                labels[down, across] = tile.unpack()[rows[down] % TILE].take(columns[across] % TILE, axis=1)
        return labels

    def crop(self, box: Box) -> Labels:
        rows, columns = (np.arange(*span.indices(side)) for span, side in zip(box, self.shape, strict=True))
        return self.sample(rows, columns)

    def bands(self) -> Iterator[Labels]:
        """A picture's labels, `TILE` rows at a time."""
        height, width = self.shape
        return (self.crop((slice(top, top + TILE), slice(0, width))) for top in range(0, height, TILE))

    def within(self, box: Box) -> "TiledLabels":
        """With only the tiles that `box` meets."""
        rows, columns = (range(span.start // TILE, (span.stop - 1) // TILE + 1) for span in box)
        places = product([0], rows, columns)
        return TiledLabels(self.shape, {place: self.tiles[place] for place in places if place in self.tiles})

    @cached_property
    def classes(self) -> frozenset[int]:
        return frozenset().union(*(tile.classes for tile in self.tiles.values()))

    @cached_property
    def digest(self) -> str:
        digest = hashlib.sha256(repr(self.shape).encode())
        for place in sorted(self.tiles):
            digest.update(repr(place).encode() + self.tiles[place].data)
        return digest.hexdigest()

    def painted(
        self, origin: tuple[int, ...], where: Flags, value: int | Labels, *, step: int = 1
    ) -> "TiledLabels":
        """With `value` written `where` it is true. `where` lies in the picture, its corner at `origin`.

        They count in squares of `step` pixels, which divides `TILE`.
        """
        if where.ndim == 2:
            origin, where = (0, *origin), where[None]
        values = np.broadcast_to(np.asarray(value, np.uint16), where.shape)
        changed = {}
        for place, in_tile, in_source in _overlaps(origin, where.shape, step):
            if where[in_source].any():
                old = self.tiles.get(place)
                pixels = old.unpack() if old else np.full((TILE, TILE), UNLABELLED, np.uint16)
                target = pixels[: self.shape[-2] - place[1] * TILE, : self.shape[-1] - place[2] * TILE][
                    in_tile
                ]
                new, flags = (_enlarged(each[in_source], step, target.shape) for each in (values, where))
                np.copyto(target, new, where=flags)
                changed[place] = Tile.pack(pixels)
        return self._with(changed)

    def relabelled(self, old: int, new: int) -> "TiledLabels":
        changed = {}
        for place, tile in self.tiles.items():
            if old in tile.classes:
                pixels = tile.unpack()
                pixels[pixels == old] = new
                changed[place] = Tile.pack(pixels)
        return self._with(changed)

    def keeping(self, ids: Iterable[int]) -> "TiledLabels":
        """With any other class as background."""
        kept = self
        for class_id in self.classes - {0, *ids}:
            kept = kept.relabelled(class_id, 0)
        return kept

    def _with(self, changed: Mapping[Place, Tile]) -> "TiledLabels":
        tiles = {**self.tiles, **changed}
        return TiledLabels(self.shape, {place: tile for place, tile in tiles.items() if tile.classes})


def _runs(indices: Indices) -> list[tuple[int, slice]]:
    """Along one axis, each tile that ascending indices meet, and which of them lie in it."""
    tiles, starts = np.unique(indices // TILE, return_index=True)
    return list(zip(tiles.tolist(), map(slice, starts, [*starts[1:], None]), strict=True))


def _enlarged(values: NDArray[Any], step: int, shape: tuple[int, ...]) -> NDArray[Any]:
    whole = values if step == 1 else values.repeat(step, axis=1).repeat(step, axis=0)
    return whole[: shape[0], : shape[1]]


def _overlaps(
    origin: tuple[int, ...], shape: tuple[int, ...], step: int
) -> Iterator[tuple[Place, Box, tuple[int, slice, slice]]]:
    """Each tile that a block meets, and their overlap as the tile and as the block index it."""
    spans = product(range(shape[0]), _spans(origin[1], shape[1], step), _spans(origin[2], shape[2], step))
    for depth, (row, tile_rows, own_rows), (column, tile_columns, own_columns) in spans:
        yield (origin[0] + depth, row, column), (tile_rows, tile_columns), (depth, own_rows, own_columns)


def _spans(start: int, length: int, step: int) -> Iterator[tuple[int, slice, slice]]:
    side = TILE // step
    for index in range(start // side, (start + length - 1) // side + 1):
        edge = index * side
        low, high = max(start, edge), min(start + length, edge + side)
        yield index, slice((low - edge) * step, (high - edge) * step), slice(low - start, high - start)


def as_array(mask: Labels | TiledLabels) -> Labels:
    return mask.to_array() if isinstance(mask, TiledLabels) else mask
