"""The dialog's work. It runs on one lane, knows no Qt, and keeps what it has read and learned."""

import math
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from tagseg.arrays import Flags, Floats, Rgb
from tagseg.errors import ignore
from tagseg.images import Picture, read_image, to_rgb
from tagseg.progress import Progress
from tagseg.restoration.recipe import SIDE, Recipe

if TYPE_CHECKING:
    from tagseg.restoration.restorer import Restored, Study

Box = tuple[slice, slice]

CROP = 320
_OVERVIEW = 512


@dataclass(frozen=True)
class Request:
    recipe: Recipe
    mask: Path | None
    learn_from: Path | None


@dataclass(frozen=True, eq=False)
class Look:
    shape: tuple[int, ...]
    overview: Rgb
    box: Box
    crop: Rgb


@dataclass(frozen=True, eq=False)
class Preview:
    before: Rgb
    after: Rgb
    atoms: Floats
    summary: str


class Bench:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._read: Picture | None = None
        self._studies: dict[Request, Study] = {}

    def look(self, request: Request, centre: tuple[int, int] | None) -> Look:
        """The part round `centre`, or else the middle, unless there are pixels to fill in only elsewhere."""
        from tagseg.restoration.patches import absent

        picture = self._picture()
        box = _crop(picture.shape, centre or (picture.shape[0] // 2, picture.shape[1] // 2))
        if centre is None and request.recipe.job == "fill":
            missing = absent(picture) if (mask := self._mask(request)) is None else mask
            if missing.any() and not missing[box].any():
                box = _crop(picture.shape, divmod(int(missing.argmax()), picture.shape[1]))
        step = math.ceil(max(picture.shape) / _OVERVIEW)
        overview, crop = (to_rgb(_part(picture, part)) for part in (np.s_[::step, ::step], box))
        return Look(picture.shape, overview, box, crop)

    def preview(self, request: Request, box: Box, progress: Progress) -> Preview:
        before, (study, restored) = _part(self._picture(), box), self._restore(request, box, progress)
        # Shaded as one picture, or deep data would get a different scale on each side.
        both = replace(before, pixels=np.concatenate([before.pixels, restored.picture.pixels]))
        shown = np.split(to_rgb(both), 2)
        return Preview(shown[0], shown[1], study.dictionary.atoms_, restored.summary)

    def save(self, request: Request, path: Path, images: list[Path], progress: Progress) -> str:
        """None of the `images` is replaced, whatever `path` is."""
        from tagseg.formats.outputs import check_output
        from tagseg.formats.restored import check_spared, write_restored
        from tagseg.workflows.restoring import stamp_for, teachers_in

        inputs = [*filter(None, [request.mask]), *teachers_in(request.learn_from)]
        check_spared([self.path, *images, *inputs], [path])
        check_output(path, overwrite=True)
        restored = self._restore(request, np.s_[:, :], progress)[1]
        progress("Saving", 0, 0)
        write_restored(path, restored.picture, stamp_for(request.recipe, inputs), self.path)
        return f"Saved {path}: {restored.summary}."

    def _picture(self) -> Picture:
        from tagseg.restoration.restorer import check_flat
        from tagseg.workflows.restoring import about

        picture = self._read = self._read or read_image(self.path)
        with about(self.path):
            check_flat(picture)
        return picture

    def _mask(self, request: Request) -> Flags | None:
        from tagseg.workflows.restoring import about, read_mask

        shape = self._picture().shape
        with about(self.path):
            return read_mask(request.mask, shape) if request.mask else None

    def _restore(self, request: Request, box: Box, progress: Progress) -> tuple["Study", "Restored"]:
        from tagseg.restoration.library import read_lessons
        from tagseg.restoration.restorer import Restorer
        from tagseg.workflows.restoring import about, teachers_in

        picture, mask = self._picture(), self._mask(request)
        key = replace(request, recipe=replace(request.recipe, strength=1, snr=0))  # neither shapes the atoms
        teachers = [] if key in self._studies else teachers_in(request.learn_from)
        lessons = read_lessons(teachers, progress=progress, skip=ignore) if teachers else None
        restorer = Restorer(request.recipe, lessons)
        with about(self.path):
            if key not in self._studies:
                self._studies[key] = restorer.study(picture, mask, progress)
            study, marked = self._studies[key], None if mask is None else mask[box]
            return study, restorer.apply(study, _part(picture, box), marked, progress)


def _part(picture: Picture, box: Box) -> Picture:
    return replace(picture, pixels=picture.pixels[box])


def _crop(shape: tuple[int, ...], centre: tuple[int, int]) -> Box:
    """On the grid of the patches, so that it comes out as it will in the whole picture."""
    spans = []
    for length, middle in zip(shape, centre, strict=True):
        start = max(min(middle - CROP // 2, length - CROP), 0)
        spans.append(slice(start - start % SIDE, min(start + CROP, length)))
    return spans[0], spans[1]
