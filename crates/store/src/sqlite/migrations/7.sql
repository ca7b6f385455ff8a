-- Derived: the observations that the fold could not unpack, and left out.
CREATE TABLE skipped (
    seq INTEGER PRIMARY KEY
) STRICT;

CREATE INDEX names_by_session ON names (session);
