"""Random edits, undos and redos, against a model that copies everything."""

import copy

import numpy as np
import pytest

from tagseg.errors import TagSegError
from tagseg.project import Project, Snapshot, edits, read_project
from tests.project.model import Editor, Model

SHAPE = (300, 520)


@pytest.mark.parametrize("seed", range(2))
def test_memory_and_file_follow_the_model(tmp_path, seed):
    rng = np.random.default_rng(seed)
    past, model, future, highest_id = [], Model(Snapshot()), [], 0
    with Project(tmp_path) as project:
        for step in range(200):
            roll = rng.random()
            if roll < 0.2:
                project.undo()
                if past:
                    future.append(model)
                    model = past.pop()
            elif roll < 0.35:
                project.redo()
                if future:
                    past.append(model)
                    model = future.pop()
            else:
                changed = copy.deepcopy(model)
                project.apply(Editor(rng, project.snapshot, changed).random_edit())
                if changed.state() != model.state():
                    past, model, future = [*past, model], changed, []
                highest_id = max([highest_id, *model.classes])
            assert Model(project.snapshot).state() == model.state()
            assert project.snapshot.last_class_id == highest_id
            if step % 10 == 9:
                project.flush()
                assert read_project(tmp_path).snapshot == project.snapshot


def test_importing_tags_is_one_step_and_merges_spellings(tmp_path):
    with Project(tmp_path) as project:
        tags = {"a.png": ["Cow"], "b.png": ["cow ", "sky"], "c.png": ["Background"], "d.png": []}
        project.apply(edits.import_tags(project.snapshot, tags))
        assert [each.name for each in project.snapshot.classes.values()] == ["Cow", "sky"]
        found = {name: each.tags for name, each in project.snapshot.images.items()}
        assert found == {"a.png": {1}, "b.png": {1, 2}, "c.png": {0}}
        project.undo()
        assert not project.snapshot.classes
        assert not project.snapshot.images


@pytest.mark.parametrize(
    ("name", "message"), [(" ", "needs a name"), ("COW", "already"), ("background", "already")]
)
def test_a_class_needs_a_name_of_its_own(name, message):
    snapshot = edits.add_class(Snapshot(), "cow").applied_to(Snapshot())
    with pytest.raises(TagSegError, match=message):
        edits.add_class(snapshot, name)


def test_a_stroke_shares_the_tiles_that_it_does_not_touch():
    dot = np.ones((1, 1), bool)
    first = edits.paint(Snapshot(), "a.png", SHAPE, (0, 0), dot, 0).applied_to(Snapshot())
    before, after = edits.paint(first, "a.png", SHAPE, (299, 519), dot, 0).images["a.png"]
    assert set(after.strokes.tiles) == {(0, 0, 0), (0, 1, 2)}
    assert after.strokes.tiles[0, 0, 0] is before.strokes.tiles[0, 0, 0]
