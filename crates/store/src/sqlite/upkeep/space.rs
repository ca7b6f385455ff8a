//! Gives space back to the file system.

use std::thread;
use std::time::{Duration, Instant};

use rusqlite::Connection;

use crate::sqlite::{ASIDE_PATIENCE, SqliteStore};
use crate::{Result, StoreError};

const PAGES_PER_WRITE: u32 = 128;
/// Writers wait while the log waits for its readers.
const LOG_PATIENCE: Duration = Duration::from_millis(20);

impl SqliteStore {
    /// Returns whether it could.
    pub(super) fn empty_log(&self) -> Result<bool> {
        let checkpoint = |mode| {
            let sql = format!("PRAGMA wal_checkpoint({mode})");
            self.connection.query_row(&sql, [], |row| row.get(0).map(|is_busy: bool| !is_busy))
        };
        // This one does the copying, and holds up nobody.
        checkpoint("PASSIVE")?;
        self.with_patience(LOG_PATIENCE, || Ok(checkpoint("TRUNCATE")?))
    }

    pub(super) fn return_space(&mut self, goes_on: &dyn Fn() -> bool) -> Result<()> {
        let free: u32 =
            self.connection.pragma_query_value(None, "freelist_count", |it| it.get(0))?;
        // It works only as its rows are read.
        let shrink = |connection: &Connection| {
            Ok(connection.pragma(None, "incremental_vacuum", PAGES_PER_WRITE, |_| Ok(()))?)
        };
        let mut writes = (0..free.div_ceil(PAGES_PER_WRITE)).take_while(|_| goes_on());
        writes.try_for_each(|_| self.write_briefly(shrink))
    }

    /// Pages keep old bytes in their gaps, so only a file that is written anew is sure to have none.
    pub(super) fn rewrite(&self) -> Result<()> {
        let sql = "PRAGMA temp_store = FILE; VACUUM; PRAGMA temp_store = MEMORY;";
        self.with_patience(ASIDE_PATIENCE, || Ok(self.connection.execute_batch(sql)?))?;
        if !self.empty_log_within(ASIDE_PATIENCE)? {
            let why = "another process is still reading what was removed";
            return Err(StoreError::Database(why.to_owned()));
        }
        Ok(())
    }

    /// Returns whether it could.
    pub(super) fn empty_log_within(&self, patience: Duration) -> Result<bool> {
        let start = Instant::now();
        while !self.empty_log()? {
            if start.elapsed() > patience {
                return Ok(false);
            }
            thread::sleep(LOG_PATIENCE);
        }
        Ok(true)
    }
}
