//! The means to delete. What goes, and when, is decided above the store.

use jiff::Timestamp;
use wakeline_model::{BlobKind, Digest, Mark, Project, SessionId};

use crate::{Result, Tombstone};

/// None of these but [`Self::scrub`] keeps another writer waiting for long.
pub trait Upkeep {
    /// Those that have a session.
    fn projects(&self) -> Result<Vec<Project>>;

    /// Each name that starts so, with its value.
    fn bookmarks(&self, prefix: &str) -> Result<Vec<(String, String)>>;

    /// Fails while the sessions do not show all that was folded, as in a rebuild.
    fn ensure_is_whole(&self) -> Result<()>;

    fn footprint(&self) -> Result<Footprint>;

    /// Of all projects, in any order.
    fn visit_content(&self, visit: &mut dyn FnMut(Stock)) -> Result<()>;

    /// Spares what has been in a batch at `since` or later, whether or not it was new then.
    fn remove_content(&mut self, digests: &[Digest], since: Timestamp) -> Result<()>;

    /// With every revision of their observations, all that is derived from those, and their
    /// resolutions, deliveries and alerts. Their content stays.
    fn remove_sessions(&mut self, project: &Project, sessions: &[SessionId]) -> Result<()>;

    /// From now on `append` ignores what they cover. Of two with one mark, the later `until` holds.
    fn bury(&mut self, tombstones: &[Tombstone]) -> Result<()>;

    fn tombstones(&self, marks: &[Mark]) -> Result<Vec<Tombstone>>;

    /// In order of mark. `None` starts at the first.
    fn tombstones_after(&self, mark: Option<Mark>, most: usize) -> Result<Vec<Tombstone>>;

    /// Empties the log of recent writes, if the store has one and no reader needs it.
    fn flush_log(&mut self) -> Result<()>;

    /// Has the search index forget what was removed, and returns the free space, for as long as it
    /// `goes_on`.
    fn compact(&mut self, goes_on: &dyn Fn() -> bool) -> Result<()>;

    /// Leaves no byte of what was removed, in the search index either.
    fn scrub(&mut self) -> Result<()>;
}

/// In bytes on disk, without the space that is free and not yet returned.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Footprint {
    pub total: u64,
    /// The search index's part of that.
    pub index: u64,
}

/// A piece of content, without its bytes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Stock {
    pub digest: Digest,
    pub kind: BlobKind,
    /// Compressed.
    pub bytes: u32,
}
