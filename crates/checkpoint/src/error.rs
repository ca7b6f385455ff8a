use std::io;
use std::path::{Path, PathBuf};

use crate::RelPath;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{folder} is {what}")]
    Fenced { folder: PathBuf, what: &'static str },
    #[error("{folder} has more than {limit} files or folders that are not ignored")]
    TooManyFiles { folder: PathBuf, limit: u64 },
    #[error("{folder} has more than {limit} bytes in files that are not ignored")]
    TooManyBytes { folder: PathBuf, limit: u64 },
    #[error("the checkpoints that must stay in {vault} do not fit its quota of {quota} bytes")]
    OverQuota { vault: PathBuf, quota: u64 },
    #[error("`{0}` is not a path inside the workspace and outside `.git`")]
    BadPath(String),
    #[error("{0:?} is not one pattern in the syntax of `.gitignore`")]
    BadPattern(String),
    #[error("another rollback is under way in {0}")]
    Restoring(PathBuf),
    #[error("{0} is no longer as the safety checkpoint holds it")]
    Changed(RelPath),
    #[error("{vault} has format {found} and this Wakeline knows up to {known}; upgrade Wakeline")]
    NewerFormat { vault: PathBuf, found: u32, known: u32 },
    #[error("a checkpoint's data is damaged or gone: {0}")]
    Damaged(String),
    #[error("cannot {action} {path}: {cause}")]
    Io { action: &'static str, path: PathBuf, cause: io::Error },
    #[error("cannot write out a checkpoint's content: {0}")]
    Output(io::Error),
    #[error("the database of checkpoints failed: {0}")]
    Database(String),
}

impl Error {
    /// Whether the workspace itself is unfit, so that trying again will not help.
    pub fn is_refusal(&self) -> bool {
        matches!(self, Self::Fenced { .. } | Self::TooManyFiles { .. } | Self::TooManyBytes { .. })
    }
}

impl From<rusqlite::Error> for Error {
    fn from(error: rusqlite::Error) -> Self {
        Self::Database(error.to_string())
    }
}

impl From<serde_json::Error> for Error {
    fn from(error: serde_json::Error) -> Self {
        Self::Damaged(error.to_string())
    }
}

/// Says what was being done to which path when a system call failed.
pub(crate) trait Doing<T> {
    fn doing(self, action: &'static str, path: impl AsRef<Path>) -> Result<T>;
}

impl<T, E: Into<io::Error>> Doing<T> for Result<T, E> {
    fn doing(self, action: &'static str, path: impl AsRef<Path>) -> Result<T> {
        self.map_err(|cause| Error::Io { action, path: path.as_ref().into(), cause: cause.into() })
    }
}
