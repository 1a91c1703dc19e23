import numpy as np
import pytest

from tagseg.project import Project, Snapshot, edits
from tagseg.segmentation import Settings
from tagseg.segmentation.examples import Ruling
from tagseg.workflows.projects import create_project
from tagseg.workflows.quality import advise, assess


@pytest.fixture
def project(tagged_folder):
    with Project(create_project(tagged_folder.images, tagged_folder.tags, Settings("dct"))) as project:
        yield project


def test_a_mask_is_judged_by_a_bank_that_never_saw_it(project, tagged_folder):
    assert assess(project.root, project.snapshot) is None
    project.apply(edits.add_class(project.snapshot, "rare"))
    mask = tagged_folder.truth["10.png"].astype(np.uint16)
    mask[mask == 2] = 3  # only this image could teach it
    project.apply(edits.accept(project.snapshot, "10.png", mask))
    quality = assess(project.root, project.snapshot)
    iou = {label.name: value for label, value in quality.iou.items()}
    assert iou["rare"] == 0
    assert min(iou["stripes"], iou["background"]) > 0.9
    assert quality.confusion.sum(axis=1).tolist() == np.bincount(mask.ravel()).tolist()
    assert "of rare is taken for dots" in advise(project.snapshot, quality)[0]


def test_advice_names_classes_that_always_occur_together_until_one_is_painted():
    tags = {f"{number}.png": ["face", "body"] for number in range(4)}
    snapshot = edits.import_tags(Snapshot(), tags).applied_to(Snapshot())
    assert advise(snapshot, None) == ["face and body always occur together: paint one stroke on each."]
    stroke = edits.paint(snapshot, "0.png", (9, 9), (0, 0), np.ones((2, 2), bool), 1)
    assert advise(stroke.applied_to(snapshot), None) == []


def test_merged_classes_flags_rulings_and_the_trend_are_saved_and_undone(project, tagged_folder):
    project.apply(
        edits.accept_many(project.snapshot, {"02.png": tagged_folder.truth["02.png"].astype(np.uint16)})
    )
    project.apply(edits.rule(project.snapshot, "01.png", Ruling(None, np.float32(0.25), 0.5, 2)))
    project.apply(edits.flag(project.snapshot, ["11.png"], True))
    project.note_quality(1, 0.5)
    before = project.snapshot
    project.apply(edits.merge_classes(before, 2, 1))
    project.flush()
    with Project(project.path) as reopened:
        stored = reopened.snapshot
    assert stored == project.snapshot
    assert (list(stored.classes), stored.trend) == ([1], ((1, 0.5),))
    assert stored.images["02.png"].accepted.classes == {0, 1}
    assert (stored.images["01.png"].tags, stored.images["01.png"].rulings) == (
        {1},
        {Ruling(None, 0.25, 0.5, 1)},
    )
    assert [stored.annotation(f"{n:02}.png").state for n in (1, 2, 10, 11)] == [
        "tagged",
        "accepted",
        "untagged",
        "flagged",
    ]
    project.undo()
    assert (project.snapshot.images, project.snapshot.classes) == (before.images, before.classes)
