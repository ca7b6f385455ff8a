//! Finds what is damaged, and starts again without it.

use std::collections::BTreeMap;
use std::path::Path;

use rusqlite::{Connection, Row};
use serde::Serialize;
use serde::de::IgnoredAny;
use wakeline_model::Observation;

use super::backlog::Backlog;
use super::books::Tables;
use super::queries::Queries;
use super::{SqliteStore, codec, schema};
use crate::fold::Seq;
use crate::{Result, Store, StoreError};

/// Its JSON is a public interface.
#[derive(Debug, Default, Serialize)]
pub struct Damage {
    /// The first faults that SQLite finds. If there is any, the rows are not looked at.
    pub file: Vec<String>,
    /// The ids of those that cannot be unpacked, by table.
    pub rows: BTreeMap<&'static str, Vec<i64>>,
}

/// Of a row that begins with its `body`.
type Unpack = fn(&Row<'_>) -> Result<()>;

/// What is derived need only be JSON, as an older fold may have written it.
const TABLES: [(&str, Unpack); 5] = [
    ("observations", |row| codec::unpack::<Observation>(row, 0).map(drop)),
    ("content", |row| codec::decompressed(row, 0).map(drop)),
    ("steps", |row| codec::unpack::<IgnoredAny>(row, 0).map(drop)),
    ("sessions", |row| codec::json::<IgnoredAny>(row, 0).map(drop)),
    ("interruptions", |row| codec::json::<IgnoredAny>(row, 0).map(drop)),
];

impl Damage {
    pub fn is_none(&self) -> bool {
        self.file.is_empty() && self.rows.is_empty()
    }

    fn of(connection: &Connection) -> Result<Self> {
        let fault = |row: &Row<'_>| Ok(row.get::<_, String>(0)?);
        let file = Queries(connection).rows("PRAGMA integrity_check(5)", [], fault)?;
        if file != ["ok"] {
            return Ok(Self { file, ..Self::default() });
        }
        let mut rows = BTreeMap::new();
        for (table, unpack) in TABLES {
            rows.insert(table, damaged_rows(connection, table, unpack)?);
        }
        rows.retain(|_, ids| !ids.is_empty());
        Ok(Self { rows, ..Self::default() })
    }
}

impl SqliteStore {
    /// Reads all of the file. It migrates nothing, and writers go on meanwhile.
    pub fn examine(path: &Path) -> Result<Damage> {
        match schema::open_as_it_is(path).and_then(|connection| Damage::of(&connection)) {
            Err(StoreError::Corrupt(fault)) => {
                Ok(Damage { file: vec![fault], ..Damage::default() })
            }
            examined => examined,
        }
    }

    /// Deletes the damaged rows, which lets a resend bring them back, and rebuilds. Nothing else
    /// may delete meanwhile.
    pub fn repair(&mut self) -> Result<Damage> {
        // It may know records that this one takes for damaged.
        if Tables(&self.connection).backlog()? == Backlog::NotOurs {
            let why = "a newer Wakeline has folded it; rebuild with that one";
            return Err(StoreError::Database(why.to_owned()));
        }
        let damage = Damage::of(&self.connection)?;
        if let Some(fault) = damage.file.first() {
            return Err(StoreError::Corrupt(fault.clone()));
        }
        let mut unread = damage.rows.get("observations").into_iter().flatten().copied();
        if let Some(seq) = unread.find(|seq| self.seems_newer(*seq)) {
            return Err(StoreError::Database(format!(
                "a newer Wakeline seems to have written row {seq} of `observations`; rebuild with \
                 that one, or delete the row with sqlite3"
            )));
        }
        self.write(|writing| {
            for (table, ids) in &damage.rows {
                let sql =
                    format!("DELETE FROM {table} WHERE rowid IN (SELECT value FROM json_each(?))");
                writing.connection.execute(&sql, [serde_json::to_string(ids)?])?;
            }
            writing.reset()
        })?;
        self.catch_up().map(|()| damage)
    }

    /// A new API or detector changes neither the format's version nor the fold's.
    fn seems_newer(&self, seq: Seq) -> bool {
        let Err(StoreError::Damaged(why)) = self.queries().observation_at(seq) else {
            return false;
        };
        why.starts_with("unknown variant") || why.starts_with("unknown field")
    }
}

fn damaged_rows(connection: &Connection, table: &str, unpack: Unpack) -> Result<Vec<i64>> {
    let mut ids = Vec::new();
    // A file has no tables until its first migration is through.
    if connection.table_exists(None, table)? {
        let sql = format!("SELECT body, rowid FROM {table} WHERE body IS NOT NULL");
        Queries(connection).rows(&sql, [], |row| {
            if unpack(row).is_err() {
                ids.push(row.get::<_, i64>(1)?);
            }
            Ok(())
        })?;
    }
    Ok(ids)
}
