CREATE TABLE project (
    id            INTEGER PRIMARY KEY CHECK (id = 1),
    root          BLOB NOT NULL,  -- the image folder, relative to this file's folder
    revision      INTEGER NOT NULL DEFAULT 0,
    last_class_id INTEGER NOT NULL DEFAULT 0,
    settings      TEXT NOT NULL DEFAULT '{}',
    tumor_method  TEXT NOT NULL DEFAULT 'default',
    trend         TEXT NOT NULL DEFAULT '[]'  -- JSON: pairs of accepted masks and held-out mean IoU
);

CREATE TABLE classes (
    id    INTEGER PRIMARY KEY,
    name  TEXT NOT NULL,
    color TEXT NOT NULL
);

CREATE TABLE images (
    id          INTEGER PRIMARY KEY,
    path        BLOB NOT NULL UNIQUE,  -- bytes, since a file's name need not be UTF-8
    fingerprint TEXT,
    source      TEXT CHECK (source IN ('bank', 'tumor')),
    boxes       TEXT NOT NULL DEFAULT '[]',  -- JSON: for each box, [start, stop] along each axis
    flagged     INTEGER NOT NULL DEFAULT 0,
    rulings     TEXT NOT NULL DEFAULT '[]'  -- JSON: [slice, row, column, class] of moved or deleted filters
);

CREATE TABLE tags (
    image INTEGER NOT NULL REFERENCES images ON DELETE CASCADE,
    slice INTEGER NOT NULL,  -- -1 for the whole image
    class INTEGER NOT NULL REFERENCES classes DEFERRABLE INITIALLY DEFERRED,
    PRIMARY KEY (image, slice, class)
) WITHOUT ROWID;

CREATE TABLE layers (
    image  INTEGER NOT NULL REFERENCES images ON DELETE CASCADE,
    kind   TEXT NOT NULL,  -- 'strokes' or 'accepted'
    shape  TEXT NOT NULL,  -- two or three lengths, as a JSON list
    PRIMARY KEY (image, kind)
) WITHOUT ROWID;

CREATE TABLE tiles (
    image   INTEGER NOT NULL,
    kind    TEXT NOT NULL,
    slice   INTEGER NOT NULL,
    row     INTEGER NOT NULL,
    col     INTEGER NOT NULL,
    classes TEXT NOT NULL,  -- the ids in the tile, as a JSON list
    data    BLOB NOT NULL,
    PRIMARY KEY (image, kind, slice, row, col),
    FOREIGN KEY (image, kind) REFERENCES layers ON DELETE CASCADE
);

CREATE TABLE models (
    kind   TEXT PRIMARY KEY,  -- 'bank' or 'tumor'
    lesson TEXT NOT NULL,
    data   BLOB NOT NULL
);
