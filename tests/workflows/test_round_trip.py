import numpy as np
import pytest
from PIL import Image

from tagseg.project import Project, edits, read_project
from tagseg.workflows.exporting import export
from tagseg.workflows.importing import import_labels


@pytest.mark.parametrize("format", ["png", "tiff", "voc", "coco", "labelme", "cvat", "qupath"])
def test_what_is_exported_comes_back_the_same(format, tmp_path):
    mask = np.zeros((30, 40), np.uint16)
    mask[:12, :17], mask[3:8, 4:9], mask[5, 6], mask[29, 39] = 1, 0, 7, 300
    mask[15:25, 10:30] = np.random.default_rng(0).choice([0, 1, 7], (10, 20))
    for folder in ("first", "second"):
        for name in ("a/x.jpg", "b/x.jpg"):
            (tmp_path / folder / name).parent.mkdir(parents=True)
            Image.new("RGB", (40, 30)).save(tmp_path / folder / name)
    masks = {"a/x.jpg": mask, "b/x.jpg": mask[::-1]}
    with Project(tmp_path / "first") as project:
        project.apply(edits.ensure_classes(project.snapshot, [f"={number}" for number in range(1, 301)]))
        for unused in set(range(1, 301)) - {1, 7, 300}:
            project.apply(edits.delete_class(project.snapshot, unused))
        project.apply(edits.accept_many(project.snapshot, masks))
        project.flush()

    export(tmp_path / "first", tmp_path / "out", format=format)
    import_labels(tmp_path / "out", tmp_path / "second")

    back = read_project(tmp_path / "second").snapshot
    first_ids = np.array([0, *(int(label.name.removeprefix("=")) for label in back.classes.values())])
    for name, expected in masks.items():
        np.testing.assert_array_equal(first_ids[back.annotation(name).accepted.to_array()], expected)
