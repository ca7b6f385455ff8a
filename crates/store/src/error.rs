use std::io;

use rusqlite::{ErrorCode, ffi};

#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    #[error("it has format {found} and this Wakeline knows up to {known}; upgrade Wakeline")]
    NewerFormat { found: u32, known: u32 },
    #[error("it is another program's database")]
    Foreign,
    #[error("a stored record is damaged: {0} (run `wakeline store check`)")]
    Damaged(String),
    #[error("the file is damaged: {0} (run `wakeline store check`)")]
    Corrupt(String),
    #[error("the disk is full (make room, or run `wakeline prune --max-size-mb N`)")]
    DiskFull,
    #[error("its worker is {0}")]
    OtherWorker(String),
    #[error("{0}")]
    Database(String),
    #[error(transparent)]
    Io(#[from] io::Error),
}

impl From<rusqlite::Error> for StoreError {
    fn from(error: rusqlite::Error) -> Self {
        // SQLite calls it an I/O error when there is no room for the index of its log.
        let cannot_grow = error.sqlite_extended_error_code() == Some(ffi::SQLITE_IOERR_SHMSIZE);
        match error.sqlite_error_code() {
            Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase) => {
                Self::Corrupt(error.to_string())
            }
            Some(ErrorCode::DiskFull) => Self::DiskFull,
            _ if cannot_grow => Self::DiskFull,
            _ => Self::Database(error.to_string()),
        }
    }
}

impl From<serde_json::Error> for StoreError {
    fn from(error: serde_json::Error) -> Self {
        Self::Damaged(error.to_string())
    }
}
