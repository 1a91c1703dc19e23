import io
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageEnhance

from tagseg.arrays import unit
from tagseg.features.descriptors import Described, describe_pixels
from tagseg.progress import silent
from tagseg.recognition import indexes
from tagseg.recognition.comparison import mean_average_precision
from tagseg.recognition.duplicates import duplicate_groups
from tagseg.recognition.indexes import CosineIndex, TagIndex, best_first


def described(vectors):
    return Described([Path(str(k)) for k in range(len(vectors))], {"deep": vectors.astype(np.float16)})


@pytest.mark.parametrize("seed", range(5))
def test_the_best_are_those_of_a_stable_sort(seed):
    scores = np.random.default_rng(seed).integers(6, size=40).astype(float)
    for count in (1, 7, 40, 99):
        assert best_first(scores, count).tolist() == np.argsort(-scores, kind="stable")[:count].tolist()


@pytest.mark.parametrize("count", [1, 2, 50])
@pytest.mark.parametrize("kind", [CosineIndex, TagIndex])
def test_an_image_is_most_like_itself(kind, count):
    rng = np.random.default_rng(0)
    images, tags = described(rng.normal(size=(count, 30))), np.eye(4, 3, dtype=bool)[np.arange(count) % 4]
    assert kind(images, tags, silent).scores(images, silent).argmax(axis=1).tolist() == list(range(count))


def test_a_large_collection_is_searched_in_its_principal_directions(monkeypatch):
    rng = np.random.default_rng(0)
    images = described(rng.normal(size=(400, 40)) @ rng.normal(size=(40, 300)))
    none = np.zeros((400, 0), bool)
    exact = CosineIndex(images, none, silent).scores(images, silent)
    monkeypatch.setattr(indexes, "_EXACT_UP_TO", 0)
    np.testing.assert_allclose(CosineIndex(images, none, silent).scores(images, silent), exact, atol=0.01)


def test_tags_on_half_of_a_collection_improve_the_search_of_all():
    rng = np.random.default_rng(0)
    labels = rng.integers(3, size=360)
    images = described(2.5 * np.eye(3, 24)[labels] + rng.normal(size=(360, 24)))
    collection, queries = images.take(np.arange(300)), images.take(np.arange(300, 360))
    tags = np.eye(3, dtype=bool)[labels[:300]] & (np.arange(300) % 2 == 0)[:, None]
    plain, helped = (
        mean_average_precision(
            kind(collection, tags, silent).scores(queries, silent), labels[300:, None] == labels[:300]
        )
        for kind in (CosineIndex, TagIndex)
    )
    assert helped > plain + 0.1


def test_copies_are_grouped_and_pictures_of_one_kind_are_not():
    rng = np.random.default_rng(0)
    pictures = [
        Image.fromarray(rng.integers(256, size=(9, 12, 3), dtype=np.uint8)).resize((240, 180))
        for _ in range(6)
    ]
    pictures += [Image.new("RGB", (40, 30), colour) for colour in ("red", "navy", "navy")]
    pictures[1].save(worn := io.BytesIO(), "JPEG", quality=15)
    pictures += [
        Image.open(worn),
        pictures[1].resize((80, 60)),
        ImageEnhance.Brightness(pictures[4]).enhance(0.7),
    ]
    layouts = np.array([describe_pixels(np.asarray(each), ["layout"])["layout"] for each in pictures])
    assert [group.tolist() for group in duplicate_groups(layouts)] == [[1, 9, 10], [4, 11], [7, 8]]


def test_pictures_of_one_make_that_come_close_by_chance_are_no_copies():
    rng = np.random.default_rng(0)
    scans = rng.normal(size=200) + 0.37 * rng.normal(size=(40, 200))
    layouts = unit(np.vstack([scans, scans[7] + 0.05 * rng.normal(size=200)]))
    assert np.triu(layouts[:40] @ layouts[:40].T, 1).max() > 0.9
    assert [group.tolist() for group in duplicate_groups(layouts)] == [[7, 40]]
