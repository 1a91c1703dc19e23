import numpy as np
import pytest
from PIL import Image

from tagseg.arrays import UNLABELLED
from tagseg.errors import stop
from tagseg.progress import silent
from tagseg.workflows.inputs import read_examples


@pytest.fixture
def read(tmp_path):
    def read(images, *, labelled=None, classes=None, tags=None):
        for name in [*images, *([f"labels/{labelled}"] if labelled else [])]:
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            Image.fromarray(np.array([[0, 1, 255]], np.uint8)).save(tmp_path / name)
        for name, text in {"classes.txt": classes, "tags.csv": tags}.items():
            (tmp_path / name).write_text(text or "")
        examples, found = read_examples(
            tmp_path,
            tags=tags and tmp_path / "tags.csv",
            labels=labelled and tmp_path / "labels",
            classes=classes and tmp_path / "classes.txt",
            progress=silent,
            skip=stop,
        )
        return examples, {label.id: label.name for label in found}

    return read


def test_label_values_join_the_tags_by_name(read):
    (first, second), names = read(
        ["x.jpg", "y.jpg"],
        labelled="x.png",
        classes="building\nBackground",
        tags="image,tags\nx.jpg,apple;BUILDING\ny.jpg,background",
    )
    assert names == {1: "building", 2: "apple"}
    assert (first.tags, second.tags) == ({1, 2}, {0})
    assert first.labels.load().tolist() == [[1, 0, UNLABELLED]]
    assert second.labels is None


def test_subfolders_are_tags(read):
    examples, names = read(["background/1.png", "cow/1.png", "loose.png"])
    assert names == {1: "cow"}
    assert [example.tags for example in examples] == [{0}, {1}, set()]


def test_beside_label_images_other_subfolders_are_not_classes(read):
    [example], names = read(["monday/x.jpg"], labelled="monday/x.png", classes="background\ncow")
    assert (names, example.tags) == ({1: "cow"}, set())
