//! What spans and log events become. Those of real frameworks are tested in the scenarios.

mod agents;
mod cloudflare;
mod conventions;
mod encoding;
mod usage;

use serde_json::{Value, json};

use crate::import::jsonl;
use crate::support::User;

const NOON: u64 = 1_780_000_000_000_000_000;
const TRACE: &str = "0af7651916cd43dd8448eb211c80319c";

fn nanos(second: u64) -> String {
    (NOON + second * 1_000_000_000).to_string()
}

fn attributes(fields: Value) -> Value {
    let Value::Object(fields) = fields else { return json!([]) };
    fields.into_iter().map(|(key, value)| json!({"key": key, "value": any(value)})).collect()
}

fn any(value: Value) -> Value {
    match value {
        Value::Bool(it) => json!({"boolValue": it}),
        Value::Number(it) => json!({"intValue": it.to_string()}),
        Value::String(it) => json!({"stringValue": it}),
        structure => json!({"stringValue": structure.to_string()}),
    }
}

/// `ids` are its own and its parent's, which is 0 for none.
fn span(ids: (u8, u8), name: &str, seconds: (u64, u64), fields: Value) -> Value {
    json!({
        "traceId": TRACE, "spanId": format!("{:016x}", ids.0), "parentSpanId": format!("{:016x}", ids.1),
        "name": name, "startTimeUnixNano": nanos(seconds.0), "endTimeUnixNano": nanos(seconds.1),
        "attributes": attributes(fields),
    })
}

/// A model call that lasts a second.
pub(crate) fn chat(ids: (u8, u8), second: u64, tokens: (u64, u64), more: Value) -> Value {
    let mut fields = json!({
        "gen_ai.operation.name": "chat", "gen_ai.request.model": "gpt-4o",
        "gen_ai.usage.input_tokens": tokens.0, "gen_ai.usage.output_tokens": tokens.1,
    });
    fields.as_object_mut().unwrap().extend(more.as_object().cloned().unwrap_or_default());
    span(ids, "chat gpt-4o", (second, second + 1), fields)
}

fn event(name: &str, second: u64, fields: Value) -> Value {
    json!({"eventName": name, "timeUnixNano": nanos(second), "attributes": attributes(fields)})
}

pub(crate) fn traces(spans: &[Value]) -> Value {
    json!({"resourceSpans": [{"scopeSpans": [{"spans": spans}]}]})
}

fn logs(events: &[Value]) -> Value {
    json!({"resourceLogs": [{"scopeLogs": [{"logRecords": events}]}]})
}

impl User {
    fn who_received(requests: &[Value]) -> Self {
        let me = Self::new();
        requests.iter().for_each(|request| me.receive(request));
        me
    }

    fn receive(&self, request: &Value) {
        self.save("request.json", jsonl([request]));
        let said = self.import();
        assert!(!said.contains("wakeline: "), "{said}");
    }

    fn usage(&self) -> Value {
        self.json(&["token", "--period", "all"])["total"]["usage"].take()
    }
}
