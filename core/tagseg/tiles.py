"""Label images held as compressed tiles, so that an edit copies and saves only what it touched."""

import hashlib
import zlib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import product

import numpy as np

from tagseg.arrays import UNLABELLED, Flags, Labels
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
        classes = frozenset(np.unique(run_starts).tolist()) - {UNLABELLED}
        return cls(zlib.compress(flat.astype("<u2").tobytes(), 3), classes)

    def unpack(self) -> Labels:
        try:
            return np.frombuffer(zlib.decompress(self.data), "<u2").reshape(TILE, TILE).astype(np.uint16)
        except (zlib.error, ValueError) as error:
            raise TagSegError("The project holds damaged pixel labels. Restore a backup.") from error


@dataclass(frozen=True)
class TiledLabels:
    """Immutable. A tile with no label in it is left out."""

    shape: tuple[int, ...]
    """Of a picture, or of a volume as it is stored."""
    tiles: Mapping[Place, Tile] = field(default_factory=dict)

    def __hash__(self) -> int:
        return hash(self.digest)

    @classmethod
    def from_array(cls, labels: Labels) -> "TiledLabels":
        return cls(labels.shape).painted((0,) * labels.ndim, np.ones(labels.shape, bool), labels)

    def to_array(self) -> Labels:
        labels = np.full(self.shape, UNLABELLED, np.uint16)
        self.unpack_into(labels, self.tiles)
        return labels

    def unpack_into(self, labels: Labels, places: Iterable[Place]) -> None:
        """Overwrite those tiles of a contiguous array. A place with no tile becomes unlabelled."""
        slices = labels.reshape(-1, *self.shape[-2:])
        for depth, row, column in places:
            part = slices[depth, row * TILE : (row + 1) * TILE, column * TILE : (column + 1) * TILE]
            tile = self.tiles.get((depth, row, column))
            part[:] = tile.unpack()[: part.shape[0], : part.shape[1]] if tile else np.uint16(UNLABELLED)

    @cached_property
    def classes(self) -> frozenset[int]:
        return frozenset().union(*(tile.classes for tile in self.tiles.values()))

    @cached_property
    def digest(self) -> str:
        digest = hashlib.sha256(repr(self.shape).encode())
        for place in sorted(self.tiles):
            digest.update(repr(place).encode() + self.tiles[place].data)
        return digest.hexdigest()

    def painted(self, origin: tuple[int, ...], where: Flags, value: int | Labels) -> "TiledLabels":
        """With `value` written `where` it is true. `where` lies in the picture, its corner at `origin`."""
        if where.ndim == 2:
            origin, where = (0, *origin), where[None]
        values = np.broadcast_to(np.asarray(value, np.uint16), where.shape)
        changed = {}
        for place, in_tile, in_source in _overlaps(origin, where.shape):
            if where[in_source].any():
                old = self.tiles.get(place)
                pixels = old.unpack() if old else np.full((TILE, TILE), UNLABELLED, np.uint16)
                np.copyto(pixels[in_tile], values[in_source], where=where[in_source])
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

    def _with(self, changed: Mapping[Place, Tile]) -> "TiledLabels":
        tiles = {**self.tiles, **changed}
        return TiledLabels(self.shape, {place: tile for place, tile in tiles.items() if tile.classes})


def _overlaps(
    origin: tuple[int, ...], shape: tuple[int, ...]
) -> Iterator[tuple[Place, Box, tuple[int, slice, slice]]]:
    """Each tile that a block meets, and their overlap as the tile and as the block index it."""
    spans = product(range(shape[0]), _spans(origin[1], shape[1]), _spans(origin[2], shape[2]))
    for depth, (row, tile_rows, own_rows), (column, tile_columns, own_columns) in spans:
        yield (origin[0] + depth, row, column), (tile_rows, tile_columns), (depth, own_rows, own_columns)


def _spans(start: int, length: int) -> Iterator[tuple[int, slice, slice]]:
    for index in range(start // TILE, (start + length - 1) // TILE + 1):
        edge = index * TILE
        low, high = max(start, edge), min(start + length, edge + TILE)
        yield index, slice(low - edge, high - edge), slice(low - start, high - start)
