use rusqlite::Row;

use super::SqliteStore;
use crate::{RawEntry, Registry, Result};

impl Registry for SqliteStore {
    fn put_entries(&mut self, entries: &[RawEntry]) -> Result<()> {
        self.write_aside(|connection| {
            let mut put = connection.prepare_cached("REPLACE INTO entries VALUES (?, ?, ?)")?;
            for RawEntry { register, name, body } in entries {
                put.execute([register, name, body])?;
            }
            Ok(())
        })
    }

    fn raw_entries(&self, register: Option<&str>, name: Option<&str>) -> Result<Vec<RawEntry>> {
        let entry = |row: &Row<'_>| {
            Ok(RawEntry { register: row.get(0)?, name: row.get(1)?, body: row.get(2)? })
        };
        // Ranges, which unlike `?1 IS NULL OR` can use the primary key.
        let sql = "SELECT * FROM entries
                   WHERE register BETWEEN coalesce(?1, '') AND coalesce(?1, char(0x10FFFF))
                     AND name = coalesce(?2, name)
                   ORDER BY register, name";
        self.queries().rows(sql, [register, name], entry)
    }
}
