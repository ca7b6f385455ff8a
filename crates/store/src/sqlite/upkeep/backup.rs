use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use rusqlite::Connection;

use crate::sqlite::SqliteStore;
use crate::{Result, StoreError};

impl SqliteStore {
    /// Copies the store as it is at one moment into an empty file, and checks the copy. Writers
    /// go on meanwhile.
    pub fn back_up(&self, file: &Path) -> Result<()> {
        let file = std::path::absolute(file)?;
        self.connection.execute("VACUUM INTO CAST(? AS TEXT)", [file.as_os_str().as_bytes()])?;
        let copy = Connection::open(file)?;
        // The mode is not copied, and is otherwise set only by a migration.
        copy.execute_batch("PRAGMA journal_mode = WAL")?;
        match copy.pragma_query_value(None, "quick_check", |row| row.get::<_, String>(0))? {
            verdict if verdict == "ok" => Ok(()),
            verdict => Err(StoreError::Damaged(verdict)),
        }
    }
}
