//! Conversations as an instrumented agent exports them: each model span repeats the history.

use std::time::{SystemTime, UNIX_EPOCH};

use bytes::Bytes;
use opentelemetry_proto::tonic::collector::trace::v1::ExportTraceServiceRequest;
use opentelemetry_proto::tonic::common::v1::any_value::Value as Any;
use opentelemetry_proto::tonic::common::v1::{AnyValue, KeyValue};
use opentelemetry_proto::tonic::resource::v1::Resource;
use opentelemetry_proto::tonic::trace::v1::{ResourceSpans, ScopeSpans, Span};
use prost::Message as _;
use serde_json::{Value, json};

use super::chat::MODEL;
use super::text::Writer;
use super::turn::{TOOL, Turn};

pub(crate) const STEPS: usize = 50;
const SYSTEM_BYTES: usize = 2_000;
const RESULT_BYTES: usize = 970;
const STEP_NANOS: u64 = 1_000_000_000;

#[derive(Clone, Copy, strum::Display)]
pub(crate) enum Dialect {
    #[strum(to_string = "GenAI")]
    GenAi,
    OpenInference,
}

/// One request's body, and what it holds.
pub(crate) struct Export {
    pub(crate) body: Bytes,
    pub(crate) conversations: u64,
    pub(crate) spans: u64,
    pub(crate) output_tokens: u64,
}

enum Message {
    Text { role: &'static str, text: String },
    Call(Turn),
    Result { call_id: String, text: String },
}

impl Export {
    /// A conversation for each seed.
    pub(crate) fn of(dialect: Dialect, seeds: std::ops::Range<u64>) -> Self {
        let conversations = seeds.end - seeds.start;
        let spans: Vec<_> = seeds.flat_map(|seed| conversation(dialect, seed)).collect();
        let count = spans.len() as u64;
        let attributes = vec![text("service.name", "bench")];
        let resource_spans = vec![ResourceSpans {
            resource: Some(Resource { attributes, ..Resource::default() }),
            scope_spans: vec![ScopeSpans { spans, ..ScopeSpans::default() }],
            ..ResourceSpans::default()
        }];
        Self {
            body: ExportTraceServiceRequest { resource_spans }.encode_to_vec().into(),
            conversations,
            spans: count,
            output_tokens: conversations * (0..STEPS).map(output_tokens).sum::<usize>() as u64,
        }
    }
}

fn output_tokens(step: usize) -> usize {
    30 + step
}

/// The model spans, and then their parent.
fn conversation(dialect: Dialect, seed: u64) -> Vec<Span> {
    let mut writer = Writer::new(seed);
    let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_nanos() as u64;
    let span = |first_step: usize, steps: usize| Span {
        trace_id: u128::from(seed + 1).to_be_bytes().into(),
        start_time_unix_nano: now - (STEPS - first_step) as u64 * STEP_NANOS,
        end_time_unix_nano: now - (STEPS - first_step - steps) as u64 * STEP_NANOS - STEP_NANOS / 2,
        ..Span::default()
    };
    // Phoenix wants span ids to be unique across traces.
    let id = |step: usize| Vec::from(((seed + 1) << 8 | step as u64).to_be_bytes());
    let mut history = vec![
        Message::Text { role: "system", text: Writer::new(u64::MAX).prose(SYSTEM_BYTES) },
        Message::Text { role: "user", text: writer.prose(200) },
    ];
    let mut spans = Vec::new();
    for step in 0..STEPS {
        let turn = Turn::invent(&mut writer);
        let result =
            Message::Result { call_id: turn.call_id.clone(), text: writer.prose(RESULT_BYTES) };
        let reply = Message::Call(turn);
        spans.push(Span {
            name: format!("chat {MODEL}"),
            span_id: id(step),
            parent_span_id: id(STEPS),
            attributes: dialect.call(&history, &reply, step),
            ..span(step, 1)
        });
        history.extend([reply, result]);
    }
    let (name, attributes) = ("invoke_agent coder".to_owned(), vec![dialect.agent()]);
    spans.push(Span { name, span_id: id(STEPS), attributes, ..span(0, STEPS) });
    spans
}

impl Dialect {
    fn agent(self) -> KeyValue {
        match self {
            Self::GenAi => text("gen_ai.operation.name", "invoke_agent"),
            Self::OpenInference => text("openinference.span.kind", "AGENT"),
        }
    }

    fn call(self, history: &[Message], reply: &Message, step: usize) -> Vec<KeyValue> {
        let (input, output) = (550 + 300 * step, output_tokens(step));
        match self {
            Self::GenAi => vec![
                text("gen_ai.operation.name", "chat"),
                text("gen_ai.provider.name", "openai"),
                text("gen_ai.request.model", MODEL),
                number("gen_ai.usage.input_tokens", input),
                number("gen_ai.usage.output_tokens", output),
                text("gen_ai.input.messages", Value::from_iter(history.iter().map(Message::json))),
                text("gen_ai.output.messages", json!([reply.json()])),
            ],
            Self::OpenInference => {
                let mut attributes = vec![
                    text("openinference.span.kind", "LLM"),
                    text("llm.provider", "openai"),
                    text("llm.model_name", MODEL),
                    number("llm.token_count.prompt", input),
                    number("llm.token_count.completion", output),
                ];
                for (index, message) in history.iter().enumerate() {
                    attributes.extend(message.flat(&format!("llm.input_messages.{index}")));
                }
                attributes.extend(reply.flat("llm.output_messages.0"));
                attributes
            }
        }
    }
}

impl Message {
    fn json(&self) -> Value {
        let said = |text| json!({ "type": "text", "content": text });
        match self {
            Self::Text { role, text } => json!({ "role": role, "parts": [said(text)] }),
            Self::Call(Turn { text, call_id, arguments }) => {
                let call = json!({ "type": "tool_call", "id": call_id, "name": TOOL, "arguments": arguments });
                json!({ "role": "assistant", "parts": [said(text), call] })
            }
            Self::Result { call_id, text } => {
                let result =
                    json!({ "type": "tool_call_response", "id": call_id, "response": text });
                json!({ "role": "tool", "parts": [result] })
            }
        }
    }

    fn flat(&self, prefix: &str) -> Vec<KeyValue> {
        let fields: Vec<(&str, &str)> = match self {
            Self::Text { role, text } => vec![("role", role), ("content", text)],
            Self::Call(Turn { text, call_id, arguments }) => vec![
                ("role", "assistant"),
                ("content", text),
                ("tool_calls.0.tool_call.id", call_id),
                ("tool_calls.0.tool_call.function.name", TOOL),
                ("tool_calls.0.tool_call.function.arguments", arguments),
            ],
            Self::Result { call_id, text } => {
                vec![("role", "tool"), ("tool_call_id", call_id), ("content", text)]
            }
        };
        fields.into_iter().map(|(key, it)| text(&format!("{prefix}.message.{key}"), it)).collect()
    }
}

pub(super) fn text(key: &str, value: impl ToString) -> KeyValue {
    attribute(key, Any::StringValue(value.to_string()))
}

fn number(key: &str, value: usize) -> KeyValue {
    attribute(key, Any::IntValue(value as i64))
}

fn attribute(key: &str, value: Any) -> KeyValue {
    KeyValue {
        key: key.to_owned(),
        value: Some(AnyValue { value: Some(value) }),
        ..KeyValue::default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_span_is_about_36_kb() {
        for dialect in [Dialect::GenAi, Dialect::OpenInference] {
            let export = Export::of(dialect, 0..1);
            let bytes = export.body.len() as u64 / export.spans;
            assert!((35_000..42_000).contains(&bytes), "{dialect}: {bytes}");
        }
    }
}
