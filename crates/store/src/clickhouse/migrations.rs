//! The format of a store is the number of migrations that it has been through. A released
//! migration is never edited.

/// Each also has `version` and `is_gone`. Of the rows with one key, the highest version stands.
pub(super) struct Definition {
    pub(super) name: &'static str,
    pub(super) columns: &'static str,
    pub(super) key: &'static str,
    /// A column of the key, so that all versions of a row meet.
    pub(super) shard_by: &'static str,
    pub(super) partition_by: &'static str,
}

pub(super) const MIGRATIONS: &[&[Definition]] = &[FIRST];

/// Made before any migration, so that a database with other tables and without it is not ours.
pub(super) const FORMAT: Definition = table("wakeline_format", "slot", "slot", "slot Int64");

/// Times are nanoseconds since 1970. Bodies are as in SQLite.
#[rustfmt::skip]
const FIRST: &[Definition] = &[
    // Any process writes these.
    table("inbox", "at, nonce", "nonce",
        "at Int64, nonce Int64, weight Int64, observations Array(String),
         content_digests Array(FixedString(16)), content_kinds Array(String),
         content_bodies Array(String), touched Array(Int64), doomed Array(Int64),
         is_set_aside UInt8"),
    table("entries", "register, name", "register", "register String, name String, body String"),
    table("bookmarks", "name", "name", "name String, value String"),
    table("tombstones", "mark", "mark", "mark Int64"),
    table("secrets", "slot", "slot", "slot Int64, secret String"),
    table("resolutions", "project, interruption", "project",
        "project String, interruption String, holds_until Int64, body String"),
    table("deliveries", "destination, step", "step", "destination Int64, step String, root String"),
    table("alerts", "destination, id", "destination",
        "destination Int64, id String, seq Int64, name String, cause Int64, at Int64, last_at Int64,
         body String, sessions Array(String), not_before Int64, failures UInt32,
         error Nullable(String), delivered_at Nullable(Int64)"),
    table("notes", "session, topic", "session",
        "session Int64, topic String, folded Int64, terms String, body String"),

    // Only the worker adds to the rest.
    table("lease", "slot", "slot", "slot Int64, worker String, token Int64, until Int64"),
    table("journal", "slot", "slot", "slot Int64, body String"),
    table("state", "slot", "slot",
        "slot Int64, fold UInt32, last_seq Int64, folded Int64, last_session Int64, stamp Int64,
         spelled Int64, weighed Int64, indexed Int64, blocks Int64"),
    table("content", "mark, digest", "mark",
        "mark Int64, digest FixedString(16), kind String, bytes UInt32, body String"),
    Definition {
        partition_by: "intDiv(seq, 1048576)",
        ..table("observations", "session, seq", "session",
            "session Int64, seq Int64, key String, body String")
    },
    table("keys", "project, key", "key",
        "project String, key String, revision UInt32, session Int64, seq Int64"),
    table("names", "project, name", "name", "project String, name String, session Int64"),
    table("links", "mark, kind, at, session, source", "mark",
        "mark Int64, kind UInt8, at Int64, session Int64, source String, is_claimed UInt8"),
    table("sessions", "key", "key",
        "key Int64, heir Int64, members Array(Int64), project String, id String,
         has_firm_name UInt8, folded Int64, weight Int64, stamp Int64, started_at Int64,
         last_seen_at Int64, verdict String, folder String, facets Array(String), body String"),
    table("steps", "session, id", "session",
        "session Int64, id String, kind String, name String, started_at Int64, changed Int64,
         pid Nullable(UInt32), has_failed UInt8, body String"),
    table("interruptions", "session, id", "session",
        "session Int64, id String, project String, kind String, severity String, at Int64,
         last_at Int64, body String"),
    table("spells", "session, id", "session",
        "session Int64, id String, agent String, started_at Int64, body String"),
    table("passages", "passage", "passage", "passage Int64, block Int64"),
    table("terms", "term, block", "block", "term UInt32, block Int64"),
    table("mentions", "block, passage, session, seq, document", "block",
        "block Int64, passage Int64, session Int64, seq Int64, document FixedString(16),
         observed_at Int64, form UInt8, may_be_echo UInt8"),
];

const fn table(
    name: &'static str,
    key: &'static str,
    shard_by: &'static str,
    columns: &'static str,
) -> Definition {
    Definition { name, columns, key, shard_by, partition_by: "tuple()" }
}
