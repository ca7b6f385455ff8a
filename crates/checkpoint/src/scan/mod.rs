//! The first pass of a snapshot: names and `stat` only, so that a tree can be refused before
//! anything is stored.

mod access;
mod stamp;
mod walk;

use std::fmt;
use std::path::PathBuf;

pub(crate) use self::access::{Miss, describe, open_folder};
pub(crate) use self::stamp::{Identity, Stamp};
pub(crate) use self::walk::Walk;
use crate::{Entry, RelPath};

/// Few enough names for a thread to take on, and enough to be worth its while.
pub(crate) const NAMES_PER_TASK: usize = 256;

pub(crate) struct Scan {
    /// The root is the first, and each comes before those that it holds.
    pub(crate) folders: Vec<Folder>,
}

pub(crate) struct Folder {
    pub(crate) path: PathBuf,
    pub(crate) stamp: Stamp,
    /// In order of name.
    pub(crate) children: Vec<Child>,
}

pub(crate) struct Child {
    pub(crate) name: Box<[u8]>,
    pub(crate) stamp: Stamp,
    pub(crate) found: Found,
}

pub(crate) enum Found {
    /// A regular file, until the second pass has read it.
    Unread,
    /// Its place among the scan's folders.
    Listed(usize),
    Known(Entry),
    Gone,
}

impl Scan {
    /// The ctime of the path, or of as much of it as is there.
    pub(crate) fn nearest_ctime(&self, path: &RelPath) -> i64 {
        let mut folder = &self.folders[0];
        for name in path.names() {
            match folder.child(name) {
                Some(Child { found: Found::Listed(place), .. }) => folder = &self.folders[*place],
                Some(Child { found: Found::Gone, .. }) | None => break,
                Some(child) => return child.stamp.ctime,
            }
        }
        folder.stamp.ctime
    }
}

impl fmt::Debug for Scan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Scan").finish_non_exhaustive()
    }
}

impl Folder {
    fn child(&self, name: &[u8]) -> Option<&Child> {
        let place = self.children.binary_search_by(|child| (*child.name).cmp(name)).ok()?;
        self.children.get(place)
    }
}

impl From<Option<Entry>> for Found {
    fn from(entry: Option<Entry>) -> Self {
        entry.map_or(Self::Gone, Self::Known)
    }
}
