//! Snapshots of a folder, their differences, and the way back. Knows files, and nothing of sessions.
//!
//! A [`Workspace`] is scanned under its ignore rules, the files that changed are read, and the
//! result goes into a [`Vault`] as a Merkle tree. A [`Checkpoint`] is such a snapshot with an id.
//!
//! Internal to Wakeline: not a stable API.

mod change;
mod entry;
mod error;
mod git;
mod id;
mod limits;
mod patch;
mod path;
mod restore;
mod rules;
mod scan;
mod snapshot;
mod tree;
mod unpack;
mod vault;
mod workspace;

pub use crate::change::{Change, DatedChange};
pub use crate::entry::{Entry, Skipped};
pub use crate::error::{Error, Result};
pub use crate::git::GitPosition;
pub use crate::id::{CheckpointId, ObjectId, TreeId};
pub use crate::limits::Limits;
pub use crate::patch::Diff;
pub use crate::path::RelPath;
pub use crate::restore::{Blocked, Left, Plan, Protected, Restore, Restorer};
pub use crate::snapshot::Snapshot;
pub use crate::vault::{Checkpoint, Unwanted, Vault};
pub use crate::workspace::{Fence, Workspace};
#[doc(hidden)]
pub use crate::{git::folder_after, snapshot::recode_bucket, tree::recode_node};

/// Starts the names of a restore's temporary files, which no snapshot sees.
const RESTORE_PREFIX: &str = ".wakeline-restore-";
