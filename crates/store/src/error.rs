use std::io;

#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    #[error("it has format {found} and this Wakeline knows up to {known}; upgrade Wakeline")]
    NewerFormat { found: u32, known: u32 },
    #[error("it is another program's database")]
    Foreign,
    #[error("a stored record is damaged: {0}")]
    Damaged(String),
    #[error("its worker is {0}")]
    OtherWorker(String),
    #[error("{0}")]
    Database(String),
    #[error(transparent)]
    Io(#[from] io::Error),
}

impl From<rusqlite::Error> for StoreError {
    fn from(error: rusqlite::Error) -> Self {
        Self::Database(error.to_string())
    }
}

impl From<serde_json::Error> for StoreError {
    fn from(error: serde_json::Error) -> Self {
        Self::Damaged(error.to_string())
    }
}
