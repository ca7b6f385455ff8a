//! A resource is sent once for any number of records. Its labels are copied to each of them, and
//! its attributes to each root span, so both are kept small.

use std::cell::Cell;

use serde_json::{Map, Value};
use wakeline_model::Labels;

use super::limits::shorten;
use crate::json::Read;
use crate::otlp::exported;

const LARGEST: usize = 16 << 10;
/// Roughly what a value takes in memory beside its text.
const VALUE_SIZE: usize = 64;
const LONGEST_LABEL: usize = 512;

/// The process that sent some records.
pub(in crate::otlp) struct Resource {
    pub(in crate::otlp) service: String,
    pub(super) labels: Labels,
    pub(in crate::otlp) session: Option<String>,
    pub(super) attributes: Map<String, Value>,
    untold_cuts: Cell<usize>,
}

impl Resource {
    pub(in crate::otlp) fn new(attributes: Map<String, Value>) -> Self {
        let label = |key: &&str| {
            let mut text = Value::from(attributes.get(*key)?.text()?);
            shorten(&mut text, LONGEST_LABEL);
            text.string()
        };
        let first = |keys: &[&str]| keys.iter().find_map(label);
        let environment = first(&["deployment.environment.name", "deployment.environment"]);
        let pid = attributes.get("process.pid").and_then(Read::count);
        let labels = Labels {
            agent: first(&["gen_ai.agent.name"]),
            agent_id: first(&["gen_ai.agent.id"]),
            guessed_agent: first(&["service.name"])
                .filter(|name| !name.starts_with("unknown_service"))
                .or_else(|| first(&["openinference.project.name"])),
            user: first(&["user.id", "enduser.id"]),
            host: first(&["host.name"]),
            pid: pid.and_then(|pid| pid.try_into().ok()),
            tags: environment.map(|it| ("environment".to_owned(), it)).into_iter().collect(),
            ..Labels::default()
        };
        let service = first(&["service.name"]).unwrap_or_default();
        let session = first(&["gen_ai.conversation.id", "session.id"]);
        let (attributes, cuts) = those_that_fit(attributes);
        Self { service, labels, session, attributes, untold_cuts: Cell::new(cuts) }
    }

    /// How many attributes were left out, for the first who asks.
    pub(in crate::otlp) fn take_cuts(&self) -> usize {
        self.untold_cuts.take()
    }

    /// All that Wakeline knew of a session that it exported.
    pub(in crate::otlp) fn exported_labels(&self) -> Option<Labels> {
        serde_json::from_str(self.attributes.get(exported::LABELS)?.as_str()?).ok()
    }
}

/// Also returns how many do not.
fn those_that_fit(mut attributes: Map<String, Value>) -> (Map<String, Value>, usize) {
    let (given, mut room) = (attributes.len(), LARGEST);
    attributes.retain(|key, value| {
        let left = room.checked_sub(key.len() + size(value));
        room = left.unwrap_or(room);
        left.is_some()
    });
    let kept = attributes.len();
    if kept < given {
        // A clone of the old map would have room for all that it held.
        attributes = attributes.into_iter().collect();
        let remark = format!("[truncated: {kept} of {given} attributes kept]");
        attributes.insert("truncated".to_owned(), remark.into());
    }
    (attributes, given - kept)
}

fn size(value: &Value) -> usize {
    let inside = match value {
        Value::String(text) => text.len(),
        Value::Array(items) => items.iter().map(size).sum(),
        Value::Object(fields) => fields.iter().map(|(key, it)| key.len() + size(it)).sum(),
        _ => 0,
    };
    VALUE_SIZE + inside
}
