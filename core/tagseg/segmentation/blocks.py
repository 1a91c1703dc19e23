"""A large picture's mask, block by block.

The picture is covered by one lattice of patches, as large as those that the bank learned from. Overlapping
views of it are scored like ordinary pictures, and fade into each other. A patch's scores therefore don't
depend on the block that asks for them, and blocks meet without a seam in whatever order they are made.
"""

from collections.abc import Sequence
from functools import lru_cache
from itertools import product
from pathlib import Path

import numpy as np

from tagseg.arrays import UNLABELLED, Floats, Labels
from tagseg.errors import TagSegError, stop
from tagseg.features import Grid
from tagseg.features.tiling import FINE_PATCH, OVERLAP, VIEW_SIDE, fade
from tagseg.images.picture import check_size, explained
from tagseg.parallel import each
from tagseg.progress import Progress, silent
from tagseg.segmentation.bank import Bank
from tagseg.segmentation.examples import Example
from tagseg.segmentation.scores import PatchScores, score_patches, typical_answer
from tagseg.segmentation.snap import snap
from tagseg.tiles import TILE, Box, Place, Tile, TiledLabels

_BLOCK, _MARGIN = 85, 5  # in patches; the margin is wider than the reach of snapping
_MOST_BLOCK = 2048  # pixels
_MOST_PATCH = 170  # pixels, so that a view and a block with its margins stay near 4,096
_BYTES_A_PIXEL, _BYTES_A_BLOCK = 32, 250 << 20  # twice what is taken, to stay within half of a batch's memory
_VIEW_BUDGET = 128 << 20


class Blocks:
    """Safe to share between threads. Nothing goes into the feature cache."""

    def __init__(
        self,
        bank: Bank,
        example: Example,
        *,
        weights: Path | None = None,
        progress: Progress = silent,
    ) -> None:
        if not (picture := example.large):
            raise TagSegError(f"{example.path}: has changed while it was being read. Try again.")
        self._bank, self._tags, self._picture, self.shape = bank, example.present, picture, picture.shape
        self._encoder = bank.settings.encoder("coarse", weights, progress)  # which sees a view in one go
        self._painted = example.labels.tiles(picture.shape) if example.labels else TiledLabels(picture.shape)
        self._ids = np.array([label.id for label in bank.classes], np.uint16)
        picture.prepare(progress)
        patch = min(max(bank.patch_side or FINE_PATCH[bank.zoom], 1), _MOST_PATCH)
        self.grid = [max(round(side / patch), VIEW_SIDE) for side in picture.shape]
        side = min(max(int(_BLOCK * patch / TILE), 1) * TILE, _MOST_BLOCK)
        spans = ([slice(at, min(at + side, end)) for at in range(0, end, side)] for end in picture.shape)
        self.boxes: list[Box] = [(rows, columns) for rows, columns in product(*spans)]
        self._memory = _BYTES_A_BLOCK + _BYTES_A_PIXEL * round(side + 2 * _MARGIN * patch) ** 2
        self._view = lru_cache(_VIEW_BUDGET // (4 * VIEW_SIDE**2 * (len(self._ids) + 1)))(self._score_view)
        # Judged view by view, an unusual one would lose all its objects, and its outline would show.
        corners = list(
            product(*([(count - VIEW_SIDE) * sixth // 6 for sixth in (1, 3, 5)] for count in self.grid))
        )
        self._stage = f"Segmenting {picture.path.name}"
        views = each(
            lambda at: self._look(*at)[1],
            corners,
            stage=self._stage,
            progress=lambda *_: progress(self._stage, 0, len(self.boxes)),
            failed=stop,
        )
        self._typical = float(np.median([typical_answer(bank, grid) for _, grid in views]))

    def whole(self, progress: Progress = silent) -> TiledLabels:
        return TiledLabels(self.shape, self.tiles(self.boxes, progress))

    def unpacked(self, progress: Progress = silent) -> tuple[Labels, PatchScores]:
        """The whole mask and its scores, for a picture that is within the limit of `read_image`."""
        with explained(self._picture.path):
            check_size(*self.shape, 1)
        return self.whole(progress).to_array(), self.scores((slice(0, self.grid[0]), slice(0, self.grid[1])))

    def tiles(self, boxes: Sequence[Box], progress: Progress) -> dict[Place, Tile]:
        """The packed masks of some of `boxes`, made on every core."""

        def packed(box: Box) -> dict[Place, Tile]:
            mask = self.mask(box)
            origin, everywhere = (box[0].start, box[1].start), np.broadcast_to(True, mask.shape)
            return dict(TiledLabels(self.shape).painted(origin, everywhere, mask).tiles)

        made = each(
            packed, boxes, stage=self._stage, progress=progress, failed=stop, memory=lambda box: self._memory
        )
        return {place: tile for _, found in made for place, tile in found.items()}

    def mask(self, box: Box) -> Labels:
        """The user's own labels are kept as they are."""
        rows, columns = (
            slice(
                max(span.start * count // side - _MARGIN, 0),
                min(-(-span.stop * count // side) + _MARGIN, count),
            )
            for span, count, side in zip(box, self.grid, self.shape, strict=True)
        )
        logits, around = self.scores((rows, columns)).logits, self._pixels((rows, columns))
        if self._bank.settings.method == "paper":
            down, across = (np.diff(self._edges(axis, span)) for axis, span in enumerate((rows, columns)))
            mask = self._ids[logits.argmax(axis=2)].repeat(down, axis=0).repeat(across, axis=1)
        else:
            mask, _ = snap(logits, self._ids, self._picture.read(around))
        mask = mask[
            tuple(slice(a.start - b.start, a.stop - b.start) for a, b in zip(box, around, strict=True))
        ]
        painted = self._painted.crop(box)
        return np.where(painted == UNLABELLED, mask, painted)

    def scores(self, patches: Box) -> PatchScores:
        """Of those rows and columns of the lattice."""
        shape = [span.stop - span.start for span in patches]
        total = np.zeros((*shape, len(self._ids) + 2), np.float32)
        for top, left in product(*map(_views, patches, self.grid)):
            y, x = top - patches[0].start, left - patches[1].start
            target = total[max(y, 0) : y + VIEW_SIDE, max(x, 0) : x + VIEW_SIDE]
            target += self._view(top, left)[max(-y, 0) :, max(-x, 0) :][: len(target), : target.shape[1]]
        total /= total[..., -1:].copy()
        return PatchScores(self._ids, total[..., :-2], total[..., -2])

    def _score_view(self, top: int, left: int) -> Floats:
        """Each patch's logits, its novelty and 1, all times its weight in the fade."""
        box, grid = self._look(top, left)
        painted = self._painted.within(box)
        found = score_patches(
            self._bank, grid, self._tags, painted.crop(box) if painted.tiles else None, around=self._typical
        )
        logits = found.logits[..., : len(self._ids)]  # a class that is newer than the bank stays a stroke
        weights = np.outer(*[fade(slice(0, VIEW_SIDE))] * 2)[..., None]
        parts = [logits - logits.max(axis=2, keepdims=True), found.novelty, np.ones_like(weights)]
        return np.asarray(np.dstack(parts) * weights, np.float32)

    def _look(self, top: int, left: int) -> tuple[Box, Grid]:
        box = self._pixels((slice(top, top + VIEW_SIDE), slice(left, left + VIEW_SIDE)))
        side = VIEW_SIDE * self._encoder.patch
        return box, self._encoder.encode(self._picture.read(box, (side, side)))

    def _edges(self, axis: int, patches: slice) -> list[int]:
        side, count = self.shape[axis], self.grid[axis]
        return [(2 * at * side + count) // (2 * count) for at in range(patches.start, patches.stop + 1)]

    def _pixels(self, patches: Box) -> Box:
        rows, columns = (self._edges(axis, span) for axis, span in enumerate(patches))
        return slice(rows[0], rows[-1]), slice(columns[0], columns[-1])


def _views(patches: slice, count: int) -> list[int]:
    """Where the views that see those patches start. The last one is drawn back to fit."""
    last = count - VIEW_SIDE
    starts = [*range(0, last, VIEW_SIDE - OVERLAP), last]
    return [start for start in starts if patches.start - VIEW_SIDE < start < patches.stop]
