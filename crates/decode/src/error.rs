use crate::values::MOST_VALUES;

/// What could not be decoded. It never quotes a body, so it is safe to store and to log.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum DecodeError {
    #[error("unknown content encoding {0:?}")]
    UnknownEncoding(String),
    #[error("the {encoding} body is corrupt: {cause}")]
    CorruptEncoding { encoding: &'static str, cause: String },
    #[error("the decoded body is over the limit of {} MiB", .limit >> 20)]
    TooLarge { limit: usize },
    #[error("the compression window is over the limit of {} MiB", .limit >> 20)]
    WindowTooLarge { limit: usize },
    #[error("a frame of the stream is corrupt: {0}")]
    CorruptFrame(String),
    #[error("invalid JSON: {0}")]
    InvalidJson(String),
    #[error("nested more than 127 levels deep")]
    TooDeep,
    #[error("over the limit of {} million values", MOST_VALUES / 1_000_000)]
    TooManyValues,
    #[error("not an OTLP export request: {0}")]
    InvalidOtlp(String),
    #[error("invalid UTF-8 at byte {offset}")]
    InvalidUtf8 { offset: usize },
}
