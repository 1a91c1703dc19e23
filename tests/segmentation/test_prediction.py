import numpy as np
import pytest
from PIL import Image

from tagseg.arrays import UNLABELLED
from tagseg.segmentation import Example, predict, uncertainty
from tagseg.segmentation.snap import snap

IDS = np.arange(2, dtype=np.uint16)


def test_strokes_win_and_spread_before_any_retraining(lab):
    bank, path = lab.train(), lab.paths[10]
    stroke = lab.stroke(path, 1).load()
    renamed = np.where(stroke == 1, 300, stroke).astype(np.uint16)  # a class that the bank has never met
    prediction = predict(bank, Example(path, labels=lab.labels(renamed)))
    painted, truth = renamed != UNLABELLED, lab.truth[path]
    assert (prediction.mask[painted] == 300).all()
    assert (prediction.confidence[painted] == 1).all()
    assert np.mean(prediction.mask[truth == 1] == 300) > 0.8
    assert np.mean(prediction.mask[truth != 1] == truth[truth != 1]) > 0.95


def test_none_of_these_empties_the_mask(lab):
    assert not predict(lab.train(), Example(lab.paths[10], frozenset({0}))).mask.any()


def test_something_never_seen_is_background_and_uncertain(lab, tmp_path):
    bank, stranger = lab.train(), Example(tmp_path / "stranger.png")
    checks = (np.indices((96, 128)) // 5).sum(axis=0) % 2
    Image.fromarray(np.where(checks[..., None], (255, 0, 255), (255, 255, 0)).astype(np.uint8)).save(
        stranger.path
    )
    prediction = predict(bank, stranger)
    assert not prediction.mask.any()
    assert prediction.confidence.max() < 0.6
    assert (
        prediction.uncertainty == uncertainty(bank, stranger) > 3 * uncertainty(bank, Example(lab.paths[10]))
    )


@pytest.mark.parametrize("scale", [16, 257])
def test_bit_depth_does_not_change_the_mask(lab, tmp_path, scale):
    import tifffile

    bank = lab.train()
    tifffile.imwrite(tmp_path / "deep.tif", np.asarray(Image.open(lab.paths[10])).astype(np.uint16) * scale)
    deep, plain = (predict(bank, Example(path)).mask for path in (tmp_path / "deep.tif", lab.paths[10]))
    assert np.mean(deep == plain) > 0.995


def test_a_thin_line_comes_out_as_thin_as_it_is():
    rgb = np.random.default_rng(0).normal(90, 3, (200, 200, 1)).repeat(3, axis=2)
    rgb[:, 102:106] += 80
    logits = np.zeros((20, 20, 2), np.float32)
    logits[..., 0] = 2
    logits[:, 10, 1] = 3  # a patch is 10 pixels wide
    labels, _ = snap(logits, IDS, rgb.astype(np.uint8))
    assert labels[:, 102:106].all()
    assert labels.sum(axis=1).max() <= 6


@pytest.mark.parametrize("patches", [(20, 25), (80, 100)])
def test_a_large_picture_is_snapped_to_the_pixel_without_seams(patches):
    rows, columns = np.mgrid[:1600, :2000]
    disc = np.hypot(rows - 800, columns - 1000) < 610
    rgb = np.where(disc[..., None], (200, 60, 40), (40, 120, 60)).astype(np.uint8)
    share = np.asarray(Image.fromarray(disc.astype(np.float32)).resize(patches[::-1], Image.Resampling.BOX))
    labels, _ = snap(np.dstack([4 * (1 - share), 4 * share]), IDS, rgb)
    assert np.count_nonzero(labels != disc) < 0.5 * 2 * np.pi * 610
