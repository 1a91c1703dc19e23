"""Patches of other pictures, for a dictionary that must not, or cannot, learn from the picture at hand."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from tagseg.arrays import Floats, spaced, unit
from tagseg.errors import Skip, TagSegError
from tagseg.images import Picture, read_image, resized, to_grey
from tagseg.images.shapes import decoding_memory
from tagseg.parallel import each
from tagseg.progress import Progress
from tagseg.restoration import patches
from tagseg.restoration.generated import dead_leaves

SAMPLES = 12_000
MOST_PICTURES = 48
_GENERATED = 12
_LOOK = (32, 32)
_SAME = 0.98
"""The correlation of two thumbnails from which they show one picture, however it was saved or scaled."""


@dataclass(frozen=True, eq=False)
class Lesson:
    patches: Floats
    look: Floats

    def shows(self, look: Floats) -> bool:
        return bool(self.look @ look > _SAME)


def look_of(picture: Picture) -> Floats:
    step = max(1, min(picture.shape) // 512)
    grey = to_grey(Picture(picture.pixels[::step, ::step], picture.has_alpha))
    return unit(patches.less_mean(resized(grey, _LOOK).ravel()))


def read_lessons(paths: Sequence[Path], *, progress: Progress, skip: Skip) -> list[Lesson]:
    """From up to `MOST_PICTURES` of the files, evenly spaced."""
    chosen = paths[spaced(len(paths), MOST_PICTURES)]

    def read(path: Path) -> Lesson:
        picture = read_image(path)
        if picture.geometry:
            raise TagSegError(f"{path}: is a volume, and a dictionary learns from single pictures.")
        return _lesson(picture, SAMPLES // max(len(chosen) - 1, 1))

    found = each(
        read,
        chosen,
        stage="Reading pictures to learn from",
        progress=progress,
        failed=skip,
        memory=decoding_memory,
    )
    return [lesson for _, lesson in found if lesson.patches.any()]


@cache
def generated_lessons() -> list[Lesson]:
    rng = np.random.default_rng(0)
    return [_lesson(Picture(dead_leaves(rng)), SAMPLES // _GENERATED) for _ in range(_GENERATED)]


def _lesson(picture: Picture, count: int) -> Lesson:
    """Of the brightness, on a common scale, so that pictures of any depth count alike."""
    planes, known = patches.sample(patches.light(picture), patches.absent(picture), count)
    whole = planes[0, known.all(axis=1)]
    spread = whole.std(dtype=float) if whole.size else 0
    return Lesson(patches.less_mean(whole) / np.float32(spread or 1), look_of(picture))
