use std::io;
use std::path::{Path, PathBuf};

use super::folder::Folder;
use crate::error::Doing;
use crate::{Error, RelPath, Result};

/// A workspace as it is on disk.
pub(super) struct Disk {
    root: PathBuf,
    /// Called before each write of a restore, so that a test can fail it or meddle.
    pub(super) before_write: Box<dyn Fn() -> io::Result<()> + Send + Sync>,
}

impl Disk {
    pub(super) fn new(root: &Path) -> Self {
        Self { root: root.to_owned(), before_write: Box::new(|| Ok(())) }
    }

    /// Walks from the root, through real folders only. `None` if there is no such way.
    pub(super) fn open(&self, path: Option<&RelPath>) -> Result<Option<Folder<'_>>> {
        let mut folder = Folder::root(self, &self.root)?;
        for name in path.into_iter().flat_map(RelPath::names) {
            let Some(inner) = folder.enter(name)? else { return Ok(None) };
            folder = inner;
        }
        Ok(Some(folder))
    }

    pub(super) fn folder_of(&self, path: &RelPath) -> Result<Folder<'_>> {
        self.open(path.parent().as_ref())?.ok_or_else(|| Error::Changed(path.clone()))
    }

    pub(super) fn write<T, E: Into<io::Error>>(
        &self,
        action: &'static str,
        path: &Path,
        write: impl FnOnce() -> Result<T, E>,
    ) -> Result<T> {
        let written = (self.before_write)().and_then(|()| write().map_err(E::into));
        written.doing(action, path)
    }
}
