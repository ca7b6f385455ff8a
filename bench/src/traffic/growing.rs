//! Input of one shape, in any size.

use anyhow::Result;
use bytes::Bytes;
use opentelemetry_proto::tonic::collector::trace::v1::ExportTraceServiceRequest;
use opentelemetry_proto::tonic::trace::v1::{ResourceSpans, ScopeSpans, Span};
use prost::Message as _;
use serde_json::{Value, json};

use super::Client;
use super::chat::{MODEL, PATH};
use super::spans::text;
use super::text::Writer;

/// What a long request or reply ends in.
pub(crate) const LAST_WORDS: &str = "that-is-all";
/// With a number after it, it asks the scripted model for a [`stream`] of that many events.
pub(super) const EVENTS_QUERY: &str = "events=";

/// The SDKs' largest.
const BATCH: usize = 512;
const START_SECOND: u64 = 1_780_000_000;
const NANOS: u64 = 1_000_000_000;

pub(crate) struct Call {
    path: String,
    body: String,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Trace {
    Flat,
    /// Each span is the child of the next.
    Chain,
    /// Flat, and the latest first.
    Reversed,
}

impl Call {
    pub(crate) fn with_long_message(bytes: usize) -> Self {
        Self::saying([Writer::new(0).prose(bytes) + " " + LAST_WORDS])
    }

    pub(crate) fn with_many_messages(count: usize) -> Self {
        let mut writer = Writer::new(0);
        Self::saying((1..count).map(|_| writer.prose(100)).chain([LAST_WORDS.to_owned()]))
    }

    pub(crate) fn for_long_stream(events: usize) -> Self {
        Self {
            path: format!("{PATH}?{EVENTS_QUERY}{events}"),
            ..Self::saying(["Go on.".to_owned()])
        }
    }

    pub(crate) async fn send(self, client: &mut Client) -> Result<()> {
        client.post(&self.path, self.body).await.map(drop)
    }

    fn saying(texts: impl IntoIterator<Item = String>) -> Self {
        let turns = texts.into_iter().zip(["user", "assistant"].into_iter().cycle());
        let messages: Value =
            turns.map(|(text, role)| json!({ "role": role, "content": text })).collect();
        let body = json!({ "model": MODEL, "messages": messages }).to_string();
        Self { path: PATH.to_owned(), body }
    }
}

impl Trace {
    /// The requests for a trace of this many tool calls.
    pub(crate) fn batches(self, spans: usize) -> Vec<Bytes> {
        let count = spans as u64;
        let mut spans = Vec::from_iter((1..=count).map(|number| self.span(number, count)));
        if self == Self::Reversed {
            spans.reverse();
        }
        spans.chunks(BATCH).map(export).collect()
    }

    /// They end in the order of their numbers.
    fn span(self, number: u64, count: u64) -> Span {
        let (parent, start) = match self {
            Self::Chain => (number + 1, START_SECOND - number),
            Self::Flat | Self::Reversed => (count + 1, START_SECOND + number - 1),
        };
        // Two spans of one name, one inside the other, would be one call.
        let tool = if number.is_multiple_of(2) { "read" } else { "grep" };
        Span {
            trace_id: vec![1; 16],
            span_id: number.to_be_bytes().into(),
            parent_span_id: parent.to_be_bytes().into(),
            name: format!("execute_tool {tool}"),
            start_time_unix_nano: start * NANOS,
            end_time_unix_nano: (START_SECOND + number) * NANOS,
            attributes: vec![
                text("gen_ai.operation.name", "execute_tool"),
                text("gen_ai.tool.name", tool),
                text(
                    "gen_ai.tool.call.arguments",
                    json!({ "command": Writer::new(number).command() }),
                ),
            ],
            ..Span::default()
        }
    }
}

/// The model calls of one session, as lines of Wakeline's events.
pub(crate) fn events(count: usize) -> String {
    let mut writer = Writer::new(0);
    let event = |number: u64| {
        let event = json!({
            "type": "model_call", "session_id": "long", "id": number, "time": START_SECOND + number,
            "model": MODEL, "output": writer.prose(100),
            "usage": { "input_tokens": 100, "output_tokens": 25 },
        });
        event.to_string() + "\n"
    };
    (0..count as u64).map(event).collect()
}

/// It takes no time to make, so that only the proxy's is measured.
pub(super) fn stream(events: usize) -> String {
    let event = |text: &str| {
        let choice = json!({ "index": 0, "delta": { "content": text } });
        format!("data: {}\n\n", json!({ "model": MODEL, "choices": [choice] }))
    };
    [event("word ").repeat(events), event(LAST_WORDS), "data: [DONE]\n\n".to_owned()].concat()
}

fn export(spans: &[Span]) -> Bytes {
    let scope_spans = vec![ScopeSpans { spans: spans.to_vec(), ..ScopeSpans::default() }];
    let resource_spans = vec![ResourceSpans { scope_spans, ..ResourceSpans::default() }];
    ExportTraceServiceRequest { resource_spans }.encode_to_vec().into()
}
