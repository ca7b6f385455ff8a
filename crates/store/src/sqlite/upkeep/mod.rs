//! Deleting, in transactions so short that other writers hardly notice.

mod backup;
mod index;
mod sessions;
mod space;
pub(super) mod tombstones;

use std::thread;
use std::time::{Duration, Instant};

use jiff::Timestamp;
use rusqlite::{Connection, Row, params};
use wakeline_model::{Digest, Mark, Project, SessionId};

use super::backlog::Backlog;
use super::books::Tables;
use super::{SqliteStore, codec};
use crate::{Footprint, Result, Stock, StoreError, Tombstone, Upkeep};

/// A reader that goes on for long keeps the log from being emptied.
const ROWS_PER_READ: u32 = 4_096;
/// Each may dirty a page of the table, and one of its index.
const PIECES_PER_WRITE: usize = 128;
/// After each write, or a store at its limit would grow by all that is done to shrink it.
const LOG_WAIT: Duration = Duration::from_millis(250);

impl Upkeep for SqliteStore {
    fn projects(&self) -> Result<Vec<Project>> {
        let sql = "SELECT DISTINCT project FROM names";
        self.queries().rows(sql, [], |row| Ok(row.get::<_, String>(0)?.into()))
    }

    fn bookmarks(&self, prefix: &str) -> Result<Vec<(String, String)>> {
        let sql = "SELECT * FROM bookmarks WHERE name >= ?1 AND name < ?1 || char(0x10FFFF)";
        self.queries().rows(sql, [prefix], |row| Ok(row.try_into()?))
    }

    fn ensure_is_whole(&self) -> Result<()> {
        ensure_is_folded(&self.connection)
    }

    fn footprint(&self) -> Result<Footprint> {
        let sql = "SELECT (page_count - freelist_count) * page_size,
                          (SELECT sum(pgsize) FROM dbstat WHERE aggregate = TRUE AND name IN
                              ('blocks_data', 'blocks_docsize', 'passages', 'mentions'))
                   FROM pragma_page_count, pragma_freelist_count, pragma_page_size";
        let (total, index): (i64, i64) = self.connection.query_row(sql, [], |it| it.try_into())?;
        Ok(Footprint { total: total.unsigned_abs(), index: index.unsigned_abs() })
    }

    fn visit_content(&self, visit: &mut dyn FnMut(Stock)) -> Result<()> {
        let sql = "SELECT rowid, digest, kind, length(body) FROM content
                   WHERE rowid > ? ORDER BY rowid LIMIT ?";
        let mut visit_row = |row: &Row<'_>| {
            let (digest, kind) = (Digest(row.get(1)?), codec::word(row, 2)?);
            visit(Stock { digest, kind, bytes: row.get(3)? });
            Ok(row.get::<_, i64>(0)?)
        };
        let mut reached = Some(0);
        while let Some(after) = reached {
            reached =
                self.queries().rows(sql, params![after, ROWS_PER_READ], &mut visit_row)?.pop();
        }
        Ok(())
    }

    fn remove_content(&mut self, digests: &[Digest], since: Timestamp) -> Result<()> {
        let sql = "DELETE FROM content WHERE digest = ? AND stored_at < ?";
        digests.chunks(PIECES_PER_WRITE).try_for_each(|digests| {
            self.write_briefly(|connection| {
                ensure_is_folded(connection)?;
                let mut remove = connection.prepare_cached(sql)?;
                for digest in digests {
                    remove.execute(params![digest.0, codec::nanos(since)])?;
                }
                Ok(())
            })
        })
    }

    fn remove_sessions(&mut self, project: &Project, sessions: &[SessionId]) -> Result<()> {
        ensure_is_folded(&self.connection)?;
        let key = |name| Tables(&self.connection).named(project, name).transpose();
        let keys = sessions.iter().filter_map(key).collect::<Result<Vec<_>>>()?;
        self.remove_keyed(&keys)
    }

    fn bury(&mut self, tombstones: &[Tombstone]) -> Result<()> {
        self.write_aside(|connection| tombstones::insert(connection, tombstones))
    }

    fn tombstones(&self, marks: &[Mark]) -> Result<Vec<Tombstone>> {
        tombstones::among(&self.connection, marks)
    }

    fn tombstones_after(&self, mark: Option<Mark>, most: usize) -> Result<Vec<Tombstone>> {
        tombstones::after(&self.connection, mark, most)
    }

    fn flush_log(&mut self) -> Result<()> {
        self.empty_log().map(drop)
    }

    fn compact(&mut self, goes_on: &dyn Fn() -> bool) -> Result<()> {
        self.return_space(goes_on)?;
        self.forget_removed(goes_on)?;
        self.return_space(goes_on)
    }

    fn scrub(&mut self) -> Result<()> {
        // A block has the terms of several texts, and they cannot be told apart.
        self.write_aside(|connection| Tables(connection).reset_index())?;
        self.rewrite()
    }
}

impl SqliteStore {
    /// Then stands back for as long as it took, since SQLite has no queue for its writers.
    fn write_briefly<T>(&mut self, work: impl FnOnce(&Connection) -> Result<T>) -> Result<T> {
        let (done, took) = self.write_aside(|connection| {
            let start = Instant::now();
            Ok((work(connection)?, start.elapsed()))
        })?;
        self.empty_log_within(LOG_WAIT)?;
        thread::sleep(took);
        Ok(done)
    }
}

/// Until then the sessions do not show all that is in use.
fn ensure_is_folded(connection: &Connection) -> Result<()> {
    match Tables(connection).backlog()? {
        Backlog::None => Ok(()),
        _ => Err(StoreError::Database(
            "another version of Wakeline is folding the store; prune with the newest".to_owned(),
        )),
    }
}
