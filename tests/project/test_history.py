"""Random edits, undos and redos, against a model that copies everything."""

import copy

import numpy as np
import pytest

from tagseg.arrays import UNLABELLED
from tagseg.errors import TagSegError
from tagseg.project import Project, Snapshot, edits, read_project

SHAPE = (300, 520)
NAMES = ["a.png", "sub/b.png", "c.png"]


def blank():
    return np.full(SHAPE, UNLABELLED, np.uint16)


class Model:
    def __init__(self):
        self.classes = {}
        self.tags = {name: set() for name in NAMES}
        self.strokes = {name: blank() for name in NAMES}
        self.accepted = {name: blank() for name in NAMES}

    def state(self):
        pixels = [layer[name].tobytes() for layer in (self.strokes, self.accepted) for name in NAMES]
        return self.classes, self.tags, pixels


def model_of(snapshot):
    model = Model()
    model.classes = {key: each.name for key, each in snapshot.classes.items()}
    for name, annotation in snapshot.images.items():
        model.tags[name] = set(annotation.tags)
        if annotation.strokes:
            model.strokes[name] = annotation.strokes.to_array()
        if annotation.accepted:
            model.accepted[name] = annotation.accepted.to_array()
    return model


def random_edit(rng, snapshot, model, new_id):
    """Changes `model`, and returns the edit that should do the same."""
    name, class_id = str(rng.choice(NAMES)), int(rng.choice([0, *model.classes]))
    kind = rng.choice(["add", "rename", "delete", "tag", "paint", "paint", "erase", "accept", "withdraw"])
    if kind == "rename" and class_id:
        model.classes[class_id] += "'"
        return edits.rename_class(snapshot, class_id, model.classes[class_id])
    if kind == "delete" and class_id:
        del model.classes[class_id]
        for each in NAMES:
            model.tags[each].discard(class_id)
            model.strokes[each][model.strokes[each] == class_id] = UNLABELLED
            model.accepted[each][model.accepted[each] == class_id] = 0
        return edits.delete_class(snapshot, class_id)
    if kind == "tag":
        tags = model.tags[name]
        model.tags[name] = (
            tags - {class_id} if class_id in tags else (tags - {0} if class_id else set()) | {class_id}
        )
        return edits.toggle_tag(snapshot, [name], class_id)
    if kind in ("paint", "erase"):
        top, left = rng.integers(SHAPE).tolist()
        height, width = rng.integers(1, [SHAPE[0] - top + 1, SHAPE[1] - left + 1])
        where = rng.random((height, width)) < rng.choice([0.01, 1])
        box, value = (
            np.s_[top : top + height, left : left + width],
            class_id if kind == "paint" else UNLABELLED,
        )
        model.strokes[name][box][where] = value
        if kind == "paint" and model.accepted[name][0, 0] != UNLABELLED:
            model.accepted[name][box][where] = value
        return edits.paint(snapshot, name, SHAPE, (top, left), where, value)
    if kind == "accept":
        model.accepted[name] = np.tile(rng.choice([0, *model.classes], SHAPE[1]), (SHAPE[0], 1)).astype(
            np.uint16
        )
        return edits.accept(snapshot, name, model.accepted[name])
    if kind == "withdraw":
        model.accepted[name] = blank()
        return edits.withdraw(snapshot, [name])
    model.classes[new_id] = f"class {new_id}"
    return edits.add_class(snapshot, f"class {new_id}")


@pytest.mark.parametrize("seed", range(4))
def test_memory_and_file_follow_the_model(tmp_path, seed):
    rng = np.random.default_rng(seed)
    past, model, future, highest_id = [], Model(), [], 0
    with Project(tmp_path) as project:
        for step in range(90):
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
                project.apply(random_edit(rng, project.snapshot, changed, highest_id + 1))
                if changed.state() != model.state():
                    past, model, future = [*past, model], changed, []
                highest_id = max([highest_id, *model.classes])
            assert model_of(project.snapshot).state() == model.state()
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
