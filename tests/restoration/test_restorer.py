from functools import partial
from typing import get_args

import numpy as np
import pytest

from tagseg.errors import TagSegError
from tagseg.images import Picture
from tagseg.progress import Cancelled
from tagseg.restoration import patches, restorer
from tagseg.restoration.denoising import noise_levels
from tagseg.restoration.dictionaries import KSVD, MultilevelDictionary
from tagseg.restoration.recipe import Job, Method, Recipe
from tagseg.restoration.restorer import Restorer
from tests.restoration.pictures import noisy, rings, rms

CLEAN = rings()


@pytest.fixture(autouse=True)
def small_dictionaries(monkeypatch):
    monkeypatch.setattr(restorer, "KSVD", partial(KSVD, atoms=48, rounds=2))
    monkeypatch.setattr(restorer, "MultilevelDictionary", partial(MultilevelDictionary, levels=6, members=3))


def restored(pixels, mask=None, *, has_alpha=False, **settings):
    picture, worker = Picture(pixels, has_alpha), Restorer(Recipe(**{"method": "ksvd"} | settings))
    pixels.flags.writeable = False
    return worker.apply(worker.study(picture, mask), picture, mask)


@pytest.mark.parametrize("method", get_args(Method))
def test_every_method_does_every_job(method):
    assert rms(restored(noisy(CLEAN), method=method).picture.pixels, CLEAN) < 8
    mask = np.random.default_rng(0).random(CLEAN.shape) < 0.4
    filled = restored(CLEAN * ~mask, mask, job="fill", method=method).picture.pixels
    assert rms(filled, CLEAN) < 4
    assert (filled == CLEAN)[~mask].all()
    recovered = restored(CLEAN, job="recover", method=method, share=0.5, snr=30)
    assert recovered.psnr == pytest.approx(20 * np.log10(255 / rms(recovered.picture.pixels, CLEAN)))
    assert recovered.psnr > 26


def test_the_noise_level_is_found_beside_blank_and_clipped_parts():
    blank = np.zeros((96, 96), np.uint8)
    pixels = np.hstack([noisy(rings(96, 96), 12), blank, noisy(blank, 12)])
    planes, _ = patches.sample(pixels[..., None], np.zeros(pixels.shape, bool), 5000)
    assert noise_levels(planes) == pytest.approx([12], rel=0.15)


def test_a_clean_drawing_is_left_alone():
    drawing = np.where(CLEAN > 128, 255, 0).astype(np.uint8)
    np.testing.assert_array_equal(restored(drawing).picture.pixels, drawing)


def test_depth_and_grey_saved_as_colour_do_not_matter():
    grey = noisy(CLEAN)
    expected = restored(grey).picture.pixels
    assert rms(restored(grey * np.uint16(257)).picture.pixels / 257, expected) < 1
    assert rms(restored(grey / 255).picture.pixels * 255, expected) < 1
    assert rms(restored(np.dstack([grey] * 3)).picture.pixels, expected[..., None]) < 1
    scores = [restored(each, job="recover").psnr for each in (CLEAN, np.dstack([CLEAN] * 3))]
    assert scores[0] == pytest.approx(scores[1], abs=0.05)


@pytest.mark.parametrize("job", ["denoise", "fill"])
def test_tiles_leave_no_seams(job, monkeypatch):
    mask = np.eye(*CLEAN.shape, dtype=bool) if job == "fill" else None
    whole = restored(noisy(CLEAN), mask, job=job).picture.pixels
    monkeypatch.setattr(patches, "_TILE", 16)
    assert rms(restored(noisy(CLEAN), mask, job=job).picture.pixels, whole) < 0.1


def test_a_wide_transparent_hole_is_filled_and_other_alpha_is_kept():
    ramp = np.add.outer(np.arange(64), np.arange(80)).astype(np.uint8)
    clean = np.dstack([ramp, 200 - ramp, ramp, np.full_like(ramp, 255)])
    clean[0, :, 3] = 90
    damaged = clean.copy()
    damaged[15:50, 20:60] = 0
    filled = restored(damaged, job="fill", has_alpha=True).picture.pixels
    np.testing.assert_array_equal(filled[..., 3], clean[..., 3])
    assert rms(filled[15:50, 20:60], clean[15:50, 20:60]) < 6


def test_nan_is_filled_in_kept_or_refused():
    damaged = noisy(CLEAN).astype(np.float32)
    damaged[20:23, 10:40] = np.nan
    assert rms(restored(damaged, job="fill").picture.pixels, CLEAN) < 16
    np.testing.assert_array_equal(np.isnan(restored(damaged).picture.pixels), np.isnan(damaged))
    with pytest.raises(TagSegError, match="Fill them in first"):
        restored(damaged, job="recover")
    with pytest.raises(TagSegError, match="no known pixel"):
        restored(damaged, np.ones(CLEAN.shape, bool), job="fill")


@pytest.mark.parametrize("job", get_args(Job))
@pytest.mark.parametrize("shape", [(1, 2), (3, 41, 3), (9, 9, 5)])
def test_a_tiny_flat_picture_stays_flat(job, shape):
    flat = np.full(shape, -700, np.int16)
    mask = np.eye(*shape[:2], dtype=bool) if job == "fill" else None
    np.testing.assert_array_equal(restored(flat, mask, job=job).picture.pixels, flat, strict=True)


def test_recovery_learns_nothing_from_the_picture():
    worker = partial(Restorer, Recipe("recover", "ksvd"))
    first, second = (worker().study(Picture(each)).dictionary.atoms_ for each in (CLEAN, noisy(CLEAN.T)))
    np.testing.assert_array_equal(first, second)


@pytest.mark.parametrize("method", get_args(Method))
def test_learning_can_be_cancelled(method):
    def cancel(*_):
        raise Cancelled

    with pytest.raises(Cancelled):
        Restorer(Recipe(method=method)).study(Picture(noisy(CLEAN)), progress=cancel)
