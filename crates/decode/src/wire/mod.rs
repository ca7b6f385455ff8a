//! Content encodings and stream framings. Nothing here knows about models.

mod aws_events;
mod documents;
mod encoding;
mod framer;
mod framing;
pub mod http;
mod sse;

use serde_json::{Value, json};

use crate::json::Grow;

pub(crate) use encoding::ContentDecoder;
pub use encoding::{decompress, decompress_within};
pub(crate) use framer::Framer;
pub(crate) use framing::Framing;

#[derive(Debug, PartialEq)]
pub(crate) enum Frame {
    /// The body is a stream, even if no event of it ever arrives whole.
    Opened,
    Event(Event),
    /// Bare JSON: the whole body, or one line of many.
    Document(Value),
    /// A frame that was lost, and why.
    Corrupt(String),
}

#[derive(Debug, PartialEq)]
pub(crate) struct Event {
    /// Empty where the framing gives none.
    pub name: String,
    pub data: Value,
}

impl Event {
    /// What OpenAI's streams send in place of JSON, as their last event.
    const DONE: &str = "[DONE]";
    const ERROR: &str = "error";

    pub(crate) fn unnamed(data: Value) -> Self {
        Self { name: String::new(), data }
    }

    pub(crate) fn named(name: &str, data: Value) -> Self {
        Self { name: name.to_owned(), data }
    }

    /// An event whose data repeats its name as its `type`.
    pub(crate) fn typed(name: &str, fields: Value) -> Self {
        let mut data = json!({"type": name});
        data.overlay(fields);
        Self::named(name, data)
    }

    pub(crate) fn done() -> Self {
        Self::unnamed(Self::DONE.into())
    }

    /// The `type` in the data, or else the event's name.
    pub(crate) fn kind(&self) -> &str {
        self.data["type"].as_str().unwrap_or(&self.name)
    }

    pub(crate) fn is_done(&self) -> bool {
        self.data == Self::DONE
    }

    pub(crate) fn is_error(&self) -> bool {
        self.name == Self::ERROR
    }
}
