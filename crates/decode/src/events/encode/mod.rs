//! Writes a session as events, which decode to the same session.

mod call;
mod session;
mod step;

use serde::Serialize;
use serde_json::{Map, Value};
use wakeline_model::{SessionId, Source};

pub use self::call::CallContent;
pub use self::session::{ending, last_sign, marks, opening};
pub use self::step::{Content, StepContent, step};
use super::kind::Kind;
use super::scope::Exported;
use crate::json::Read;

/// An event's fields, in the order in which they are written.
struct Draft(Map<String, Value>);

impl Draft {
    fn new(kind: Kind, session: &SessionId) -> Self {
        Self(Map::new()).with("type", kind.name()).with("session_id", session)
    }

    /// Leaves out a null.
    fn with(self, name: &str, value: impl Serialize) -> Self {
        self.with_if(name, value, |value| !value.is_null())
    }

    /// Leaves out what is empty, zero or false as well.
    fn with_any(self, name: &str, value: impl Serialize) -> Self {
        self.with_if(name, value, |value| !value.is_blank() && *value != 0 && *value != false)
    }

    fn with_if(mut self, name: &str, value: impl Serialize, is_worth: fn(&Value) -> bool) -> Self {
        let value = serde_json::to_value(value).ok().filter(is_worth);
        self.0.extend(value.map(|value| (name.to_owned(), value)));
        self
    }

    fn finish(self, exported: Exported) -> Value {
        self.with("wakeline", exported).0.into()
    }
}

impl Exported {
    fn seen_by(sources: &[Source]) -> Self {
        Self { sources: sources.to_vec(), ..Self::default() }
    }
}
