"""Tiled labels as one array, kept up to date at the cost of the tiles that change."""

from dataclasses import dataclass, field
from itertools import product

from tagseg.arrays import Labels
from tagseg.tiles import TILE, Place, TiledLabels
from tagseg.tumor.scan import Box


@dataclass(frozen=True, eq=False)
class Unpacked:
    array: Labels | None = None
    source: TiledLabels | None = None
    soiled: set[Place] = field(default_factory=set)
    """Tiles where a tool has drawn a preview in the array."""
    step: int = 1
    """The side of one of the array's pixels, in the labels' own."""

    def soil(self, box: Box) -> None:
        *depth, rows, columns = box
        slices = range(depth[0].start, depth[0].stop) if depth else range(1)
        side = TILE // self.step
        down, across = (range(span.start // side, (span.stop - 1) // side + 1) for span in (rows, columns))
        self.soiled.update(product(slices, down, across))

    def stale(self, labels: TiledLabels | None) -> set[Place]:
        """The tiles that `following(labels)` has to write."""
        if labels is None:
            return set()
        old, new = self.source.tiles if self.source else {}, labels.tiles
        return self.soiled | {place for place in {*old, *new} if old.get(place) is not new.get(place)}

    def following(self, labels: TiledLabels | None) -> "Unpacked":
        """A worker may be reading this one's array, so it is written in only where a preview has been."""
        if labels is None:
            return Unpacked(step=self.step)
        if self.array is None:
            return Unpacked(labels.to_array(self.step), labels, step=self.step)
        stale = self.stale(labels)
        array = self.array if stale <= self.soiled else self.array.copy()
        labels.unpack_into(array, stale, self.step)
        return Unpacked(array, labels, step=self.step)
