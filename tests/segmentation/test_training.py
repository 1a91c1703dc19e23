from dataclasses import replace

import numpy as np
import pytest
import tifffile
from PIL import Image

from tagseg.arrays import UNLABELLED
from tagseg.errors import TagSegError
from tagseg.progress import Cancelled
from tagseg.segmentation import Example, Settings, predict, train_bank, training


def test_tags_alone_give_masks(lab):
    bank = lab.train()
    assert min(lab.iou(bank, class_id) for class_id in (0, 1, 2)) > 0.9


def test_deep_features_give_masks(lab, weights):
    bank = lab.train(features="deep")
    assert min(lab.iou(bank, class_id) for class_id in (0, 1, 2)) > 0.85


@pytest.mark.parametrize("count", [1, 3])
def test_one_class_with_no_negatives_leaves_a_background(lab, count):
    bank = lab.train([example for example in lab.tagged if example.tags == {1}][:count])
    found = predict(bank, Example(lab.paths[11])).mask
    assert np.mean(found == lab.truth[lab.paths[11]]) > 0.95


def test_strokes_alone_give_masks(lab):
    examples = [Example(path) for path in lab.paths[:10]]
    examples[2] = Example(lab.paths[2], labels=lab.stroke(lab.paths[2], 0, 1, 2))
    bank = lab.train(examples)
    assert min(lab.iou(bank, class_id) for class_id in (0, 1, 2)) > 0.85


def test_strokes_of_one_class_do_not_fill_the_picture(lab):
    bank = lab.train([Example(lab.paths[0], labels=lab.stroke(lab.paths[0], 1))])
    assert np.mean(predict(bank, Example(lab.paths[11])).mask == lab.truth[lab.paths[11]]) > 0.9


@pytest.mark.parametrize("swapped", [False, True])
def test_a_stroke_separates_tags_that_always_occur_together(lab, swapped):
    first, second = (lab.tagged[index] for index in (2, 6))
    stroke = lab.stroke(first.path, 1, 2).load()
    if swapped:
        stroke = np.where(stroke == UNLABELLED, stroke, 3 - stroke)
    bank = lab.train([replace(first, labels=lab.labels(stroke)), second])
    found, truth = predict(bank, Example(lab.paths[10])).mask, lab.truth[lab.paths[10]]
    assert np.mean(found[truth > 0] == (3 - truth if swapped else truth)[truth > 0]) > 0.9


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_the_papers_method_labels_a_patch_by_its_best_prototype(lab, kernel):
    bank = lab.train([each for each in lab.tagged if len(each.tags) == 1], method="paper", kernel=kernel)
    grid = bank.settings.encoder(bank.zoom, None, print).grid(lab.paths[10])
    best = bank.filter_classes[(grid.features @ bank.filters.T).argmax(axis=2)].astype(np.uint8)
    expected = np.asarray(Image.fromarray(best).resize((128, 96), Image.Resampling.NEAREST))
    assert np.array_equal(predict(bank, Example(lab.paths[10])).mask, expected)
    assert min(lab.iou(bank, 1), lab.iou(bank, 2)) > 0.6


def test_cvxpy_trains_the_same_kind_of_bank(lab):
    assert lab.iou(lab.train(lab.tagged[:4], solver="cvxpy"), 1) > 0.85


def test_training_repeats_exactly(lab):
    assert lab.train().to_bytes() == lab.train().to_bytes()


def test_a_class_with_no_examples_is_never_predicted(lab):
    bank = lab.train([example for example in lab.tagged if 2 not in example.tags])
    assert 2 not in predict(bank, Example(lab.paths[10])).mask


def test_a_corrupt_image_is_reported_once_and_left_out(lab):
    lab.paths[0].write_bytes(b"not a picture")
    skipped = []
    bank = train_bank(lab.tagged, lab.classes, Settings("dct"), skip=lambda path, _: skipped.append(path))
    assert skipped == [lab.paths[0]]
    assert lab.iou(bank, 1) > 0.9


@pytest.mark.parametrize("value", [UNLABELLED, 0])
@pytest.mark.parametrize("method", ["default", "paper"])
def test_labels_that_say_nothing_are_refused(lab, method, value):
    blank = lab.labels(np.full((96, 128), value, np.uint16))
    with pytest.raises(TagSegError, match="No readable image has"):
        lab.train([Example(lab.paths[0], labels=blank)], method=method)


@pytest.mark.parametrize("size", [(1, 1), (300, 2), (40, 40)])
def test_blank_and_tiny_pictures_train_and_segment(lab, size):
    Image.new("L", size, 90).save(lab.paths[0])
    prediction = predict(lab.train(lab.tagged[:1]), Example(lab.paths[0]))
    assert prediction.mask.shape == size[::-1]
    assert np.isfinite(prediction.confidence).all()


def test_training_can_be_cancelled_at_every_stage(lab):
    stages = []
    train_bank(lab.tagged, lab.classes, Settings("dct"), progress=lambda stage, *_: stages.append(stage))
    assert len(set(stages)) == 3
    for doomed in set(stages):

        def progress(stage, done, total, doomed=doomed):
            if stage == doomed:
                raise Cancelled

        with pytest.raises(Cancelled):
            train_bank(lab.tagged, lab.classes, Settings("dct"), progress=progress)


def test_a_sample_of_a_huge_folder_keeps_its_rare_tag(tmp_path):
    examples = [Example(tmp_path / str(n), frozenset({2 if n % 5000 == 7 else 1})) for n in range(20_000)]
    kept = training._worth_reading(examples)
    assert len(kept) == training.MOST_EXAMPLES
    assert sum(example.tags == {2} for example in kept) == 4


def test_classes_that_fill_their_pictures_leave_no_background(lab):
    rng, rows = np.random.default_rng(0), np.indices((96, 128, 1))[0]
    textures = {
        1: np.where(rows // 3 % 2, (220, 60, 50), (120, 20, 20)),
        2: np.full((96, 128, 3), (30, 60, 190)),
    }
    for number, path in enumerate(lab.paths):
        noisy = textures[1 + number % 2] + rng.normal(0, 6, (96, 128, 3))
        Image.fromarray(noisy.clip(0, 255).astype(np.uint8)).save(path)
    bank = lab.train(
        [Example(path, frozenset({1 + number % 2})) for number, path in enumerate(lab.paths[:10])]
    )
    assert [np.unique(predict(bank, Example(path)).mask).tolist() for path in lab.paths[10:]] == [[1], [2]]


def test_specks_in_large_pictures_are_found_at_a_finer_detail(lab):
    rng, colours, specks = np.random.default_rng(0), {1: (230, 30, 30), 2: (30, 30, 230)}, {}
    for number, path in enumerate(lab.paths[:5]):
        pixels = rng.normal(120 + 10 * (number % 2), 12, (1200, 1600, 1)).repeat(3, axis=2)
        specks[path] = np.zeros((1200, 1600), bool)
        for top, left in rng.integers(60, 1100, (4, 2)):
            specks[path][top : top + 50, left : left + 50] = True
        pixels[specks[path]] = colours[1 + number % 2]
        Image.fromarray(pixels.astype(np.uint8)).save(path, compress_level=1)
    bank = lab.train(
        [Example(path, frozenset({1 + number % 2})) for number, path in enumerate(lab.paths[:4])]
    )
    found, true = predict(bank, Example(lab.paths[4])).mask == 1, specks[lab.paths[4]]
    assert bank.zoom == "fine"
    assert (found & true).sum() / (found | true).sum() > 0.7


@pytest.mark.parametrize("channels", [1, 5])
def test_grey_and_multichannel_16_bit_pictures_train(lab, channels):
    """With five channels, the classes differ only in the last two."""
    rng = np.random.default_rng(0)
    levels = np.array(
        [[25000], [55000], [900]]
        if channels == 1
        else [[900] * 5, [900] * 3 + [9000, 900], [900] * 4 + [9000]]
    )
    for path, truth in lab.truth.items():
        pixels = (levels[truth] + rng.integers(600, size=(*truth.shape, channels))).astype(np.uint16)
        tifffile.imwrite(path, pixels.transpose(2, 0, 1), imagej=True, metadata={"axes": "CYX"})
    bank = lab.train()
    assert min(lab.iou(bank, class_id) for class_id in (0, 1, 2)) > 0.85
