from pathlib import Path

import numpy as np
import pytest
from PIL import ExifTags, Image
from typer.testing import CliRunner

from tagseg.arrays import UNLABELLED
from tagseg.cli.commands import app
from tagseg.errors import TagSegError, ignore
from tagseg.progress import silent
from tagseg.project import Project, Snapshot, read_project
from tagseg.workflows.importing import Importer, import_labels
from tagseg.workflows.inputs import read_examples
from tests.formats.annotation_samples import SAMPLES, SIZE, coco, labelme, square

REAL = Path(__file__).parents[3] / "shared/data/formats"
OUTLINE = [[2, 2, 12, 2, 12, 7, 2, 7]]
COW = np.zeros(SIZE, np.uint8)
COW[2:7, 2:12] = 1


@pytest.fixture
def images(tmp_path):
    (tmp_path / "images/a").mkdir(parents=True)
    (tmp_path / "labels/a").mkdir(parents=True)
    Image.new("RGB", SIZE[::-1]).save(tmp_path / "images/a/x.png")
    return tmp_path / "images"


def written(images, text, name="x.json"):
    (path := images.parent / "labels" / name).write_text(text)
    return path


def stored(images, name="a/x.png"):
    return read_project(images).snapshot.annotation(name)


def run(*arguments):
    return CliRunner().invoke(app, ["import", *map(str, arguments)])


def test_the_plan_comes_first_and_labels_are_replaced_only_when_told(images):
    file = written(images, coco(OUTLINE, name="C:\\data\\a\\x.png"))
    assert "Classes to add: 1 (cow)" in run(file, images, "--dry-run").stdout
    assert [path.name for path in images.iterdir()] == ["a"]
    assert run(file, images).exit_code == run(file, images).exit_code == 0
    written(images, SAMPLES["QuPath"])
    refused = run(file, images)
    assert "would replace: 1 (a/x.png)" in refused.stdout
    assert (refused.exit_code, run(file, images, "--resume").exit_code) == (1, 0)
    np.testing.assert_array_equal(stored(images).accepted.to_array(), COW)
    assert run(file, images, "--overwrite").exit_code == 0
    assert (stored(images).accepted, stored(images).strokes.classes) == (None, {1})


def test_classes_tags_and_masks_are_one_undo_step(images):
    with Project(images) as project:
        plan = Importer(images, project.snapshot).plan(written(images, SAMPLES["CVAT"]))
        project.apply(plan.edit(project.snapshot, overwrite=False))
        assert project.snapshot.annotation("a/x.png").tags == {3}
        project.undo()
        assert not project.snapshot.images
        assert not project.snapshot.classes


def test_tags_come_from_subfolders_and_tables(images):
    import_labels(images, images)
    result = run(written(images, "image,tags\na/x.png,cow\ngone.png,cow\n", "tags.csv"), images)
    assert "Match no image: 1 (gone.png (line 3))" in result.stdout
    assert (result.exit_code, stored(images).tags) == (1, {1, 2})


@pytest.mark.parametrize("size", [SIZE, SIZE[::-1]], ids=["as stored", "upright"])
def test_a_turned_photo_gets_upright_labels(images, size):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    Image.new("RGB", SIZE[::-1]).save(images / "t.jpg", exif=exif)
    import_labels(written(images, coco(OUTLINE, name="t.jpg", size=size)), images)
    expected = np.rot90(COW, -1) if size == SIZE else np.pad(COW[:, :30], ((0, 10), (0, 0)))
    np.testing.assert_array_equal(stored(images, "t.jpg").accepted.to_array(), expected)


@pytest.mark.parametrize("size", [SIZE[::-1], (60, 80), (10**9, 10**9)])
def test_another_size_is_refused(images, size):
    with pytest.raises(TagSegError, match=r"but x\.png is 40 x 30"):
        import_labels(written(images, coco(OUTLINE, size=size)), images)


def test_images_of_one_name_are_told_apart_by_folder_or_not_at_all(images):
    (images / "b").mkdir()
    Image.new("RGB", SIZE[::-1]).save(images / "b/x.png")
    file = written(images, labelme(("cow", "polygon", square(1, 1, 5))), "a/x.json")
    assert import_labels(images.parent / "labels", images).images == {"a/x.png"}
    with pytest.raises(TagSegError, match=r"could describe a/x\.png or b/x\.png"):
        import_labels(file, images)


@pytest.mark.parametrize("mode", ["RGB", "P"])
@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("labelmap.txt", "# label:color_rgb:parts:actions\nbackground:0,0,0::\ncow:128,0,7::\n"),
        ("classes.csv", "id,name,color\n0,background,#000000\n9,cow,#800007\n"),
    ],
)
def test_coloured_masks_serve_import_and_training(images, mode, name, text):
    mask = Image.fromarray(1 - COW)
    mask.putpalette([128, 0, 7, 0, 0, 0])
    labels = written(images, text, name).parent
    mask.convert(mode).save(labels / "a/x.png")
    import_labels(labels, images)
    np.testing.assert_array_equal(stored(images).accepted.to_array(), COW)
    [example], _ = read_examples(images, tags=None, labels=labels, classes=None, progress=silent, skip=ignore)
    np.testing.assert_array_equal(example.labels.load(), COW)
    Image.new("RGB", SIZE[::-1], "#123456").save(labels / "a/x.png")
    with pytest.raises(TagSegError, match="the colour #123456"):
        import_labels(labels, images)


def test_the_plan_says_how_255_was_read(images):
    classes = written(images, "crack\n", "names.txt")
    Image.fromarray(COW * 255).save(classes.parent / "a/x.png")
    assert "Give --classes" in run(classes.parent, images).stderr
    assert "255 is crack" in run(classes.parent, images, "--classes", classes).stdout
    np.testing.assert_array_equal(stored(images).accepted.to_array(), COW)


@pytest.mark.skipif(not REAL.is_dir(), reason="needs the files that labelme wrote")
def test_labelme_files_give_the_masks_that_labelme_made_of_them():
    folder = (REAL / "labelme/instance_segmentation").resolve()

    def named_pixels(source):
        plan = Importer(folder / "data_annotated", Snapshot()).plan(folder / source)
        names = np.full(UNLABELLED + 1, "", object)
        names[[0, *plan.ids.values()]] = ["background", *plan.ids]
        labels = {**plan.masks, **plan.strokes}
        return np.concatenate([names[labels[name].to_array()].ravel() for name in sorted(labels)])

    assert (named_pixels("data_annotated") != named_pixels("data_dataset_voc")).mean() < 1e-4
