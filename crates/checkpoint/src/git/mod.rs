//! Reads what a snapshot needs of a git repository. Writes nothing, and heeds no `GIT_*` variable.

mod config;
mod position;

use std::fs;
use std::path::{Path, PathBuf};

pub(crate) use self::config::Config;
pub use self::position::GitPosition;
use crate::path::path_of;

/// Git too passes over a larger file of patterns.
const LARGEST_FILE: u64 = 100 << 20;

pub(crate) struct Repository {
    /// The top of its working tree.
    pub(crate) root: PathBuf,
    /// Has `HEAD` and the index.
    pub(crate) git_folder: PathBuf,
    /// Has what linked worktrees share: the branches, the settings and `info/exclude`.
    pub(crate) common_folder: PathBuf,
}

impl Repository {
    pub(crate) fn holding(folder: &Path) -> Option<Self> {
        folder.ancestors().find_map(Self::at)
    }

    pub(crate) fn at(root: &Path) -> Option<Self> {
        let dot_git = root.join(".git");
        let git_folder = follow(&dot_git, b"gitdir:").unwrap_or(dot_git);
        git_folder.join("HEAD").is_file().then(|| Self {
            root: root.to_owned(),
            common_folder: follow(&git_folder.join("commondir"), b"")
                .unwrap_or_else(|| git_folder.clone()),
            git_folder,
        })
    }

    pub(crate) fn index(&self, config: &Config) -> Option<gix_index::File> {
        let path = Some(self.git_folder.join("index")).filter(|path| path.is_file())?;
        let skip_checksum = true;
        gix_index::File::at(path, config.hash, skip_checksum, Default::default()).ok()
    }
}

/// Reads a file that says where a folder is.
fn follow(file: &Path, prefix: &[u8]) -> Option<PathBuf> {
    let text = read_regular(file)?;
    Some(file.parent()?.join(folder_after(prefix, &text)?))
}

/// The folder in such a file's text.
pub fn folder_after<'a>(prefix: &[u8], text: &'a [u8]) -> Option<&'a Path> {
    Some(path_of(text.strip_prefix(prefix)?.trim_ascii()))
}

/// Opening a FIFO would block.
pub(crate) fn read_regular(path: &Path) -> Option<Vec<u8>> {
    let is_fit = path.metadata().is_ok_and(|it| it.is_file() && it.len() <= LARGEST_FILE);
    is_fit.then(|| fs::read(path).ok())?
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_huge_file_is_not_read() {
        let file = tempfile::NamedTempFile::new().unwrap();
        assert!(read_regular(file.path()).is_some());
        file.as_file().set_len(LARGEST_FILE + 1).unwrap();
        assert!(read_regular(file.path()).is_none());
    }
}
