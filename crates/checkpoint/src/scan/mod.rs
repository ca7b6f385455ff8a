//! The first pass of a snapshot: names and `stat` only, so that a tree can be refused before
//! anything is stored.

mod access;
mod stamp;
mod walk;

use std::path::PathBuf;
use std::{fmt, iter};

pub(crate) use self::access::{Miss, describe, open_folder};
pub(crate) use self::stamp::{CLOCK_GRAIN, Identity, Stamp};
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
    /// The ctimes from the root down to the path, or to as much of it as is there.
    pub(crate) fn ctimes(&self, path: &RelPath) -> impl Iterator<Item = i64> {
        let root = &self.folders[0];
        let below = path.names().scan(Some(root), |folder, name| {
            let child = folder.take()?.child(name)?;
            match child.found {
                Found::Listed(place) => *folder = Some(&self.folders[place]),
                Found::Gone => return None,
                Found::Unread | Found::Known(_) => {}
            }
            Some(child.stamp.ctime)
        });
        iter::once(root.stamp.ctime).chain(below)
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
