"""A project as plain arrays and sets, and every kind of edit done to it the obvious way."""

from dataclasses import astuple, dataclass, field

import numpy as np

from tagseg.arrays import UNLABELLED
from tagseg.classes import default_color
from tagseg.project import TiledLabels, edits, read_project
from tagseg.segmentation.examples import Ruling

SHAPES = {"a.png": (270, 300), "sub/b.png": (270, 300), "c.nii": (3, 20, 260)}


def tag(project, *names):
    project.apply(edits.import_tags(project.snapshot, {name: ["cow"] for name in names}))


def tagged(path):
    return set(read_project(path).snapshot.images)


@dataclass
class Image:
    strokes: np.ndarray
    accepted: np.ndarray
    tags: set = field(default_factory=set)
    slice_tags: dict = field(default_factory=dict)
    boxes: tuple = ()
    source: str | None = None
    flagged: bool = False
    rulings: dict = field(default_factory=dict)

    @classmethod
    def blank(cls, name):
        return cls(*np.full((2, *SHAPES[name]), UNLABELLED, np.uint16))

    def state(self):
        return vars(self) | {"strokes": self.strokes.tobytes(), "accepted": self.accepted.tobytes()}


class Model:
    def __init__(self, snapshot):
        self.classes = {key: (each.name, each.color) for key, each in snapshot.classes.items()}
        self.images = {name: Image.blank(name) for name in SHAPES}
        for name, said in snapshot.images.items():
            blank = self.images[name]
            self.images[name] = Image(
                said.strokes.to_array() if said.strokes else blank.strokes,
                said.accepted.to_array() if said.accepted else blank.accepted,
                set(said.tags),
                {at: set(tags) for at, tags in said.slice_tags.items()},
                said.boxes,
                said.source,
                said.flagged,
                {astuple(each)[:3]: each.class_id for each in said.rulings},
            )

    def state(self):
        return self.classes, {name: image.state() for name, image in self.images.items()}


def toggled(tags, class_id):
    return tags - {class_id} if class_id in tags else (tags - {0} if class_id else set()) | {class_id}


class Editor:
    """Each `do_` method changes the model, and returns the edit that should do the same."""

    def __init__(self, rng, snapshot, model):
        self.rng, self.snapshot, self.model = rng, snapshot, model
        self.name, self.class_id = self.pick(SHAPES), self.pick([0, *model.classes])
        self.image, self.shape = model.images[self.name], SHAPES[self.name]
        self.some = {name: image for name, image in model.images.items() if rng.random() < 0.6}

    def random_edit(self):
        kinds = [name for name in vars(Editor) if name.startswith("do_")]
        kind = self.pick([*kinds, "do_paint", "do_tag_slice", "do_add_class", "do_add_class"])
        return self.do_add_class() if kind.endswith("_class") and not self.class_id else getattr(self, kind)()

    def pick(self, choices):
        return list(choices)[self.rng.integers(len(choices))]

    def box(self):
        starts = self.rng.integers(self.shape)
        return tuple(
            map(slice, starts.tolist(), self.rng.integers(starts + 1, np.add(self.shape, 1)).tolist())
        )

    def mask(self, name, *more):
        row = self.rng.choice([0, *self.model.classes, *more], SHAPES[name][-1])
        return np.broadcast_to(row, SHAPES[name]).astype(np.uint16)

    def new_class(self):
        new = self.snapshot.last_class_id + 1
        self.model.classes[new] = (f"class {new}", default_color(new))
        return new

    def do_add_class(self):
        return edits.add_class(self.snapshot, f"class {self.new_class()}")

    def do_rename_class(self):
        name, color = self.model.classes[self.class_id]
        self.model.classes[self.class_id] = (f"{name}'", color)
        return edits.rename_class(self.snapshot, self.class_id, f"{name}'")

    def do_recolor_class(self):
        color = f"#{self.rng.bytes(3).hex()}"
        self.model.classes[self.class_id] = (self.model.classes[self.class_id][0], color)
        return edits.recolor_class(self.snapshot, self.class_id, color)

    def do_delete_class(self):
        gone = self.class_id
        del self.model.classes[gone]
        for image in self.model.images.values():
            image.tags -= {gone}
            image.slice_tags = {at: tags - {gone} for at, tags in image.slice_tags.items() if tags != {gone}}
            image.strokes[image.strokes == gone] = UNLABELLED
            image.accepted[image.accepted == gone] = 0
            image.rulings = {place: to for place, to in image.rulings.items() if to != gone}
        return edits.delete_class(self.snapshot, gone)

    def do_merge_class(self):
        gone = self.class_id
        del self.model.classes[gone]
        kept = self.pick([0, *self.model.classes])
        for image in self.model.images.values():
            for tags in (image.tags, *image.slice_tags.values()):
                if gone in tags:
                    tags.remove(gone)
                    if kept or not tags:
                        tags.add(kept)
            for layer in (image.strokes, image.accepted):
                layer[layer == gone] = kept
            image.rulings = {place: kept if to == gone else to for place, to in image.rulings.items()}
        return edits.merge_classes(self.snapshot, gone, kept)

    def do_tag(self):
        self.image.tags = toggled(self.image.tags, self.class_id)
        return edits.toggle_tag(self.snapshot, [self.name], self.class_id)

    def do_tag_slice(self):
        image, at = self.model.images["c.nii"], self.pick(range(3))
        if at not in image.slice_tags and self.class_id in image.tags:
            image.tags -= {self.class_id}
        elif tags := toggled(image.slice_tags.pop(at, image.tags), self.class_id):
            image.slice_tags[at] = tags
        return edits.toggle_slice_tag(self.snapshot, "c.nii", at, self.class_id)

    def do_import_tags(self):
        new = self.new_class()
        self.image.tags = toggled(self.image.tags, new)
        return edits.import_tags(self.snapshot, {self.name: [f"class {new}"]})

    def do_paint(self, value=None):
        box, value = self.box(), value or self.class_id
        where = self.rng.random(self.image.strokes[box].shape) < self.pick([0.01, 1])
        self.image.strokes[box][where] = value
        if UNLABELLED not in (value, self.image.accepted.flat[0]):
            self.image.accepted[box][where] = value
        return edits.paint(self.snapshot, self.name, self.shape, tuple(s.start for s in box), where, value)

    def do_erase(self):
        return self.do_paint(UNLABELLED)

    def do_accept_many(self):
        deleted = 60_000
        masks = {name: self.mask(name, deleted) for name in self.some}
        for name, image in self.some.items():
            image.accepted, image.flagged = masks[name] * (masks[name] != deleted), False
        return edits.accept_many(self.snapshot, masks)

    def do_withdraw(self):
        for image in self.some.values():
            image.accepted[:] = UNLABELLED
        return edits.withdraw(self.snapshot, self.some)

    def do_import_masks(self):
        mask, whole = self.mask(self.name), self.pick([True, False])
        self.image.accepted[:] = UNLABELLED
        (self.image.accepted if whole else self.image.strokes)[:] = mask
        return edits.import_masks(self.snapshot, {self.name: TiledLabels.from_array(mask)}, whole=whole)

    def do_flag(self):
        flagged = self.pick([True, False])
        for image in self.some.values():
            image.flagged = flagged
        return edits.flag(self.snapshot, self.some, flagged)

    def do_rule(self):
        place, to = (self.pick([None, 1]), self.pick([0.1, 0.7]), 0.5), self.pick([None, self.class_id])
        self.image.rulings[place] = to
        return edits.rule(self.snapshot, self.name, Ruling(*place, to))

    def do_clear_rulings(self):
        for image in self.model.images.values():
            image.rulings = {}
        return edits.clear_rulings(self.snapshot)

    def do_set_boxes(self):
        self.image.boxes = tuple(self.box() for _ in range(self.pick(range(3))))
        return edits.set_boxes(self.snapshot, self.name, self.image.boxes)

    def do_choose_source(self):
        self.image.source = self.pick(["bank", "tumor"])
        return edits.choose_source(self.snapshot, [self.name], self.image.source)

    def do_relink(self):
        images, (old, new) = self.model.images, self.rng.permutation(["a.png", "sub/b.png"]).tolist()
        if images[new].state() == Image.blank(new).state():
            images[old], images[new] = images[new], images[old]
        return edits.relink(self.snapshot, {old: new})
