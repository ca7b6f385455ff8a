//! Opens the vault's database, and makes it if it is new.

use std::path::Path;
use std::time::Duration;

use rusqlite::Connection;

use super::lock::{Lock, private_file};
use crate::{Error, Result};

const FORMAT: u32 = 1;
const DATABASE: &str = "vault.db";
/// Enough to wait out another process's collection.
const PATIENCE: Duration = Duration::from_secs(60);

/// Small pages let the file grow in small steps.
const LAYOUT: &str = "
    PRAGMA page_size = 1024;
    PRAGMA auto_vacuum = INCREMENTAL;
    PRAGMA journal_mode = WAL;";

/// `synchronous = FULL`, as a checkpoint may be the only copy of what a restore overwrites.
const SETTINGS: &str = "
    PRAGMA synchronous = FULL;
    PRAGMA cache_size = -8192;
    PRAGMA journal_size_limit = 4194304;
    PRAGMA temp_store = MEMORY;";

pub(super) fn open(vault: &Path) -> Result<Connection> {
    let path = vault.join(DATABASE);
    // SQLite does not wait for a lock when it changes the journal mode.
    let _turn = Lock::exclusive(&vault.join("open.lock"))?;
    // SQLite gives its journal the mode of the file. Closing one in use would undo its locks.
    if !path.exists() {
        private_file(&path)?;
    }
    let connection = Connection::open(path)?;
    connection.busy_timeout(PATIENCE)?;
    match connection.pragma_query_value(None, "user_version", |row| row.get(0))? {
        0 => connection.execute_batch(&format!(
            "{LAYOUT} BEGIN; {} PRAGMA user_version = {FORMAT}; COMMIT;",
            include_str!("schema.sql")
        ))?,
        FORMAT => {}
        found => return Err(Error::NewerFormat { vault: vault.to_owned(), found, known: FORMAT }),
    }
    connection.execute_batch(SETTINGS)?;
    Ok(connection)
}
