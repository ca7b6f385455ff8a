use std::fs::{File, OpenOptions, TryLockError};
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;

use crate::Result;
use crate::error::Doing;

/// A lock on a file, until it is dropped or the process ends.
pub(crate) struct Lock(File);

impl Lock {
    pub(crate) fn shared(path: &Path) -> Result<Self> {
        let file = private_file(path)?;
        file.lock_shared().doing("lock", path).map(|()| Self(file))
    }

    pub(crate) fn exclusive(path: &Path) -> Result<Self> {
        let file = private_file(path)?;
        file.lock().doing("lock", path).map(|()| Self(file))
    }

    /// Exclusive, or `None` if someone has it.
    pub(crate) fn if_free(path: &Path) -> Result<Option<Self>> {
        let file = private_file(path)?;
        match file.try_lock() {
            Err(TryLockError::WouldBlock) => Ok(None),
            outcome => outcome.doing("lock", path).map(|()| Some(Self(file))),
        }
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        // Closing is not enough while a child that is being started shares the descriptor.
        let _ = self.0.unlock();
    }
}

pub(super) fn private_file(path: &Path) -> Result<File> {
    OpenOptions::new().append(true).create(true).mode(0o600).open(path).doing("open", path)
}
