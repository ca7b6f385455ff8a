//! Takes what was removed out of the search index.

use rusqlite::{Connection, Row};

use crate::Result;
use crate::sqlite::SqliteStore;
use crate::sqlite::queries::Queries;

const BLOCKS_PER_WRITE: i64 = 64;

const STALE_MENTIONS: &str = "
    FROM mentions WHERE block >= ?1 AND block < ?2
    AND NOT (EXISTS (SELECT 1 FROM content WHERE digest = document)
             AND EXISTS (SELECT 1 FROM filings WHERE filings.seq = mentions.seq))";

const REMOVE_PASSAGE: &str = "
    DELETE FROM passages WHERE passage = ?2
    AND NOT EXISTS (SELECT 1 FROM mentions WHERE block = ?1 AND passage = ?2)";

const REMOVE_BLOCK: &str = "
    DELETE FROM blocks WHERE rowid = ?1 AND NOT EXISTS (SELECT 1 FROM mentions WHERE block = ?1)";

/// FTS5 only notes a deletion, and frees the pages when it merges. This writes up to 128 pages.
const MERGE: &str = "INSERT INTO blocks (blocks, rank) VALUES ('merge', 128)";

impl SqliteStore {
    pub(super) fn forget_removed(&mut self, goes_on: &dyn Fn() -> bool) -> Result<()> {
        let mut from = 0;
        while let Some(first) = self.first_block(from)?.filter(|_| goes_on()) {
            from = first + BLOCKS_PER_WRITE;
            let (blocks, sql) = ([first, from], format!("SELECT 1 {STALE_MENTIONS}"));
            if self.connection.prepare_cached(&sql)?.exists(blocks)? {
                self.write_briefly(|connection| remove_stale(connection, blocks))?;
            }
        }
        while goes_on() && self.write_briefly(merge_some)? {}
        Ok(())
    }

    fn first_block(&self, from: i64) -> Result<Option<i64>> {
        let sql = "SELECT min(block) FROM mentions WHERE block >= ?";
        Ok(self.connection.prepare_cached(sql)?.query_row([from], |row| row.get(0))?)
    }
}

fn remove_stale(connection: &Connection, blocks: [i64; 2]) -> Result<()> {
    let sql = format!("DELETE {STALE_MENTIONS} RETURNING block, passage");
    let place = |row: &Row<'_>| Ok(<(i64, i64)>::try_from(row)?);
    let mut places = Queries(connection).rows(&sql, blocks, place)?;
    places.sort_unstable();
    for in_block in places.chunk_by(|one, other| one.0 == other.0) {
        for place in in_block {
            connection.prepare_cached(REMOVE_PASSAGE)?.execute(*place)?;
        }
        connection.prepare_cached(REMOVE_BLOCK)?.execute([in_block[0].0])?;
    }
    Ok(())
}

/// Returns whether there was anything to do, which FTS5 tells by making more than one change.
fn merge_some(connection: &Connection) -> Result<bool> {
    let before = connection.total_changes();
    connection.execute(MERGE, [])?;
    Ok(connection.total_changes() > before + 1)
}
