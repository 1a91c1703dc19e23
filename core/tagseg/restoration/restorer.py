"""From a recipe and a picture to a dictionary, and from both to the restored picture."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tagseg.arrays import Flags, Floats, spaced
from tagseg.errors import TagSegError
from tagseg.images import Picture
from tagseg.progress import Progress, silent
from tagseg.restoration import denoising, filling, patches, recovery
from tagseg.restoration.dictionaries import KSVD, Dictionary, MultilevelDictionary
from tagseg.restoration.library import SAMPLES, Lesson, generated_lessons, look_of
from tagseg.restoration.recipe import SIZE, Method, Recipe

_FEWEST_PATCHES = 1000
_NOISE_GAIN: dict[Method, float] = {"robust": 1.0, "multilevel": 1.1, "ksvd": 1.1}
"""Denoising stops at this many standard deviations: the noise in a patch often exceeds its mean energy."""


@dataclass(frozen=True, eq=False)
class Study:
    """What was learned for one picture. It serves for any part of it too, and at any strength."""

    dictionary: Dictionary
    noise: Floats
    """Each plane's level, for denoising."""


@dataclass(frozen=True, eq=False)
class Restored:
    picture: Picture
    summary: str
    noise: float | None = None
    psnr: float | None = None


class Restorer:
    """Learns from the `lessons` if there are any. Its errors read well after the picture's name."""

    def __init__(self, recipe: Recipe, lessons: Sequence[Lesson] | None = None) -> None:
        self.recipe, self._lessons = recipe, lessons
        self._taught: tuple[list[Lesson], Dictionary] | None = None
        self._teaching = threading.Lock()

    def study(self, picture: Picture, mask: Flags | None = None, progress: Progress = silent) -> Study:
        job, noise = self.recipe.job, np.zeros(0, np.float32)
        check_flat(picture)
        if job == "recover":
            if patches.absent(picture, transparent=False).any():
                raise TagSegError("has NaN or infinite pixels, which cannot be measured. Fill them in first.")
            return Study(self._from_others(picture, progress), noise)
        missing, pixels = _unknown(picture, mask), patches.light(picture)
        if job == "fill" and mask is None and not missing.any():
            raise TagSegError("has no transparent or NaN pixels to fill in. Give a mask that marks them.")
        planes, known = patches.sample(pixels, missing, SAMPLES)
        if job == "fill":
            own = patches.less_mean(filling.completed(planes[:1], known)[0])
            own /= (own.std() if own.size else 0) or 1
        else:
            planes = planes[:, known.all(axis=1)]
            noise = denoising.noise_levels(planes, self.recipe.noise)
            own = (patches.less_mean(planes[noise > 0]) / noise[noise > 0, None, None]).reshape(-1, SIZE)
        dictionary = untrained(self.recipe)
        own = own[np.einsum("ij,ij->i", own, own) > dictionary.error]
        if self._lessons is not None or len(own) < _FEWEST_PATCHES:
            return Study(self._from_others(picture, progress), noise)
        return Study(dictionary.fit(own[spaced(len(own), SAMPLES)], progress=progress), noise)

    def apply(
        self, study: Study, picture: Picture, mask: Flags | None = None, progress: Progress = silent
    ) -> Restored:
        """`mask` marks pixels to fill in, in place of the transparent ones."""
        recipe, dictionary = self.recipe, study.dictionary
        result = Picture(picture.pixels.copy(), picture.has_alpha)
        pixels, out = patches.light(picture), patches.light(result)
        if recipe.job == "denoise":
            levels, noise = recipe.strength * study.noise, denoising.overall(study.noise)
            denoising.denoise(pixels, patches.absent(picture), dictionary, levels, out, progress)
            return Restored(result, f"noise level {noise:.3g}", noise=noise)
        if recipe.job == "fill":
            return Restored(result, f"filled in {_fill(picture, mask, dictionary, result, progress)} pixels")
        projection = recovery.projection_for(recipe, dictionary.components_)

        def decode(measured: Floats, error: float) -> Floats:
            # The robust form takes cautious steps, and gains from going on a little past the noise.
            error *= 0.5 if recipe.method == "robust" else 1
            return dictionary.recover(measured, projection=projection, error=error)

        recovery.recover(pixels, projection, recipe.snr, decode, out, progress)
        psnr = recovery.psnr(pixels, out)
        return Restored(result, f"PSNR {psnr:.2f} dB", psnr=psnr)

    def _from_others(self, picture: Picture, progress: Progress) -> Dictionary:
        lessons = list(generated_lessons() if self._lessons is None else self._lessons)
        if self.recipe.job == "recover":
            look = look_of(picture)
            lessons = [lesson for lesson in lessons if not lesson.shows(look)]
        if not lessons:
            raise TagSegError("has no other picture to learn from. Name a folder that holds some, or none.")
        with self._teaching:
            if not (self._taught and self._taught[0] == lessons):
                dictionary = untrained(self.recipe)
                error = dictionary.error  # in units of the noise, which these patches don't have
                dictionary.set_params(error=0.0)
                dictionary.fit(np.concatenate([lesson.patches for lesson in lessons]), progress=progress)
                self._taught = lessons, dictionary.set_params(error=error)
            return self._taught[1]


def check_flat(picture: Picture) -> None:
    if picture.geometry:
        raise TagSegError("is a volume, and only flat pictures are restored. Save its slices as files.")


def untrained(recipe: Recipe) -> Dictionary:
    """The estimator, with the settings that suit the job."""
    error = SIZE * _NOISE_GAIN[recipe.method] ** 2 if recipe.job == "denoise" else 0.0
    if recipe.method == "robust":
        return MultilevelDictionary(error=error)
    if recipe.method == "multilevel":
        return MultilevelDictionary(members=1, share=1.0, max_rounds=10, error=error)
    if recipe.job == "denoise":
        return KSVD(sparsity=6, pursuit_sparsity=SIZE // 2, error=error)
    if recipe.job == "fill":
        return KSVD(sparsity=4, pursuit_sparsity=8)
    # Random measurements pin down few atoms; optimised ones see the dictionary nearly whole.
    part = 1 / 7 if recipe.projection == "random" else 2 / 3
    return KSVD(atoms=128, sparsity=2, pursuit_sparsity=max(1, round(part * recipe.measurements)))


def _unknown(picture: Picture, mask: Flags | None) -> Flags:
    return patches.absent(picture) if mask is None else patches.absent(picture) | mask


def _fill(
    picture: Picture, mask: Flags | None, dictionary: Dictionary, result: Picture, progress: Progress
) -> int:
    """What is filled in becomes opaque. What a mask leaves transparent stays so, and is no evidence."""
    unknown = _unknown(picture, mask)
    if unknown.all():
        raise TagSegError("has no known pixel to fill in from. In a mask, black keeps and white fills.")
    wanted = unknown if mask is None else mask | patches.absent(picture, transparent=False)
    filling.fill(patches.light(picture), unknown, dictionary, patches.light(result), progress)
    if picture.has_alpha:
        np.copyto(result.pixels, picture.pixels, where=~wanted[..., None])
        alpha = result.pixels[..., -1]
        np.copyto(alpha, alpha.max(), where=wanted & (alpha == 0))
    return int(np.count_nonzero(wanted))
