from dataclasses import replace

import numpy as np
import pytest
import tifffile
from PIL import Image

import tagseg
from tagseg.classes import LabelClass
from tagseg.errors import BatchError, TagSegError
from tagseg.formats import MaskFolder
from tagseg.images import is_mask
from tagseg.progress import Cancelled
from tagseg.segmentation import Bank, Example, PixelLabels, Settings, predict, train_bank
from tagseg.segmentation.blocks import Blocks
from tagseg.segmentation.examples import Ruling
from tagseg.segmentation.volumes import sampled
from tagseg.tiles import TiledLabels
from tests.large_pictures import NAMES, scene, shrink_limits, write_crops, write_scene

SHAPE, CELL = (450, 1150), 120
TRUTH = scene(0, 0, *SHAPE, CELL)[1]


@pytest.fixture(scope="module")
def bank(tmp_path_factory):
    folder = tmp_path_factory.mktemp("crops")
    tags = write_crops(folder, 264, CELL)
    examples = [Example(folder / name, frozenset(map(NAMES.index, names))) for name, names in tags.items()]
    classes = [LabelClass(1, "stripes", "#ff0000"), LabelClass(2, "dots", "#0000ff")]
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TAGSEG_CACHE", str(folder / "cache"))
        return train_bank(examples, classes, Settings(features="dct"))


@pytest.fixture
def path(tmp_path, monkeypatch):
    shrink_limits(monkeypatch)
    write_scene(tmp_path / "x.tif", SHAPE, CELL)
    return tmp_path / "x.tif"


def test_a_bank_keeps_the_scale_of_its_crops(bank):
    assert Bank.load(bank.to_bytes()).patch_side == 264 / 24


def test_a_wrong_setting_is_not_blamed_on_the_picture(bank, path, tmp_path, monkeypatch):
    monkeypatch.setenv("TAGSEG_CACHE_GB", "lots")
    skipped = []
    with pytest.raises(BatchError, match="TAGSEG_CACHE_GB"):
        tagseg.segment(bank, path, tmp_path / "masks", skip=lambda path, error: skipped.append(path))
    assert not skipped


def test_a_huge_picture_is_segmented_into_a_tiled_tiff(bank, path, tmp_path, cache):
    written = tagseg.segment(bank, path, tmp_path / "masks")[path]
    with tifffile.TiffFile(written) as file:
        mask, page = file.asarray(), file.pages.first
        assert page.is_tiled
        assert page.colormap[:, 1].tolist() == [65535, 0, 0]
    assert is_mask(written)
    for class_id in (1, 2):
        assert ((mask == class_id) & (class_id == TRUTH)).sum() > 0.85 * (
            (mask == class_id) | (class_id == TRUTH)
        ).sum()
    assert len(list(cache.rglob("*.npz"))) == 1  # the overview


@pytest.mark.parametrize("patch_side", [11, 12.3])
def test_blocks_meet_without_a_seam(bank, path, patch_side):
    blocks = Blocks(replace(bank, patch_side=patch_side), Example(path))
    whole, part = blocks.scores(np.s_[0:24, 0:50]), blocks.scores(np.s_[7:20, 19:43])
    assert np.array_equal(whole.logits[7:20, 19:43], part.logits)
    across = blocks.mask(np.s_[0:450, 200:700])
    halves = np.hstack([blocks.mask(np.s_[0:450, 200:420]), blocks.mask(np.s_[0:450, 420:700])])
    assert len(np.unique(across[:, 210:230])) > 1
    assert (across != halves)[:, 210:230].mean() < 0.01


def test_cancelling_leaves_no_mask(bank, path, tmp_path):
    def cancel(stage, done, total):
        if stage == "Segmenting x.tif" and done:
            raise Cancelled

    with pytest.raises(Cancelled):
        tagseg.segment(bank, path, tmp_path / "masks", progress=cancel)
    assert not list(tmp_path.glob("masks/*.tif"))


def test_what_needs_the_whole_mask_is_refused_before_the_work(bank, path, tmp_path):
    with pytest.raises(TagSegError, match="too large for coco"):
        tagseg.segment(bank, path, tmp_path / "masks", format="coco", progress=pytest.fail)
    with pytest.raises(TagSegError, match="above the limit"):
        predict(bank, Example(path))


def test_within_the_limit_every_format_still_works(bank, path, tmp_path, monkeypatch):
    shrink_limits(monkeypatch, most=10**6)
    bank = replace(bank, patch_side=40)
    mask = np.asarray(Image.open(tagseg.segment(bank, path, tmp_path / "a")[path], formats=["PNG"]))
    chances = tifffile.imread(tagseg.segment(bank, path, tmp_path / "b", format="probabilities")[path])
    assert np.array_equal(chances.argmax(axis=0), mask)
    assert Image.open(tagseg.segment(bank, path, tmp_path / "c", format="overlay")[path]).size == SHAPE[::-1]


@pytest.mark.parametrize("format", ["png", "tiff"])
@pytest.mark.parametrize("class_id", [7, 300])
def test_masks_written_by_bands_read_back(path, tmp_path, format, class_id):
    mask = (TRUTH == 1) * np.uint16(class_id)
    with MaskFolder(
        tmp_path / "out", {"x.tif": path}, [LabelClass(class_id, "a", "#102030")], format=format
    ) as out:
        written = out.write("x.tif", TiledLabels.from_array(mask))
    assert np.array_equal(np.asarray(Image.open(written)), mask)
    assert is_mask(written)


def test_training_takes_squares_that_match_the_ordinary_pictures(path, tmp_path):
    Image.new("RGB", (100, 100)).save(tmp_path / "small.png")
    strokes = TiledLabels(SHAPE).painted((310, 1020), np.ones((5, 6), bool), 1)
    labels, ruling = PixelLabels("", pytest.fail, strokes), Ruling(None, 0.01, 0.5, None)
    example = Example(path, frozenset({1, 2}), labels, rulings=frozenset({ruling}))
    *squares, _ = sampled([example, Example(tmp_path / "small.png", frozenset({1}))], pytest.fail)
    assert {each.crop.side for each in squares} == {100}
    (painted,) = (each for each in squares if each.labels)
    assert np.argwhere(painted.labels.load() == 1)[0].tolist() == [
        310 - painted.crop.top,
        1020 - painted.crop.left,
    ]
    assert [each.tags for each in squares] == [{1, 2} if each is painted else {2} for each in squares]
    ((ruled, (moved,)),) = ((each, each.rulings) for each in squares if each.rulings)
    assert ruled.in_picture(moved.row, moved.column) == pytest.approx((0.01, 0.5))
