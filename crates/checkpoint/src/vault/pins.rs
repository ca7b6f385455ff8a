//! What collection must spare: what a live process is using, what a restore's journal needs, and
//! what the vault's owner asks for.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::{fmt, fs, io};

use rusqlite::{Connection, params};
use serde::{Deserialize, Serialize};

use super::lock::Lock;
use super::{LEASES, paths_in};
use crate::error::Doing;
use crate::path::{bytes_of, path_of};
use crate::{CheckpointId, ObjectId, Result, TreeId, Vault};

/// Its JSON is part of the stored format.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Pin {
    /// With the rest of its series.
    Checkpoint(CheckpointId),
    Tree(TreeId),
    Content(ObjectId),
}

/// Pins that last as long as it does. Its file is made, and others' are judged, only in a write
/// transaction, so none is ever seen before it is locked.
pub(crate) struct Lease {
    folder: PathBuf,
    file: OnceLock<(tempfile::TempPath, Lock)>,
}

/// Gives the names of series.
#[derive(Clone)]
pub(super) struct Spared(pub(super) Arc<dyn Fn() -> io::Result<Vec<String>> + Send + Sync>);

impl fmt::Debug for Spared {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Spared")
    }
}

impl Lease {
    pub(crate) fn new(vault: &Vault) -> Self {
        Self { folder: vault.folder.join(LEASES), file: OnceLock::new() }
    }

    /// Says whether the pin is new.
    pub(crate) fn add(&self, connection: &Connection, pin: &Pin) -> Result<bool> {
        insert(connection, true, self.file(connection)?, pin)
    }

    pub(crate) fn remove(&self, connection: &Connection, pin: &Pin) -> Result<()> {
        let key = params![bytes_of(self.file(connection)?), serde_json::to_string(pin)?];
        connection.execute("DELETE FROM pins WHERE is_leased AND owner = ? AND pin = ?", key)?;
        Ok(())
    }

    fn file(&self, connection: &Connection) -> Result<&Path> {
        if let Some((path, _)) = self.file.get() {
            return Ok(path);
        }
        expire_leases(connection, &self.folder)?;
        let file = tempfile::NamedTempFile::new_in(&self.folder).doing("write in", &self.folder)?;
        let lock = Lock::exclusive(file.path())?;
        Ok(&self.file.get_or_init(|| (file.into_temp_path(), lock)).0)
    }
}

/// Sets the pins of a workspace's journal, which outlast the process.
pub(crate) fn replace(connection: &Connection, owner: &Path, pins: &[Pin]) -> Result<()> {
    release(connection, false, owner)?;
    pins.iter().try_for_each(|pin| insert(connection, false, owner, pin).map(drop))
}

pub(super) fn asked_for(vault: &Vault) -> Result<Vec<Pin>> {
    let Some(Spared(names)) = &vault.spared else { return Ok(Vec::new()) };
    let names = names().doing("learn what must stay in", &vault.folder)?;
    let lasts = names.iter().filter_map(|series| vault.last_of(series).transpose());
    lasts.map(|last| Ok(Pin::Checkpoint(last?.id))).collect()
}

pub(super) fn in_force(connection: &Connection, vault: &Vault) -> Result<Vec<Pin>> {
    expire_leases(connection, &vault.folder.join(LEASES))?;
    let mut select = connection.prepare("SELECT DISTINCT pin FROM pins")?;
    let pins = select.query_map([], |row| row.get::<_, String>(0))?;
    pins.map(|pin| Ok(serde_json::from_str(&pin?)?)).collect()
}

fn expire_leases(connection: &Connection, folder: &Path) -> Result<()> {
    for file in paths_in(folder)? {
        if Lock::if_free(&file)?.is_some() {
            // Its owner may be removing it too.
            let _ = fs::remove_file(file);
        }
    }
    let mut select = connection.prepare("SELECT DISTINCT owner FROM pins WHERE is_leased = 1")?;
    let owners: Vec<Vec<u8>> = select.query_map([], |row| row.get(0))?.collect::<Result<_, _>>()?;
    let mut ended = owners.iter().map(|owner| path_of(owner)).filter(|file| !file.exists());
    ended.try_for_each(|file| release(connection, true, file))
}

fn insert(connection: &Connection, is_leased: bool, owner: &Path, pin: &Pin) -> Result<bool> {
    let row = params![is_leased, bytes_of(owner), serde_json::to_string(pin)?];
    Ok(connection.prepare_cached("INSERT OR IGNORE INTO pins VALUES (?, ?, ?)")?.execute(row)? > 0)
}

fn release(connection: &Connection, is_leased: bool, owner: &Path) -> Result<()> {
    let key = params![is_leased, bytes_of(owner)];
    connection.execute("DELETE FROM pins WHERE is_leased = ? AND owner = ?", key)?;
    Ok(())
}
