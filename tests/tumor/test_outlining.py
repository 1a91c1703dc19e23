import numpy as np
import pytest
from scipy import ndimage

from tagseg.arrays import UNLABELLED
from tagseg.classes import LabelClass
from tagseg.errors import TagSegError
from tagseg.tumor import TumorModel, outline, train_model
from tagseg.tumor.frame import Frame, grown, overlap, whole
from tagseg.tumor.scan import Case, Scan

CLASSES = [LabelClass(4, "rim", "#ff0000"), LabelClass(9, "core", "#0000ff")]
FLAT, THICK = (1.0, 1.0), (1.5, 1.5, 3.0)


def head(seed, spacing=FLAT, *, tumor=True):
    """A head 120 mm wide with a ring-enhancing tumor: 1 on its rim and 2 in its core."""
    rng = np.random.default_rng(seed)
    places = np.stack(np.meshgrid(*[np.arange(-66, 66, step) for step in spacing], indexing="ij"), axis=-1)
    centre, radii = rng.uniform(-16, 16, len(spacing)), rng.uniform(14, 22, len(spacing))
    depth = np.linalg.norm((places - centre) / radii, axis=-1)
    truth = ((depth < 1).astype(np.uint16) + (depth < 0.6)) * tumor
    voxels = np.array([100, 190, 60])[truth] + 25 * ndimage.gaussian_filter(rng.normal(size=truth.shape), 1)
    return Scan((voxels * (np.linalg.norm(places, axis=-1) < 60)).astype(np.float32), spacing), truth.astype(
        np.uint16
    )


def box_round(truth, looseness=1.4):
    return overlap(grown(ndimage.find_objects((truth > 0).astype(int))[0], looseness), whole(truth.shape))


def dice(found, true):
    return 2 * (found & true).sum() / (found.sum() + true.sum())


def case(seed):
    scan, truth = head(seed)
    return Case(scan, np.array([0, 4, 9], np.uint16)[truth])


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TAGSEG_CACHE", str(tmp_path_factory.mktemp("cache")))
        return train_model([lambda seed=seed: case(seed) for seed in range(6)], CLASSES, features="dct")


@pytest.mark.parametrize("spacing", [FLAT, THICK])
@pytest.mark.parametrize("looseness", [1.05, 1.4, 2])
def test_a_box_gives_both_parts_however_loose_it_is(spacing, looseness):
    scan, truth = head(10, spacing)
    found = outline(scan, boxes=[box_round(truth, looseness)])
    assert dice(found > 0, truth > 0) > 0.9
    assert min(dice(found == part, truth == part) for part in (1, 2)) > 0.85


@pytest.mark.parametrize("scale", [1e-4, 300])
def test_the_intensity_scale_does_not_matter(scale):
    scan, truth = head(11)
    plain, scaled = (
        outline(Scan(scan.voxels * np.float32(by), FLAT), boxes=[box_round(truth)]) for by in (1, scale)
    )
    assert np.mean(plain != scaled) < 0.002


def test_nothing_leaves_the_box():
    scan, truth = head(12)
    box = box_round(truth, 0.6)
    found = outline(scan, boxes=[box])
    assert np.count_nonzero(found[box]) == np.count_nonzero(found) > 0


@pytest.mark.parametrize("spacing", [FLAT, THICK])
def test_a_stroke_stands_for_a_box(spacing):
    scan, truth = head(13, spacing)
    strokes = np.full(truth.shape, UNLABELLED, np.uint16)
    line = (slice(None), *(round(place) for place in ndimage.center_of_mass(truth > 0)[1:]))
    strokes[line] = np.where(truth[line] == 2, 2, UNLABELLED)
    assert dice(outline(scan, strokes=strokes) > 0, truth > 0) > 0.85


def test_a_background_stroke_pushes_the_outline_back():
    scan, truth = head(14)
    box, strokes = box_round(truth), np.full(truth.shape, UNLABELLED, np.uint16)
    row = np.flatnonzero(truth.any(axis=1))[0] + 3
    strokes[row] = 0
    found = outline(scan, boxes=[box], strokes=strokes)
    assert not found[: row + 1].any()
    assert dice(found > 0, truth > 0) > 0.8


@pytest.mark.parametrize("level", [0, 7])
@pytest.mark.parametrize("shape", [(1, 1), (30, 30), (20, 20, 1)])
def test_blank_scans_and_tiny_boxes_do_no_harm(shape, level):
    scan = Scan(np.full(shape, level, np.float32), (1.0,) * len(shape))
    for box in (whole(shape), (slice(0, 1),) * len(shape)):
        with np.errstate(invalid="raise", divide="raise"):
            assert outline(scan, boxes=[box]).shape == shape


def test_with_nothing_drawn_and_no_model_the_user_is_told():
    with pytest.raises(TagSegError, match="Draw a box"):
        outline(head(0)[0])


def test_a_saved_model_outlines_in_its_own_classes(model, tmp_path):
    model.save(tmp_path / "model.npz")
    scan, truth = head(20)
    found = outline(scan, model=TumorModel.load(tmp_path / "model.npz"), boxes=[box_round(truth)])
    assert min(dice(found == 4, truth == 1), dice(found == 9, truth == 2)) > 0.9


def test_a_model_finds_a_tumor_with_no_box_and_leaves_a_healthy_slice_empty(model):
    scan, truth = head(21)
    assert dice(outline(scan, model=model) > 0, truth > 0) > 0.9
    assert not outline(head(21, tumor=False)[0], model=model).any()


def test_a_volume_with_a_few_labelled_slices_teaches_deep_features(weights, monkeypatch):
    monkeypatch.setattr("tagseg.tumor.finder._SLICES", 10)  # the encoder's work is most of this test's
    monkeypatch.setattr("tagseg.tumor.learning._ENOUGH_CUBES", 2)
    scan, truth = head(0, THICK)
    labels = np.array([0, 4, 9], np.uint16)[truth]
    labels[..., 1::3] = UNLABELLED
    trained = train_model([lambda: Case(scan, labels)], CLASSES)
    other, truth = head(22, THICK)
    assert dice(outline(other, model=trained) > 0, truth > 0) > 0.85


def test_masks_without_tumor_are_refused():
    scan, truth = head(0, tumor=False)
    with pytest.raises(TagSegError, match="No mask holds any tumor"):
        train_model([lambda: Case(scan, truth)], CLASSES, features="dct")


def test_a_model_whose_parts_do_not_fit_is_refused(model):
    broken = TumorModel(model.classes, "default", "dct", model.arrays | {"probe": model.arrays["probe"][1:]})
    with pytest.raises(TagSegError, match="damaged"):
        TumorModel.load(broken.to_bytes())


def test_frames_interpolate_as_scipy_does():
    values = np.random.default_rng(0).random((9, 12)).astype(np.float32)
    frame = Frame((np.linspace(-1, 9, 31), np.linspace(2.2, 7.7, 40)))
    expected = ndimage.map_coordinates(
        values, np.meshgrid(*frame.positions, indexing="ij"), order=1, mode="nearest"
    )
    np.testing.assert_allclose(frame.take(values), expected, atol=1e-5)
