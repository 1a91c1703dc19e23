from dataclasses import replace

import numpy as np
import pytest

from tagseg.images import fingerprint
from tagseg.segmentation import Example, predict
from tagseg.segmentation.examples import Ruling
from tagseg.segmentation.origins import patch_at

METHODS = pytest.mark.parametrize("method", ["default", "paper"])


def heaviest(bank, position):
    return int(np.argmax(bank.shares * (bank.filter_classes == position)))


def ruled(examples, origin, class_id):
    ruling = Ruling(origin.slice, origin.row, origin.column, class_id)
    return [
        replace(each, rulings=each.rulings | {ruling}) if fingerprint(each.path) == origin.image else each
        for each in examples
    ]


def path_of(lab, origin):
    return next(path for path in lab.paths if fingerprint(path) == origin.image)


def at(mask, origin):
    return mask[patch_at(origin.row, origin.column, mask.shape)]


def test_a_filter_comes_from_a_place_that_shows_its_class(lab):
    bank = lab.train()
    right = [at(lab.truth[path_of(lab, each)], each) for each in bank.origins] == bank.filter_classes
    assert np.all(np.bincount(bank.filter_classes, bank.shares * right) > 0.8)
    assert b".png" not in bank.to_bytes()
    assert ".png".encode("utf-32-le") not in bank.to_bytes()


@METHODS
def test_each_class_is_shared_out_and_the_penalty_sets_the_count(lab, method):
    banks = [lab.train(method=method, more_filters=step) for step in (-3, 0, 3)]
    assert banks[0].filter_count < banks[1].filter_count < banks[2].filter_count
    totals = np.bincount(banks[1].filter_classes, banks[1].shares)
    assert np.allclose(totals[np.unique(banks[1].filter_classes)], 1, atol=1e-4)


@METHODS
def test_a_deleted_filter_and_its_twins_stay_out(lab, method):
    twin = lab.paths[0].with_name("twin.png")
    bank = lab.train(method=method)
    gone = heaviest(bank, 1)
    source = next(each for each in lab.tagged if each.path == path_of(lab, bank.origins[gone]))
    twin.write_bytes(source.path.read_bytes() + b"\0")  # the same pixels under another fingerprint
    examples = ruled([*lab.tagged, replace(source, path=twin)], bank.origins[gone], None)
    for step in (0, 3):
        after = lab.train(examples, method=method, more_filters=step)
        assert (after.filters @ bank.filters[gone]).max() < 0.98


@pytest.mark.parametrize("painted", [False, True])
@pytest.mark.parametrize("class_id", [0, 2])
def test_a_moved_filter_changes_the_masks(lab, painted, class_id):
    examples = lab.tagged
    if painted:
        examples = [
            Example(path, labels=lab.labels(lab.truth[path].astype(np.uint16))) for path in lab.paths[:4]
        ]
    bank = lab.train(examples)
    origin = bank.origins[heaviest(bank, 1)]
    after = lab.train(ruled(examples, origin, class_id))
    assert after.filter_classes[after.origins.index(origin)] == class_id
    source = Example(path_of(lab, origin))
    assert at(predict(bank, source).mask, origin) == 1
    assert at(predict(after, source).mask, origin) == class_id
    assert lab.iou(after, 1) < lab.iou(bank, 1) - 0.05  # in pictures that training never saw


def test_the_published_method_moves_a_filter_too(lab):
    bank = lab.train(method="paper")
    origin = bank.origins[heaviest(bank, 1)]
    after = lab.train(ruled(lab.tagged, origin, 2), method="paper")
    assert at(predict(after, Example(path_of(lab, origin))).mask, origin) == 2
