-- Format 1. Paths are their bytes, and all that is compressed is one zstd frame.

-- Files' contents and trees' nodes, compressed. A large one is the file `objects/<id in hex>`.
CREATE TABLE objects (
    id BLOB NOT NULL UNIQUE,
    file_bytes INTEGER,
    data BLOB,
    CHECK ((file_bytes IS NULL) <> (data IS NULL))
) STRICT;
CREATE INDEX objects_in_files ON objects (file_bytes) WHERE file_bytes IS NOT NULL;

CREATE TABLE checkpoints (
    number INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    folder BLOB NOT NULL,
    series TEXT,
    tree BLOB NOT NULL,
    -- The tree of the one before it in its series.
    base BLOB,
    -- Compressed JSON: [snapshot, note].
    record BLOB NOT NULL,
    -- Compressed JSON: {path: time} for the changes from `base`.
    dates BLOB NOT NULL
) STRICT;
CREATE INDEX checkpoints_by_series ON checkpoints (series) WHERE series IS NOT NULL;
CREATE INDEX checkpoints_by_folder ON checkpoints (folder);

-- What collection must spare, as JSON. The owner is a lease's file or a journal's workspace.
CREATE TABLE pins (
    is_leased INTEGER NOT NULL,
    owner BLOB NOT NULL,
    pin TEXT NOT NULL,
    PRIMARY KEY (is_leased, owner, pin)
) STRICT, WITHOUT ROWID;

-- Each workspace's last `restore`, and the `scaffolding` that it may have left there.
CREATE TABLE journals (
    folder BLOB NOT NULL,
    page TEXT NOT NULL,
    json TEXT NOT NULL,
    UNIQUE (folder, page)
) STRICT;

-- The stat cache, which may be emptied at any time. A line is a hash of the path (8 bytes), a hash
-- of its stamp (8) and its content's id (32).
CREATE TABLE stamps (
    folder BLOB NOT NULL,
    bucket INTEGER NOT NULL,
    lines BLOB NOT NULL,
    UNIQUE (folder, bucket)
) STRICT;
