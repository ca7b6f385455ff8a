//! What the vault knows of each workspace's last restore. Its JSON is part of the stored format.

use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;

use rusqlite::{Connection, OptionalExtension, params};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::disk::Disk;
use super::edit;
use super::scaffolding::Scaffolding;
use crate::error::Doing;
use crate::path::bytes_of;
use crate::vault::lock::Lock;
use crate::vault::pins::{self, Pin};
use crate::{Change, CheckpointId, Entry, Error, ObjectId, RelPath, Result, Vault, Workspace};

const LOCKS: &str = "restores";
const RESTORE: &str = "restore";
const SCAFFOLDING: &str = "scaffolding";

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Restore {
    /// The workspace just before it began.
    pub safety: CheckpointId,
    pub edits: Vec<Change>,
    pub is_finished: bool,
    pub note: serde_json::Value,
}

impl Restore {
    /// What a snapshot must include to finish or undo it, as it may have changed what is ignored.
    pub fn paths(&self) -> Vec<RelPath> {
        self.edits.iter().map(|edit| edit.path.clone()).collect()
    }

    /// Both sides of each edit: what it takes to finish, and to undo.
    pub(super) fn contents(&self) -> BTreeSet<ObjectId> {
        let content = |entry: &Entry| match entry {
            Entry::File { content, .. } => Some(*content),
            _ => None,
        };
        self.edits.iter().flat_map(edit::sides).filter_map(content).collect()
    }
}

/// One workspace's journal, locked for as long as this lives. Each write is durable on return.
pub(super) struct Journal {
    vault: Vault,
    root: PathBuf,
    _lock: Lock,
}

impl Journal {
    pub(super) fn lock(workspace: &Workspace) -> Result<Self> {
        let (vault, root) = (workspace.vault().clone(), workspace.root().to_owned());
        let locks = vault.folder().join(LOCKS);
        fs::create_dir_all(&locks).doing("make", &locks)?;
        let lock = Lock::if_free(&locks.join(ObjectId::of(bytes_of(&root)).to_string()))?;
        let _lock = lock.ok_or_else(|| Error::Restoring(root.clone()))?;
        // On macOS a plain sync stops at the drive's cache.
        vault.connection().pragma_update(None, "fullfsync", true)?;
        Ok(Self { vault, root, _lock })
    }

    pub(super) fn restore(&self) -> Result<Option<Restore>> {
        self.read(RESTORE)
    }

    pub(super) fn scaffolding(&self) -> Result<Option<Scaffolding>> {
        Ok(self.read(SCAFFOLDING)?.flatten())
    }

    /// Also keeps all that it needs from the quota.
    pub(super) fn set_restore(&self, disk: &Disk, restore: &Restore) -> Result<()> {
        let contents = restore.contents().into_iter().map(Pin::Content);
        let pins: Vec<_> = contents.chain([Pin::Checkpoint(restore.safety.clone())]).collect();
        self.write(disk, RESTORE, restore, |connection| {
            restore.safety.ensure_stored(connection)?;
            pins::replace(connection, &self.root, &pins)
        })
    }

    pub(super) fn set_scaffolding(
        &self,
        disk: &Disk,
        standing: Option<&Scaffolding>,
    ) -> Result<()> {
        self.write(disk, SCAFFOLDING, &standing, |_| Ok(()))
    }

    fn read<T: DeserializeOwned>(&self, page: &str) -> Result<Option<T>> {
        let select = "SELECT json FROM journals WHERE folder = ? AND page = ?";
        let key = params![bytes_of(&self.root), page];
        let json = self.vault.connection().query_row(select, key, |row| row.get::<_, String>(0));
        Ok(json.optional()?.as_deref().map(serde_json::from_str).transpose()?)
    }

    fn write(
        &self,
        disk: &Disk,
        page: &str,
        value: &impl Serialize,
        also: impl FnOnce(&Connection) -> Result<()>,
    ) -> Result<()> {
        let row = params![bytes_of(&self.root), page, serde_json::to_string(value)?];
        (disk.before_write)().doing("write in", self.vault.folder())?;
        self.vault.write(|connection| {
            connection.execute("INSERT OR REPLACE INTO journals VALUES (?, ?, ?)", row)?;
            also(connection)
        })
    }
}
