//! A folder of which snapshots are taken.

use std::os::fd::BorrowedFd;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Serialize;

use crate::error::Doing;
use crate::path::bytes_of;
use crate::rules::Rules;
use crate::snapshot::FileReader;
use crate::vault::pins::{Lease, Pin};
use crate::{
    Checkpoint, CheckpointId, DatedChange, Entry, Error, RelPath, Result, Snapshot, Vault,
};

/// What it snapshots, keeps or holds is safe from collection for as long as it lives.
#[derive(Clone)]
pub struct Workspace {
    root: PathBuf,
    vault: Vault,
    fence: Fence,
    lease: Arc<Lease>,
}

/// The folders that are no workspace.
#[derive(Debug, Clone)]
pub struct Fence {
    /// The user's, which also has git's global settings.
    pub home: Option<PathBuf>,
    /// Wakeline's data. It is skipped if it lies in a workspace.
    pub own: PathBuf,
}

impl Vault {
    pub fn workspace(&self, root: &Path, fence: &Fence) -> Result<Workspace> {
        let root = root.canonicalize().doing("find", root)?;
        if let Some(what) = fence.objection(&root, self) {
            return Err(Error::Fenced { folder: root, what });
        }
        let lease = Arc::new(Lease::new(self));
        Ok(Workspace { root, vault: self.clone(), fence: fence.clone(), lease })
    }
}

impl Fence {
    fn objection(&self, root: &Path, vault: &Vault) -> Option<&'static str> {
        let home = self.home.as_ref().and_then(|home| home.canonicalize().ok());
        let is_own = self.own.canonicalize().is_ok_and(|own| own == root);
        let objections = [
            (root.parent().is_none(), "the root of the file system"),
            (home.as_deref() == Some(root), "the home folder"),
            (home.is_some_and(|home| home.starts_with(root)), "above the home folder"),
            (is_own || root.starts_with(vault.folder()), "where Wakeline keeps its data"),
            (RelPath::new(&bytes_of(root)[1..]).is_err(), "part of a `.git` folder"),
        ];
        objections.into_iter().find_map(|(holds, what)| holds.then_some(what))
    }
}

impl Workspace {
    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn vault(&self) -> &Vault {
        &self.vault
    }

    pub fn snapshot(&self) -> Result<Snapshot> {
        self.snapshot_including(&[])
    }

    /// Holds these paths even if they are ignored, but no more of an ignored folder than that.
    pub fn snapshot_including(&self, paths: &[RelPath]) -> Result<Snapshot> {
        self.vault.sweep_after_kill()?;
        self.snapshot_within_quota(paths).inspect_err(|error| {
            if !error.is_refusal() {
                // The first error is the one to tell; the next collection gets what this leaves.
                let _ = self.vault.sweep();
            }
        })
    }

    fn snapshot_within_quota(&self, included: &[RelPath]) -> Result<Snapshot> {
        let (snapshot, is_newly_pinned) = {
            let _turn = self.vault.defer_collection()?;
            Snapshot::take(self, included)?
        };
        let room = self.vault.enforce_quota();
        if room.is_err() && is_newly_pinned {
            self.vault
                .write(|connection| self.lease.remove(connection, &Pin::Tree(snapshot.tree)))?;
        }
        room.map(|()| snapshot)
    }

    /// Gives a snapshot an id, and dates its changes since the last checkpoint of the series.
    pub fn keep(
        &self,
        snapshot: &Snapshot,
        series: Option<&str>,
        note: &impl Serialize,
    ) -> Result<Checkpoint> {
        let _turn = self.vault.defer_collection()?;
        let last = series.map(|series| self.vault.last_of(series)).transpose()?.flatten();
        let changes = last.as_ref().map(|last| self.changes_since(last, snapshot)).transpose()?;
        self.vault.write(|connection| {
            let checkpoint = Checkpoint {
                id: CheckpointId::random(connection)?,
                folder: self.root.clone(),
                series: series.map(str::to_owned),
                snapshot: snapshot.as_stored(),
                note: serde_json::to_value(note)?,
            };
            let base = last.map(|last| last.snapshot.tree);
            checkpoint.insert(connection, base, &changes.unwrap_or_default())?;
            self.lease.add(connection, &Pin::Checkpoint(checkpoint.id.clone()))?;
            Ok(checkpoint)
        })
    }

    /// Keeps the quota from dropping a checkpoint that is about to be used, and its series.
    pub fn hold(&self, checkpoint: &Checkpoint) -> Result<()> {
        self.vault.write(|connection| {
            checkpoint.id.ensure_stored(connection)?;
            self.lease.add(connection, &Pin::Checkpoint(checkpoint.id.clone())).map(drop)
        })
    }

    pub fn changes_since(&self, earlier: &Checkpoint, now: &Snapshot) -> Result<Vec<DatedChange>> {
        Ok(now.date(self.vault.changes(earlier.snapshot.tree, now.tree)?, &earlier.snapshot))
    }

    /// What is now at `path`, which lies in the open `folder`. Knows no ignore rules.
    pub(crate) fn inspect(&self, folder: BorrowedFd<'_>, path: &RelPath) -> Result<Option<Entry>> {
        let reader = FileReader { file_bytes: self.vault.limits().file_bytes, intake: None };
        match reader.read(folder, path.name()) {
            Ok(reading) => Ok(Some(reading.entry)),
            Err(miss) => miss.settle(&self.root.join(path.as_path())),
        }
    }

    pub(crate) fn rules(&self) -> Rules<'_> {
        Rules::above(
            &self.root,
            self.fence.home.as_deref(),
            &[&self.fence.own, self.vault.folder()],
        )
    }

    pub(crate) fn lease(&self) -> &Lease {
        &self.lease
    }
}
