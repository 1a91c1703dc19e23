CREATE TABLE project (
    id            INTEGER PRIMARY KEY CHECK (id = 1),
    root          BLOB NOT NULL,  -- the image folder, relative to this file's folder
    revision      INTEGER NOT NULL DEFAULT 0,
    last_class_id INTEGER NOT NULL DEFAULT 0,
    settings      TEXT NOT NULL DEFAULT '{}'
);

CREATE TABLE classes (
    id    INTEGER PRIMARY KEY,
    name  TEXT NOT NULL,
    color TEXT NOT NULL
);

CREATE TABLE images (
    id          INTEGER PRIMARY KEY,
    path        BLOB NOT NULL UNIQUE,  -- bytes, since a file's name need not be UTF-8
    fingerprint TEXT
);

CREATE TABLE tags (
    image INTEGER NOT NULL REFERENCES images ON DELETE CASCADE,
    class INTEGER NOT NULL REFERENCES classes DEFERRABLE INITIALLY DEFERRED,
    PRIMARY KEY (image, class)
) WITHOUT ROWID;

CREATE TABLE layers (
    image  INTEGER NOT NULL REFERENCES images ON DELETE CASCADE,
    kind   TEXT NOT NULL,  -- 'strokes' or 'accepted'
    height INTEGER NOT NULL,
    width  INTEGER NOT NULL,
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

CREATE TABLE bank (
    id     INTEGER PRIMARY KEY CHECK (id = 1),
    lesson TEXT NOT NULL,
    data   BLOB NOT NULL
);
