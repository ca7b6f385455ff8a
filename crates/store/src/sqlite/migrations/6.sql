-- Stored: small records that belong to no session, such as tokens.

CREATE TABLE entries (
    register TEXT NOT NULL,
    name     TEXT NOT NULL,
    body     TEXT NOT NULL, -- JSON
    PRIMARY KEY (register, name)
) STRICT, WITHOUT ROWID;

-- Stored: what was erased, and must not come back.
CREATE TABLE tombstones (
    mark  INTEGER PRIMARY KEY,
    until INTEGER -- NULL for ever
) STRICT;

-- When it was last in a batch.
ALTER TABLE content ADD COLUMN stored_at INTEGER NOT NULL DEFAULT 0;

-- The search index starts again, in a form that can forget.
DROP TABLE blocks;
CREATE VIRTUAL TABLE blocks USING fts5 (
    terms, content = '', contentless_delete = 1, detail = none, tokenize = ascii
);
DELETE FROM passages;
DELETE FROM mentions;
UPDATE indexing SET cursor = 0, blocks = 0;
