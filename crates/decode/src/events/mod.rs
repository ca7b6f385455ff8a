//! Wakeline's own events: the open format that users write and `export` writes. It is a public
//! interface, described by `docs/events.md` and `docs/events.schema.json`: only ever add to it.

mod activity;
mod call;
mod clock;
mod compression;
mod decoder;
pub mod encode;
mod fields;
mod kind;
mod messages;
mod scope;
mod session;
mod split;

use serde_json::Value;

pub use self::decoder::{Decoded, Decoder, Rejection};
pub use self::fields::EventError;
use self::kind::{Kind, TYPE};
pub use self::split::{is_unfinished, split};

/// Whether a record of a file is one of these events. A synonym for its type, such as `tool`, is
/// too common a word to go by alone.
pub(crate) fn is_event(record: &Value) -> bool {
    let Some(word) = TYPE.iter().find_map(|name| record[name].as_str()) else { return false };
    let has_session = ["session_id", "sessionId"].iter().any(|name| !record[name].is_null());
    Kind::named(word).is_some_and(|kind| has_session || word == kind.name())
}
