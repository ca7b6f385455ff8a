-- Stored: small records that belong to no session, such as tokens.

CREATE TABLE entries (
    register TEXT NOT NULL,
    name     TEXT NOT NULL,
    body     TEXT NOT NULL, -- JSON
    PRIMARY KEY (register, name)
) STRICT, WITHOUT ROWID;
