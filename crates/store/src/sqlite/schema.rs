//! Opens the file, and brings it to the current format.

use std::fs::{File, OpenOptions};
use std::io;
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;
use std::time::Duration;

use rusqlite::config::DbConfig;
use rusqlite::{Connection, OpenFlags, TransactionBehavior};

use crate::{Result, StoreError};

/// The format version of a file is the number of these that it has been through. A released
/// migration is never edited.
const MIGRATIONS: &[&str] = &[
    include_str!("migrations/1.sql"),
    include_str!("migrations/2.sql"),
    include_str!("migrations/3.sql"),
    include_str!("migrations/4.sql"),
    include_str!("migrations/5.sql"),
    include_str!("migrations/6.sql"),
    include_str!("migrations/7.sql"),
];
const APPLICATION_ID: i32 = i32::from_be_bytes(*b"wake");
pub(super) const BUSY_TIMEOUT: Duration = Duration::from_secs(2);

/// `synchronous = NORMAL` may lose the last commits to a power cut, but never the file. On
/// macOS that holds only with `checkpoint_fullfsync`, as a plain `fsync` stops at the drive's cache.
const SETTINGS: &str = "
    PRAGMA synchronous = NORMAL;
    PRAGMA checkpoint_fullfsync = ON;
    PRAGMA cache_size = -4096;
    PRAGMA wal_autocheckpoint = 8192;
    PRAGMA journal_size_limit = 33554432;
    PRAGMA temp_store = MEMORY;";

pub(super) fn open(path: &Path) -> Result<Connection> {
    open_with(path, MIGRATIONS)
}

pub(super) fn open_as_it_is(path: &Path) -> Result<Connection> {
    // A read-only connection would leave its journal's files behind.
    let connection = Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_WRITE)?;
    connection.busy_timeout(BUSY_TIMEOUT)?;
    pending(&connection, MIGRATIONS)?;
    Ok(connection)
}

fn open_with(path: &Path, migrations: &[&str]) -> Result<Connection> {
    // SQLite gives its journal the mode of the file.
    match private_file().create_new(true).open(path) {
        Err(error) if error.kind() != io::ErrorKind::AlreadyExists => return Err(error.into()),
        _ => {}
    }
    let mut connection = Connection::open(path)?;
    connection.busy_timeout(BUSY_TIMEOUT)?;
    connection.set_prepared_statement_cache_capacity(64);
    // Or a statement is compiled again whenever its `LIMIT` or `GLOB` is bound.
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_QPSG, true)?;
    if !pending(&connection, migrations)?.is_empty() {
        // SQLite does not wait for a lock when it changes the journal mode.
        let turn: File = private_file().create(true).open(path.with_extension("lock"))?;
        turn.lock()?;
        migrate(&mut connection, migrations)?;
    }
    connection.execute_batch(SETTINGS)?;
    Ok(connection)
}

fn migrate(connection: &mut Connection, migrations: &[&str]) -> Result<()> {
    connection.execute_batch("PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = WAL;")?;
    let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    for migration in pending(&transaction, migrations)? {
        transaction.execute_batch(migration)?;
    }
    transaction.pragma_update(None, "application_id", APPLICATION_ID)?;
    transaction.pragma_update(None, "user_version", migrations.len() as u32)?;
    Ok(transaction.commit()?)
}

fn pending<'a>(connection: &Connection, migrations: &'a [&'a str]) -> Result<&'a [&'a str]> {
    let (application, version, has_tables): (i32, u32, bool) = connection.query_row(
        "SELECT application_id, user_version, EXISTS (SELECT 1 FROM sqlite_schema)
         FROM pragma_application_id, pragma_user_version",
        [],
        |row| row.try_into(),
    )?;
    if has_tables && application != APPLICATION_ID {
        return Err(StoreError::Foreign);
    }
    let known = migrations.len() as u32;
    migrations.get(version as usize..).ok_or(StoreError::NewerFormat { found: version, known })
}

fn private_file() -> OpenOptions {
    let mut options = OpenOptions::new();
    options.write(true).mode(0o600);
    options
}

#[cfg(test)]
mod tests {
    use super::*;

    const FIRST: &str = "CREATE TABLE notes (text); INSERT INTO notes VALUES ('kept');";
    const SECOND: &str = "ALTER TABLE notes ADD COLUMN extra DEFAULT 'added';";

    fn text(connection: &Connection, sql: &str) -> String {
        connection.query_row(sql, [], |row| row.get(0)).unwrap()
    }

    #[test]
    fn an_old_file_is_migrated_and_a_newer_one_refused() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("db");
        open_with(&path, &[FIRST]).unwrap();
        let migrated = open_with(&path, &[FIRST, SECOND]).unwrap();
        assert_eq!(text(&migrated, "SELECT text || ' ' || extra FROM notes"), "kept added");
        let refusal = open_with(&path, &[FIRST]).unwrap_err();
        assert!(matches!(refusal, StoreError::NewerFormat { found: 2, known: 1 }));
    }

    #[test]
    fn a_failed_migration_changes_nothing() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("db");
        open_with(&path, &[FIRST]).unwrap();
        assert!(open_with(&path, &[FIRST, "DELETE FROM notes; NONSENSE;"]).is_err());
        assert_eq!(text(&open_with(&path, &[FIRST]).unwrap(), "SELECT text FROM notes"), "kept");
    }

    #[test]
    fn another_programs_database_is_left_alone() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("db");
        Connection::open(&path).unwrap().execute_batch(FIRST).unwrap();
        assert!(matches!(open(&path), Err(StoreError::Foreign)));
    }

    #[test]
    fn a_new_file_can_be_shared_and_can_shrink() {
        let folder = tempfile::tempdir().unwrap();
        let connection = open(&folder.path().join("db")).unwrap();
        let modes =
            "SELECT journal_mode || auto_vacuum FROM pragma_journal_mode, pragma_auto_vacuum";
        assert_eq!(text(&connection, modes), "wal2");
    }
}
