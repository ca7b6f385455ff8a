//! Keeps the vault within its quota, and clears up after snapshots that failed or were killed.

use std::fs;
use std::path::PathBuf;

use rusqlite::Connection;

use super::lock::Lock;
use super::marks::Marks;
use super::{OBJECTS, SCRATCH, objects, paths_in, pins};
use crate::error::Doing;
use crate::snapshot::StatCache;
use crate::{Error, ObjectId, Result, Vault};

/// Room is made for more than the next snapshot, as a collection reads every tree.
const SHARE_OF_QUOTA_KEPT: f64 = 0.9;

impl Vault {
    /// The bytes that count towards the quota.
    pub fn size(&self) -> Result<u64> {
        size(&self.connection())
    }

    /// While this is held, nothing leaves the vault.
    pub(crate) fn defer_collection(&self) -> Result<Lock> {
        Lock::shared(&self.collection_lock())
    }

    /// Drops the oldest checkpoints until it fits. Drops none if that could not be enough.
    pub(crate) fn enforce_quota(&self) -> Result<()> {
        let quota = self.limits.quota_bytes;
        if self.size()? <= quota {
            return Ok(());
        }
        let turn = Lock::exclusive(&self.collection_lock())?;
        while self.size()? > quota {
            if !self.collect(&turn, Some(quota))? {
                return Err(Error::OverQuota { vault: self.folder.to_path_buf(), quota });
            }
        }
        Ok(())
    }

    pub(crate) fn sweep_after_kill(&self) -> Result<()> {
        let has_scratch = || paths_in(&self.folder.join(SCRATCH)).map(|it| !it.is_empty());
        if has_scratch()?
            && let Some(turn) = Lock::if_free(&self.collection_lock())?
            && has_scratch()?
        {
            self.collect(&turn, None)?;
        }
        Ok(())
    }

    /// Removes what nothing refers to, unless a snapshot is under way.
    pub(crate) fn sweep(&self) -> Result<()> {
        let turn = Lock::if_free(&self.collection_lock())?;
        turn.map_or(Ok(()), |turn| self.collect(&turn, None).map(drop))
    }

    /// Says whether anything went.
    pub(super) fn collect(&self, _turn: &Lock, quota: Option<u64>) -> Result<bool> {
        let asked_for = if quota.is_some() { pins::asked_for(self)? } else { Vec::new() };
        let has_removed = self.write(|connection| {
            let pins = [pins::in_force(connection, self)?, asked_for].concat();
            let mut marks = Marks::of_essentials(connection, &pins)?;
            let budget = match quota.filter(|&quota| marks.marked_bytes <= quota) {
                Some(quota) => budget(quota, marks.total_bytes, size(connection)?),
                None => u64::MAX,
            };
            let dropped = marks.fill(budget)?;
            let mut delete = connection.prepare("DELETE FROM checkpoints WHERE id = ?")?;
            dropped
                .iter()
                .flat_map(|it| &it.ids)
                .try_for_each(|id| delete.execute([id]).map(drop))?;
            let mut delete = connection.prepare("DELETE FROM objects WHERE id = ?")?;
            marks.unmarked.keys().try_for_each(|id| delete.execute([id]).map(drop))?;
            StatCache::forget(connection, &marks.unmarked)?;
            Ok(!dropped.is_empty() || !marks.unmarked.is_empty())
        })?;
        self.return_space().map(|()| has_removed)
    }

    fn return_space(&self) -> Result<()> {
        let connection = self.connection();
        for file in paths_in(&self.folder.join(OBJECTS))? {
            let name = file.file_name().unwrap_or_default().as_encoded_bytes();
            if let Ok(id) = hex::FromHex::from_hex(name)
                && !objects::has(&connection, ObjectId(id))?
            {
                fs::remove_file(&file).doing("remove", &file)?;
            }
        }
        for left in paths_in(&self.folder.join(SCRATCH))? {
            let remove = if left.is_dir() { fs::remove_dir_all } else { fs::remove_file };
            remove(&left).doing("remove", &left)?;
        }
        // Each works only as its rows are read.
        connection.pragma_query(None, "incremental_vacuum", |_| Ok(()))?;
        Ok(connection.pragma(None, "wal_checkpoint", "TRUNCATE", |_| Ok(()))?)
    }

    pub(super) fn collection_lock(&self) -> PathBuf {
        self.folder.join("collect.lock")
    }
}

/// Marks count bytes of content, and the quota counts bytes on disk.
fn budget(quota: u64, content_bytes: u64, disk_bytes: u64) -> u64 {
    (quota as f64 * SHARE_OF_QUOTA_KEPT * content_bytes as f64 / disk_bytes as f64) as u64
}

fn size(connection: &Connection) -> Result<u64> {
    let sql = "SELECT page_count * page_size
                      + (SELECT ifnull(sum(file_bytes), 0) FROM objects WHERE file_bytes IS NOT NULL)
               FROM pragma_page_count, pragma_page_size";
    Ok(connection.query_row(sql, [], |row| row.get(0)).map(i64::cast_unsigned)?)
}
