"""Every change that the user can undo. Each function reads a snapshot and returns an `Edit`."""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import replace
from functools import lru_cache

import numpy as np

from tagseg.arrays import UNLABELLED, Flags, Labels
from tagseg.classes import BACKGROUND, LabelClass, class_key, default_color
from tagseg.errors import TagSegError
from tagseg.project.difference import Edit
from tagseg.project.snapshot import BLANK, Annotation, Snapshot, Source
from tagseg.segmentation.examples import Ruling
from tagseg.tiles import TiledLabels
from tagseg.tumor.scan import Box


def together(snapshot: Snapshot, title: str, *steps: Callable[[Snapshot], Edit]) -> Edit:
    """Several edits as one undo step. Each sees what those before it did."""
    classes: dict[int, LabelClass | None] = {}
    images: dict[str, Annotation] = {}
    now = snapshot
    for step in steps:
        edit = step(now)
        classes |= {key: after for key, (_, after) in edit.classes.items()}
        images |= {key: after for key, (_, after) in edit.images.items()}
        now = edit.applied_to(now)
    return _edit(snapshot, title, classes=classes, images=images)


def ensure_classes(snapshot: Snapshot, names: Iterable[str]) -> Edit:
    """Add those that the project has no class for."""
    new = {class_key(name): _tidy(name) for name in names if class_key(name) not in snapshot.classes_by_key}
    added = {key: _new_class(key, name) for key, name in enumerate(new.values(), snapshot.last_class_id + 1)}
    return _edit(snapshot, "add classes", classes=added)


def add_class(snapshot: Snapshot, name: str) -> Edit:
    added = _new_class(snapshot.last_class_id + 1, _free_name(snapshot, name))
    return _edit(snapshot, "add class", classes={added.id: added})


def rename_class(snapshot: Snapshot, class_id: int, name: str) -> Edit:
    renamed = replace(snapshot.classes[class_id], name=_free_name(snapshot, name, owner=class_id))
    return _edit(snapshot, "rename class", classes={class_id: renamed})


def recolor_class(snapshot: Snapshot, class_id: int, color: str) -> Edit:
    recolored = replace(snapshot.classes[class_id], color=color)
    return _edit(snapshot, "recolour class", classes={class_id: recolored})


def delete_class(snapshot: Snapshot, class_id: int) -> Edit:
    """Its tags and strokes go. In accepted masks, its pixels become background."""
    images = {
        name: replace(
            old,
            tags=old.tags - {class_id},
            slice_tags={at: left for at, tags in old.slice_tags.items() if (left := tags - {class_id})},
            strokes=_unless_empty(old.strokes and old.strokes.relabelled(class_id, UNLABELLED)),
            accepted=old.accepted and old.accepted.relabelled(class_id, BACKGROUND.id),
            rulings=frozenset(each for each in old.rulings if each.class_id != class_id),
        )
        for name, old in snapshot.images.items()
    }
    return _edit(snapshot, "delete class", classes={class_id: None}, images=images)


def merge_classes(snapshot: Snapshot, absorbed: int, kept: int) -> Edit:
    """All that was said of `absorbed` is now said of `kept`, which may be the background."""

    def merged(tags: frozenset[int]) -> frozenset[int]:
        ids = frozenset(kept if tag == absorbed else tag for tag in tags)
        return ids - {BACKGROUND.id} or ids

    if absorbed == kept:
        return Edit("merge classes")
    images = {
        name: replace(
            old,
            tags=merged(old.tags),
            slice_tags={at: merged(tags) for at, tags in old.slice_tags.items()},
            strokes=old.strokes and old.strokes.relabelled(absorbed, kept),
            accepted=old.accepted and old.accepted.relabelled(absorbed, kept),
            rulings=frozenset(
                replace(each, class_id=kept) if each.class_id == absorbed else each for each in old.rulings
            ),
        )
        for name, old in snapshot.images.items()
    }
    return _edit(snapshot, "merge classes", classes={absorbed: None}, images=images)


def toggle_tag(snapshot: Snapshot, names: Collection[str], class_id: int) -> Edit:
    """Tag all of `names` or, if all have the tag already, take it off."""
    old = {name: snapshot.annotation(name) for name in names}
    if all(class_id in each.tags for each in old.values()):
        untagged = {name: replace(each, tags=each.tags - {class_id}) for name, each in old.items()}
        return _edit(snapshot, "remove tag", images=untagged)
    return _edit(snapshot, "tag", images={name: _tagged(each, {class_id}) for name, each in old.items()})


def toggle_slice_tag(snapshot: Snapshot, name: str, index: int, class_id: int) -> Edit:
    """A tag that the slice has only from its volume comes off the volume."""
    old = snapshot.annotation(name)
    tags = old.tags_at(index)
    if class_id in tags and index not in old.slice_tags:
        return toggle_tag(snapshot, [name], class_id)
    new = tags - {class_id} if class_id in tags else _tagged(Annotation(tags), {class_id}).tags
    slice_tags = {at: each for at, each in {**old.slice_tags, index: new}.items() if each}
    return _edit(snapshot, "tag slice", images={name: replace(old, slice_tags=slice_tags)})


def import_tags(snapshot: Snapshot, tags: Mapping[str, Iterable[str]]) -> Edit:
    """Add tags given by class name, and the classes that are new. Earlier tags stay."""
    ids = {key: each.id for key, each in snapshot.classes_by_key.items()}
    added: dict[int, LabelClass] = {}

    def id_of(name: str) -> int:
        key = class_key(_tidy(name))
        if key not in ids:
            ids[key] = snapshot.last_class_id + len(added) + 1
            added[ids[key]] = _new_class(ids[key], _tidy(name))
        return ids[key]

    images = {}
    for image, names in tags.items():
        old, new = snapshot.annotation(image), {id_of(name) for name in names}
        if new:
            images[image] = _tagged(old, new | old.tags)
    return _edit(snapshot, "import tags", classes=added, images=images)


def paint(
    snapshot: Snapshot,
    name: str,
    shape: tuple[int, ...],
    origin: tuple[int, ...],
    where: Flags,
    value: int | Labels,
    *,
    step: int = 1,
) -> Edit:
    """Label some pixels of a picture or volume of `shape`, or erase them with `UNLABELLED`.

    Paint corrects an accepted mask too. Labels drawn on a picture of another size give way.
    `origin` and `where` count in squares of `step` pixels.
    """
    old = snapshot.annotation(name)
    strokes = old.strokes if old.strokes and old.strokes.shape == shape else None
    if np.all(value == UNLABELLED):
        erased = _unless_empty(strokes.painted(origin, where, value, step=step)) if strokes else old.strokes
        return _edit(snapshot, "erase", images={name: replace(old, strokes=erased)})
    accepted = old.accepted if old.accepted and old.accepted.shape == shape else None
    new = replace(
        old,
        strokes=_unless_empty((strokes or TiledLabels(shape)).painted(origin, where, value, step=step)),
        accepted=accepted and accepted.painted(origin, where, value, step=step),
    )
    return _edit(snapshot, "paint", images={name: new})


def accept(snapshot: Snapshot, name: str, mask: Labels | TiledLabels) -> Edit:
    return accept_many(snapshot, {name: mask})


def accept_many(snapshot: Snapshot, masks: Mapping[str, Labels | TiledLabels]) -> Edit:
    """Freeze the masks, which settles any flag. Tiling a large mask is slow, so it may be done beforehand.

    A class deleted since a mask was predicted counts as background, as it does on screen.
    """
    images = {}
    for name, mask in masks.items():
        tiled = mask if isinstance(mask, TiledLabels) else TiledLabels.from_array(mask)
        images[name] = replace(
            snapshot.annotation(name), accepted=tiled.keeping(snapshot.classes), flagged=False
        )
    return _edit(snapshot, "accept mask" if len(masks) == 1 else "accept masks", images=images)


def flag(snapshot: Snapshot, names: Iterable[str], flagged: bool) -> Edit:
    images = {name: replace(snapshot.annotation(name), flagged=flagged) for name in names}
    return _edit(snapshot, "flag" if flagged else "remove flag", images=images)


def rule(snapshot: Snapshot, name: str, ruling: Ruling) -> Edit:
    """It replaces any earlier ruling on the same place."""
    old = snapshot.annotation(name)
    others = frozenset(each for each in old.rulings if replace(each, class_id=ruling.class_id) != ruling)
    title = "delete filter" if ruling.class_id is None else "move filter"
    return _edit(snapshot, title, images={name: replace(old, rulings=others | {ruling})})


def clear_rulings(snapshot: Snapshot) -> Edit:
    images = {name: replace(old, rulings=frozenset()) for name, old in snapshot.images.items()}
    return _edit(snapshot, "restore filters", images=images)


def import_masks(snapshot: Snapshot, masks: Mapping[str, TiledLabels], *, whole: bool) -> Edit:
    """As accepted masks if they are `whole`, else as strokes."""
    images = {
        name: replace(old, accepted=mask) if whole else replace(old, strokes=mask, accepted=None)
        for name, mask in masks.items()
        for old in [snapshot.annotation(name)]
    }
    return _edit(snapshot, "import masks", images=images)


def set_boxes(snapshot: Snapshot, name: str, boxes: Iterable[Box]) -> Edit:
    return _edit(snapshot, "box", images={name: replace(snapshot.annotation(name), boxes=tuple(boxes))})


def choose_source(snapshot: Snapshot, names: Iterable[str], source: Source) -> Edit:
    images = {name: replace(snapshot.annotation(name), source=source) for name in names}
    return _edit(snapshot, "choice of model", images=images)


def withdraw(snapshot: Snapshot, names: Iterable[str]) -> Edit:
    images = {name: replace(snapshot.annotation(name), accepted=None) for name in names}
    return _edit(snapshot, "withdraw acceptance", images=images)


def relink(snapshot: Snapshot, renamed: Mapping[str, str]) -> Edit:
    """Move labels from old names to new ones, except where that would replace other labels."""
    images: dict[str, Annotation] = {}
    for old, new in renamed.items():
        if new not in snapshot.images:
            images |= {old: BLANK, new: snapshot.annotation(old)}
    return _edit(snapshot, "follow renamed images", images=images)


def _edit(
    snapshot: Snapshot,
    title: str,
    *,
    classes: Mapping[int, LabelClass | None] = {},
    images: Mapping[str, Annotation] = {},
) -> Edit:
    return Edit(
        title,
        {key: (old, new) for key, new in classes.items() if (old := snapshot.classes.get(key)) != new},
        {key: (was, now) for key, now in images.items() if (was := snapshot.annotation(key)) != now},
    )


def _tagged(annotation: Annotation, added: Collection[int]) -> Annotation:
    """Background says that no class is there, so it shares an image with no other tag."""
    tags = frozenset(added)
    if tags != {BACKGROUND.id}:
        tags = (annotation.tags | tags) - {BACKGROUND.id}
    return _only_tagged(tags) if annotation is BLANK else replace(annotation, tags=tags)


@lru_cache
def _only_tagged(tags: frozenset[int]) -> Annotation:
    """Shared, since thousands of images may be tagged alike at one stroke."""
    return Annotation(tags)


def _unless_empty(strokes: TiledLabels | None) -> TiledLabels | None:
    return strokes if strokes and strokes.tiles else None


def _new_class(class_id: int, name: str) -> LabelClass:
    if class_id >= UNLABELLED:
        raise TagSegError(f"A project can have at most {UNLABELLED - 1:,} classes.")
    return LabelClass(class_id, name, default_color(class_id))


def _tidy(name: str) -> str:
    # A folder's name may hold bytes that are not text, which SQLite refuses.
    tidy = name.strip().encode(errors="replace").decode()
    if not tidy:
        raise TagSegError("A class needs a name.")
    return tidy


def _free_name(snapshot: Snapshot, name: str, *, owner: int | None = None) -> str:
    name = _tidy(name)
    if (other := snapshot.classes_by_key.get(class_key(name))) and other.id != owner:
        raise TagSegError(f"There is already a class called “{other.name}”. Choose another name.")
    return name
