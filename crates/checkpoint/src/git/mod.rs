//! Reads what a snapshot needs of a git repository. Writes nothing, and heeds no `GIT_*` variable.

mod config;
mod position;

use std::fs;
use std::path::{Path, PathBuf};

pub(crate) use self::config::Config;
pub use self::position::GitPosition;
use crate::path::path_of;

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
    Some(file.parent()?.join(path_of(text.strip_prefix(prefix)?.trim_ascii())))
}

/// Opening a FIFO would block.
pub(crate) fn read_regular(path: &Path) -> Option<Vec<u8>> {
    path.is_file().then(|| fs::read(path).ok())?
}
