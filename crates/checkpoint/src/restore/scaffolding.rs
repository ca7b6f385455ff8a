use std::collections::{BTreeMap, btree_map};
use std::hash::{BuildHasher, RandomState};

use rustix::fs::FileType;
use serde::{Deserialize, Serialize};

use super::disk::Disk;
use super::folder::Folder;
use crate::{Change, Entry, RESTORE_PREFIX, RelPath, Result};

/// What a restore has in the workspace only while it works: a temporary file, and the right to
/// write in read-only folders. It is noted before it goes up, so anyone can take it down.
#[derive(Serialize, Deserialize)]
pub(super) struct Scaffolding {
    pub(super) temporary: String,
    /// Each folder that is worked in, outermost first, with the mode to leave it in.
    folders: Vec<(Option<RelPath>, u32)>,
}

impl Scaffolding {
    /// `edits` are in the order of their paths, or delete only.
    pub(super) fn around(disk: &Disk, edits: &[Change]) -> Result<Self> {
        let mut folders = BTreeMap::new();
        for Change { path, after, .. } in edits {
            if let Some(Entry::Folder { mode }) = after {
                folders.insert(Some(path.clone()), *mode);
            }
            if let btree_map::Entry::Vacant(parent) = folders.entry(path.parent()) {
                parent.insert(disk.folder_of(path)?.mode()?);
            }
        }
        let temporary = format!("{RESTORE_PREFIX}{:016x}", RandomState::new().hash_one(()));
        Ok(Self { temporary, folders: folders.into_iter().collect() })
    }

    pub(super) fn put_up(&self, disk: &Disk) -> Result<()> {
        for (path, mode) in self.folders.iter().filter(|(_, mode)| writable(*mode) != *mode) {
            if let Some(folder) = disk.open(path.as_ref())? {
                switch_mode(&folder, *mode, writable(*mode))?;
            }
        }
        Ok(())
    }

    /// Also makes durable what was done in the folders.
    pub(super) fn take_down(&self, disk: &Disk) -> Result<()> {
        for (path, mode) in self.folders.iter().rev() {
            let Some(folder) = disk.open(path.as_ref())? else { continue };
            if let Some(leftover) = folder.stat(self.temporary.as_bytes())? {
                folder.remove(
                    self.temporary.as_bytes(),
                    FileType::from_raw_mode(leftover.st_mode).is_dir(),
                )?;
            }
            switch_mode(&folder, writable(*mode), *mode)?;
            folder.sync()?;
        }
        Ok(())
    }
}

/// A folder's mode while it is worked in.
pub(super) fn writable(mode: u32) -> u32 {
    mode | 0o700
}

/// Any other mode than `from` is someone else's doing, and stays.
fn switch_mode(folder: &Folder, from: u32, to: u32) -> Result<()> {
    if from != to && folder.mode()? == from { folder.set_mode(to) } else { Ok(()) }
}
