//! Takes a snapshot: scans, reads what has changed, and stores the tree.

mod cache;
mod capture;
mod dates;
mod file;

use std::num::NonZero;
use std::sync::Arc;
use std::{io, thread};

use jiff::Timestamp;
use rayon::ThreadPoolBuilder;
use serde::{Deserialize, Serialize};

pub(crate) use self::cache::StatCache;
pub use self::cache::recode_bucket;
pub(crate) use self::file::FileReader;
use crate::error::Doing;
use crate::scan::{Scan, Walk};
use crate::tree::Nodes;
use crate::vault::Intake;
use crate::vault::pins::Pin;
use crate::{Change, DatedChange, GitPosition, RelPath, Result, Skipped, TreeId, Workspace};

/// More would only wait for the disk and the database.
const MOST_THREADS: usize = 8;

/// Its JSON is part of the stored format.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Snapshot {
    pub tree: TreeId,
    pub started_at: Timestamp,
    /// How many files and links it holds.
    pub files: u64,
    pub git: Option<GitPosition>,
    /// What is oversized or unreadable.
    pub unheld: Vec<(RelPath, Skipped)>,
    /// What it saw, and when it was done. A stored one no longer knows.
    #[serde(skip)]
    sight: Option<(Arc<Scan>, Timestamp)>,
}

impl Snapshot {
    /// The caller must keep collection away until this returns; from then on the tree is pinned.
    /// Also says whether that pin is new.
    pub(crate) fn take(workspace: &Workspace, included: &[RelPath]) -> Result<(Self, bool)> {
        let threads = thread::available_parallelism().map_or(1, NonZero::get).min(MOST_THREADS);
        let pool = ThreadPoolBuilder::new().num_threads(threads).build().map_err(io::Error::other);
        let pool = pool.doing("start threads to read", workspace.root())?;
        pool.install(|| Self::take_in_pool(workspace, included))
    }

    fn take_in_pool(workspace: &Workspace, included: &[RelPath]) -> Result<(Self, bool)> {
        let (root, vault, started_at) = (workspace.root(), workspace.vault(), Timestamp::now());
        let (git, file_bytes) = (GitPosition::of(root), vault.limits().file_bytes);
        let (scan, cache) = rayon::join(
            || Walk::new(root, vault.limits(), included).run(workspace.rules()),
            || StatCache::load(&vault.connection(), root, started_at, file_bytes),
        );
        let (mut scan, cache, intake) = (scan?, cache?, Intake::new(vault)?);
        capture::read_files(&mut scan, &FileReader { file_bytes, intake: Some(&intake) }, &cache)?;

        let mut nodes = Nodes::default();
        let tree = capture::build_tree(&scan, &mut nodes);
        let (files, unheld) = capture::take_stock(&scan, root)?;
        let is_newly_pinned = intake.finish(|connection| {
            nodes.store(connection, tree)?;
            cache.save(connection, root)?;
            workspace.lease().add(connection, &Pin::Tree(tree))
        })?;
        let sight = Some((Arc::new(scan), Timestamp::now()));
        Ok((Self { tree, started_at, files, git, unheld, sight }, is_newly_pinned))
    }

    /// Dates the changes that lead to it from an `earlier` one.
    pub(crate) fn date(&self, changes: Vec<Change>, earlier: &Self) -> Vec<DatedChange> {
        match &self.sight {
            Some((scan, ended_at)) => dates::date(changes, scan, &(earlier.started_at..=*ended_at)),
            None => changes.into_iter().map(|change| DatedChange { change, at: None }).collect(),
        }
    }

    pub(crate) fn as_stored(&self) -> Self {
        Self { sight: None, ..self.clone() }
    }
}
