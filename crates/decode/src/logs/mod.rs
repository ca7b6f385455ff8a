//! Files of whole conversations: agents' own logs, trajectories, and saved telemetry.
//!
//! [`Splitter`] cuts a file into JSON records, and [`AnyLog`] knows their format and turns them
//! into reports. Decoding the same records again gives the same keys.

mod any;
pub mod atif;
mod chat;
mod claude_code;
mod codex;
mod gemini_cli;
mod opencode;
mod records;
mod telemetry;
mod transcript;

use std::sync::Arc;

use jiff::Timestamp;
use serde_json::Value;
use wakeline_model::Report;

pub use self::any::{AnyLog, Decoded};
pub use self::records::{BadRecord, Record, Splitter};
use crate::json::fingerprint;
use crate::time::parse_time;

/// In the order in which they are tried.
const FORMATS: &[Format] = &[
    claude_code::FORMAT,
    codex::FORMAT,
    gemini_cli::FORMAT,
    opencode::FORMAT,
    telemetry::OTLP,
    atif::FORMAT,
    chat::FORMAT,
    telemetry::EVENTS,
];

/// An id this long is taken to be unique among all logs. Shorter ones are counters.
const UNIQUE_ID_LEN: usize = 16;

pub struct Format {
    pub name: &'static str,
    recognises: fn(&Value) -> bool,
    decoder: fn(&Origin) -> Box<dyn Decoder>,
}

/// What is known of a file beside its content.
#[derive(Clone, Default)]
pub struct Origin {
    /// The time of records that give none.
    pub written_at: Timestamp,
    /// The name of the folder that holds it.
    pub folder: Option<String>,
    /// Its own name, up to the first dot.
    pub stem: String,
    pub media_beside: Option<ReadMedia>,
}

/// Gives the image or sound at a path that a record names.
pub type ReadMedia = Arc<dyn Fn(&str) -> Option<Vec<u8>> + Send + Sync>;

/// Reads the records of one file, in order and from the first.
trait Decoder: Send {
    fn read(&mut self, record: &Record<'_>, out: &mut Vec<Report>) -> Result<(), BadRecord>;

    /// See [`AnyLog::replay`].
    fn replay(&mut self, record: &Record<'_>) {
        // If it is bad, that was said the first time.
        let _ = self.read(record, &mut Vec::new());
    }

    /// See [`AnyLog::flush`].
    fn flush(&self, _out: &mut Vec<Report>) {}
}

impl Format {
    fn of(record: &Value) -> Option<&'static Self> {
        FORMATS.iter().find(|format| (format.recognises)(record))
    }

    pub fn names() -> impl Iterator<Item = &'static str> {
        FORMATS.iter().map(|format| format.name)
    }
}

/// RFC 3339, the same in UTC with no offset, or milliseconds since 1970.
fn time(value: &Value) -> Option<Timestamp> {
    match value {
        Value::String(text) => parse_time(text),
        number => Timestamp::from_millisecond(number.as_i64()?).ok(),
    }
}
