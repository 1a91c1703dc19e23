"""The project file: snapshots to SQLite and back."""

import json
import os
import sqlite3
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import asdict, astuple, dataclass
from importlib import resources
from pathlib import Path

from tagseg.classes import BACKGROUND, LabelClass
from tagseg.errors import TagSegError
from tagseg.project.snapshot import BLANK, Annotation, Snapshot, StoredModel
from tagseg.project.sqlite_file import (
    APPLICATION_ID,
    FORMAT_VERSION,
    check,
    drafting,
    reading,
    transaction,
    writing,
)
from tagseg.segmentation import Settings
from tagseg.segmentation.examples import Ruling
from tagseg.tiles import Place, Tile, TiledLabels

_WHOLE_IMAGE = -1


@dataclass(frozen=True)
class Contents:
    root: Path
    """The image folder."""
    snapshot: Snapshot
    fingerprints: Mapping[str, str]
    """Of each image as it was when last labelled."""


def read(path: Path, *, home: Path | None = None) -> Contents:
    """`home` is the folder that the file was written in, if it is a backup."""
    with reading(path) as db:
        check(db, path)
        return _read(db, home or path.parent)


def create(path: Path, contents: Contents) -> None:
    """The file appears whole or not at all, in place of any that is there."""
    schema = resources.files("tagseg.project").joinpath("schema.sql").read_text()
    with drafting(path) as draft, transaction(draft, "IMMEDIATE", script=schema) as db:
        db.execute(f"PRAGMA application_id = {APPLICATION_ID}")
        db.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
        db.execute("INSERT INTO project (id, root) VALUES (1, ?)", [_relative(contents.root, path)])
        db.execute("INSERT INTO classes VALUES (?, ?, ?)", astuple(BACKGROUND))
        _write(db, Snapshot(), contents.snapshot)
        _write_fingerprints(db, contents.fingerprints)


def update(path: Path, before: Snapshot, after: Snapshot, fingerprints: Mapping[str, str]) -> None:
    """Write the difference in one transaction. The file must hold `before`."""
    with writing(path), transaction(path, "IMMEDIATE") as db:
        if db.execute("SELECT revision FROM project").fetchone() != (before.revision,):
            raise TagSegError(f"{path}: was changed by another program, and is left as it is.")
        _write(db, before, after)
        _write_fingerprints(db, fingerprints)


def _read(db: sqlite3.Connection, home: Path) -> Contents:
    tags: dict[int, dict[int, frozenset[int]]] = defaultdict(dict)
    for image, index, class_id in db.execute("SELECT * FROM tags"):
        tags[image][index] = tags[image].get(index, frozenset()) | {class_id}
    tiles: dict[tuple[int, str], dict[Place, Tile]] = defaultdict(dict)
    for image, kind, depth, row, column, ids, data in db.execute("SELECT * FROM tiles"):
        tiles[image, kind][depth, row, column] = Tile(data, frozenset(json.loads(ids)))
    layers: dict[int, dict[str, TiledLabels]] = defaultdict(dict)
    for image, kind, shape in db.execute("SELECT * FROM layers"):
        layers[image][kind] = TiledLabels(tuple(json.loads(shape)), tiles[image, kind])

    images, fingerprints = {}, {}
    for image, stored, fingerprint, source, boxes, flagged, rulings in db.execute("SELECT * FROM images"):
        name = os.fsdecode(stored)
        images[name] = Annotation(
            tags=tags[image].pop(_WHOLE_IMAGE, frozenset()),
            strokes=layers[image].get("strokes"),
            accepted=layers[image].get("accepted"),
            slice_tags=tags[image],
            boxes=tuple(tuple(slice(*span) for span in box) for box in json.loads(boxes)),
            source=source,
            flagged=bool(flagged),
            rulings=frozenset(Ruling(*each) for each in json.loads(rulings)),
        )
        if fingerprint:
            fingerprints[name] = fingerprint

    _, root, revision, last_class_id, settings, method, trend = db.execute("SELECT * FROM project").fetchone()
    classes = {row[0]: LabelClass(*row) for row in db.execute("SELECT * FROM classes WHERE id ORDER BY id")}
    models = {kind: StoredModel(data, lesson) for kind, lesson, data in db.execute("SELECT * FROM models")}
    snapshot = Snapshot(
        revision,
        classes,
        last_class_id,
        images,
        Settings(**json.loads(settings)),
        models.get("bank"),
        method,
        models.get("tumor"),
        tuple(map(tuple, json.loads(trend))),
    )
    folder = home / os.fsdecode(root)
    if not folder.is_dir() and any((home / name).exists() for name in images):
        folder = home  # the file was put among its images after they moved
    return Contents(folder.resolve(), snapshot, fingerprints)


def _write(db: sqlite3.Connection, before: Snapshot, after: Snapshot) -> None:
    db.execute(
        "UPDATE project SET revision = ?, last_class_id = ?, settings = ?, tumor_method = ?, trend = ?",
        (
            after.revision,
            after.last_class_id,
            json.dumps(asdict(after.settings)),
            after.tumor_method,
            json.dumps(after.trend),
        ),
    )
    for class_id in before.classes.keys() - after.classes.keys():
        db.execute("DELETE FROM classes WHERE id = ?", [class_id])
    for each in set(after.classes.values()) - set(before.classes.values()):
        db.execute("REPLACE INTO classes VALUES (?, ?, ?)", astuple(each))
    for name in before.images.keys() - after.images.keys():
        db.execute("DELETE FROM images WHERE path = ?", [os.fsencode(name)])
    for name, annotation in after.images.items():
        if annotation is not before.images.get(name):
            _write_image(db, name, before.images.get(name, BLANK), annotation)
    for kind, old, new in (
        ("bank", before.bank, after.bank),
        ("tumor", before.tumor_model, after.tumor_model),
    ):
        if not new:
            db.execute("DELETE FROM models WHERE kind = ?", [kind])
        elif new is not old:
            db.execute("REPLACE INTO models VALUES (?, ?, ?)", (kind, new.lesson, new.data))


def _write_image(db: sqlite3.Connection, name: str, before: Annotation, after: Annotation) -> None:
    db.execute("INSERT OR IGNORE INTO images (path) VALUES (?)", [os.fsencode(name)])
    (image,) = db.execute("SELECT id FROM images WHERE path = ?", [os.fsencode(name)]).fetchone()
    db.execute("DELETE FROM tags WHERE image = ?", [image])
    tags = {_WHOLE_IMAGE: after.tags, **after.slice_tags}
    db.executemany(
        "INSERT INTO tags VALUES (?, ?, ?)", [(image, int(at), int(tag)) for at in tags for tag in tags[at]]
    )
    boxes = json.dumps([[[int(span.start), int(span.stop)] for span in box] for box in after.boxes])
    rulings = json.dumps([astuple(each) for each in after.rulings], default=lambda number: number.item())
    db.execute(
        "UPDATE images SET source = ?, boxes = ?, flagged = ?, rulings = ? WHERE id = ?",
        (after.source, boxes, after.flagged, rulings, image),
    )
    _write_layer(db, (image, "strokes"), before.strokes, after.strokes)
    _write_layer(db, (image, "accepted"), before.accepted, after.accepted)


def _write_layer(
    db: sqlite3.Connection, layer: tuple[int, str], before: TiledLabels | None, after: TiledLabels | None
) -> None:
    if before and (not after or after.shape != before.shape):
        db.execute("DELETE FROM layers WHERE (image, kind) = (?, ?)", layer)
        before = None
    if not after:
        return
    db.execute(
        "INSERT OR IGNORE INTO layers VALUES (?, ?, ?)", (*layer, json.dumps([*map(int, after.shape)]))
    )
    old = before.tiles if before else {}
    db.executemany(
        "DELETE FROM tiles WHERE (image, kind, slice, row, col) = (?, ?, ?, ?, ?)",
        [(*layer, *place) for place in old.keys() - after.tiles.keys()],
    )
    db.executemany(
        "REPLACE INTO tiles VALUES (?, ?, ?, ?, ?, ?, ?)",
        [
            (*layer, *place, json.dumps(sorted(tile.classes)), tile.data)
            for place, tile in after.tiles.items()
            if tile != old.get(place)
        ],
    )


def _write_fingerprints(db: sqlite3.Connection, fingerprints: Mapping[str, str]) -> None:
    rows = [(fingerprint, os.fsencode(name)) for name, fingerprint in fingerprints.items()]
    db.executemany("UPDATE images SET fingerprint = ? WHERE path = ?", rows)


def _relative(root: Path, path: Path) -> bytes:
    """Across Windows drives there is no relative path."""
    folder = Path(os.path.relpath(root, path.parent)) if root.drive == path.drive else root
    return os.fsencode(folder.as_posix())
