//! What is just within a parser's limits must not be past the store's.

use std::fs;
use std::ops::RangeInclusive;

use serde_json::{Value, json};

use super::nested;
use crate::support::chat::{self, PATH};
use crate::support::server::JSON;
use crate::support::{Answer, Call, User, column};

const AROUND_THE_LIMIT: RangeInclusive<usize> = 100..=130;

/// With arrays of this many levels in place of `"@"`.
fn deepened(json: &Value, levels: usize) -> String {
    json.to_string().replace(r#""@""#, &nested(levels))
}

/// An export reads every observation and all content.
fn count_exported(me: &User, kind: &str) -> usize {
    me.text(&["export", "--format", "jsonl"]).matches(&format!(r#""type":"{kind}""#)).count()
}

#[test]
fn a_call_of_any_depth_can_be_read_back() {
    let me = User::new();
    let proxy = me.proxy();
    let marked = json!({"type": "text", "text": "hi", "cache_control": {"deep": "@"}});
    let messages = [json!("@"), json!([marked])].map(|it| json!({"role": "user", "content": it}));
    let request = json!({"model": "gpt-4o", "deep": "@", "messages": messages});
    for levels in AROUND_THE_LIMIT {
        let function = json!({"name": "shell", "arguments": nested(levels)});
        let asking =
            json!({"role": "assistant", "tool_calls": [{"id": "c", "function": function}]});
        let saying = json!({"role": "assistant", "content": "hello", "deep": "@"});
        for message in [asking, saying] {
            let reply = json!({"choices": [{"message": message, "finish_reason": "stop"}]});
            let call = Call::new(PATH, deepened(&request, levels)).in_session("deep");
            proxy.exchange(call, Answer::json(200, deepened(&reply, levels)));
        }
    }
    let (call, answer) = chat::hello();
    proxy.exchange(call, answer);
    assert_eq!(count_exported(&me, "model_call"), 2 * AROUND_THE_LIMIT.count() + 1);
}

#[test]
fn an_event_or_a_span_of_any_depth_can_be_read_back() {
    let me = User::new();
    let server = me.serve(&[]);
    let event =
        json!({"type": "tool_call", "session_id": "s", "name": "a", "arguments": "@", "more": "@"});
    let mut stored = 0;
    for levels in AROUND_THE_LIMIT {
        let reply = server.post("/api/v1/events", &[JSON], deepened(&event, levels));
        stored += usize::from(reply.status == 200);
        let attributes = [
            ("gen_ai.operation.name", "execute_tool".to_owned()),
            ("gen_ai.tool.call.arguments", nested(levels)),
        ];
        let body = one_span(levels, 1_780_000_000_000_000_000, &attributes);
        assert_eq!(server.post("/v1/traces", &[JSON], body).json(), json!({}));
        stored += 1;
    }
    assert_eq!(count_exported(&me, "tool_call"), stored);
}

#[test]
fn a_time_at_the_end_of_the_calendar_is_moved_to_2200() {
    let me = User::new();
    let (server, time) = (me.serve(&[]), "9999-12-30T22:00:00Z");
    let action = json!({"event_type": "actions", "session_id": "agentops", "init_timestamp": time});
    for (path, body) in [
        (
            "/api/v1/events",
            json!({"type": "thought", "session_id": "event", "text": "hm", "time": time})
                .to_string(),
        ),
        ("/v2/create_events", json!({"events": [action]}).to_string()),
        ("/v1/traces", one_span(1, u64::MAX, &[])),
    ] {
        assert_eq!(server.post(path, &[JSON], body).status, 200);
    }
    let message = json!({"id": "m", "content": "hi"});
    let line =
        json!({"type": "assistant", "sessionId": "log", "timestamp": time, "message": message});
    fs::write(me.sandbox.workspace().join("log.jsonl"), format!("{line}\n")).unwrap();
    me.text(&["import", "log.jsonl"]);
    let expected = ["2200-01-01T00:00:00Z"; 4];
    assert_eq!(column(&me.json(&["sessions"]), "started_at"), json!(expected));
}

fn one_span(id: usize, unix_nanos: u64, attributes: &[(&str, String)]) -> String {
    let attributes =
        attributes.iter().map(|(key, it)| json!({"key": key, "value": {"stringValue": it}}));
    let (id, attributes) = (id.to_string(), Value::from_iter(attributes));
    let span = json!({"traceId": id, "spanId": id, "startTimeUnixNano": unix_nanos, "attributes": attributes});
    json!({"resourceSpans": [{"scopeSpans": [{"spans": [span]}]}]}).to_string()
}
