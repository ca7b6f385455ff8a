//! Input with very many of one thing, which must cost no more than its length.

use std::collections::HashSet;

use serde_json::{Value, json};
use wakeline_decode::dataset::atif::{Attachments, Writer};
use wakeline_decode::dataset::{Actor, Conversation, Reply, ToolRun, Turn};
use wakeline_decode::logs::{AnyLog, Decoded, Origin, Record};
use wakeline_decode::{events, otlp, parse_json};
use wakeline_model::{CallSummary, Input, Report, Session, StepId, ToolCall, Totals};

const MANY: usize = 2_000;

fn many(item: impl Fn(usize) -> Value) -> Vec<Value> {
    (0..MANY).map(item).collect()
}

fn read_log(records: &[Value]) -> Vec<Report> {
    let (mut log, mut decoded) = (AnyLog::new(Origin::default()), Decoded::default());
    for (line, record) in (1..).zip(records) {
        log.read(Record { line, text: &record.to_string() }, &mut decoded);
    }
    log.flush(&mut decoded);
    assert!(decoded.bad.is_empty(), "{:?}", decoded.bad);
    decoded.reports
}

#[test]
fn events_on_one_line_of_an_array_that_never_closes() {
    let text = format!("[\n{}\noops\n{{}}", "{},".repeat(MANY));
    let read = events::split(&text).filter_map(|(line, event)| event.ok().map(|_| line));
    assert_eq!(Vec::from_iter(read), [vec![2; MANY], vec![4]].concat());
}

#[test]
fn sub_agents_that_take_turns_in_one_log() {
    let lines = many(|n| {
        let message = json!({"id": n.to_string(), "content": "hi"});
        json!({"type": "assistant", "sessionId": "s", "agentId": n.to_string(), "message": message})
    });
    let reports = read_log(&[lines.clone(), lines].concat());
    let blocks = reports.iter().filter_map(Report::call).map(|call| call.output.len());
    assert_eq!(Vec::from_iter(blocks), vec![2; MANY]);
}

#[test]
fn results_of_one_reply() {
    let calls = many(|n| json!({"id": n.to_string(), "function": {"name": n.to_string()}}));
    let mut messages = vec![json!({"role": "assistant", "tool_calls": calls})];
    messages.extend(many(|n| json!({"role": "tool", "tool_call_id": n.to_string()})));
    let reports = read_log(&[json!({"messages": messages})]);
    let tools = reports.iter().filter_map(Report::activity);
    assert_eq!(tools.filter(|tool| tool.summary.name == tool.summary.call_id).count(), MANY);
}

#[test]
fn sub_agents_of_one_trajectory() {
    let results = many(|n| {
        let reference = json!({"trajectory_id": n.to_string()});
        json!({"source_call_id": n.to_string(), "subagent_trajectory_ref": [reference]})
    });
    let sub_runs =
        many(|n| json!({"trajectory_id": n.to_string(), "steps": [{"source": "agent"}]}));
    let reports = read_log(&[json!({
        "schema_version": "ATIF-v1.8",
        "steps": [{"source": "agent", "observation": {"results": results}}],
        "subagent_trajectories": sub_runs,
    })]);
    let agents = reports.iter().filter_map(|report| report.call()?.sub_agent.as_ref());
    assert_eq!(agents.filter(|agent| agent.caller.as_ref() == Some(&agent.id)).count(), MANY);
}

#[test]
fn counts_of_codex_with_no_reply_between_them() {
    let lines = many(|n| {
        let info = json!({"total_token_usage": {"input_tokens": n + 1}});
        json!({"type": "event_msg", "payload": {"type": "token_count", "info": info}})
    });
    assert_eq!(read_log(&lines).iter().filter_map(Report::call).count(), MANY);
}

#[test]
fn calls_of_opencode_that_are_all_alike() {
    let info = json!({"role": "assistant", "time": {"completed": 1}});
    let message = json!({"info": info, "parts": many(|_| json!({"type": "step-finish"}))});
    let reports = read_log(&[json!({"info": {"id": "s"}, "messages": [message]})]);
    let keys: HashSet<&str> = reports.iter().map(|report| report.key.as_str()).collect();
    assert_eq!(keys.len(), MANY);
    assert!(keys.iter().all(|key| key.len() < 64));
}

#[test]
fn instructions_that_a_span_partly_repeats_in_its_messages() {
    let texts =
        |first: usize| many(|n| json!({"type": "text", "content": (first + n).to_string()}));
    let messages = json!([{"role": "system", "parts": texts(1)}]);
    let attributes = [
        ("gen_ai.operation.name", "chat".to_owned()),
        ("gen_ai.system_instructions", json!(texts(0)).to_string()),
        ("gen_ai.input.messages", messages.to_string()),
    ];
    let attributes = attributes.map(|(key, it)| json!({"key": key, "value": {"stringValue": it}}));
    let span =
        json!({"traceId": "1", "spanId": "1", "startTimeUnixNano": 1, "attributes": attributes});
    let request = json!({"resourceSpans": [{"scopeSpans": [{"spans": [span]}]}]});
    let decoded = otlp::from_json(request.to_string().as_bytes()).unwrap();
    let Input::Whole(prompt) = &decoded.reports[0].call().unwrap().input else {
        panic!("no prompt")
    };
    assert_eq!(prompt.system.len(), MANY + 1);
}

#[test]
fn root_spans_of_one_large_resource() {
    let text = |key: &str, text: &str| json!({"key": key, "value": {"stringValue": text}});
    let long = "x".repeat(1 << 20);
    let attributes = [text("host.name", &long), text("dump", &long), text("service.name", "shop")];
    let id = |n: usize| (n + 1).to_string();
    let spans = many(|n| json!({"traceId": id(n), "spanId": id(n), "startTimeUnixNano": 1}));
    let sent = json!({"resource": {"attributes": attributes}, "scopeSpans": [{"spans": spans}]});
    let decoded = otlp::from_json(json!({"resourceSpans": [sent]}).to_string().as_bytes()).unwrap();
    assert_eq!((decoded.reports.len(), decoded.truncated), (MANY, 2));

    let Report { labels, details, .. } = &decoded.reports[MANY - 1];
    let kept = json!({"service.name": "shop", "truncated": "[truncated: 1 of 3 attributes kept]"});
    assert_eq!(details.attributes["resource"], kept);
    let host = labels.host.as_deref().unwrap();
    assert!(host.len() < 600 && host.contains("[truncated"), "{host}");
}

#[test]
fn a_text_of_over_8_mib_in_a_span() {
    let attributes = json!([{"key": "dump", "value": {"stringValue": "@"}}]);
    let span =
        json!({"traceId": "1", "spanId": "1", "startTimeUnixNano": 1, "attributes": attributes});
    let request = json!({"resourceSpans": [{"scopeSpans": [{"spans": [span]}]}]}).to_string();
    let decoded =
        otlp::from_json(request.replace('@', &"word ".repeat(2 << 20)).as_bytes()).unwrap();
    let kept = decoded.reports[0].details.attributes["dump"].as_str().unwrap();
    assert!(decoded.truncated == 1 && kept.len() < 9 << 20 && kept.ends_with("bytes kept]"));
}

#[test]
fn sub_agents_that_each_start_the_next_are_exported_as_json_that_can_be_read() {
    let id = |n: usize| Some(StepId::from(n.to_string()));
    let actor = |n: usize| {
        let call = ToolCall { id: None, name: "Task".to_owned(), arguments: Value::Null };
        let tools = vec![ToolRun { call, result: None, step: id(n + 1), ended_at: None }];
        let turns = vec![Turn::Reply(Reply { tools, ..Reply::default() })];
        let conversations = vec![Conversation { turns, ..Conversation::default() }];
        Actor { id: id(n), caller: id(n), conversations, ..Actor::default() }
    };
    let at = "2026-01-01T00:00:00Z";
    let session =
        json!({"id": "s", "labels": {}, "started_at": at, "last_seen_at": at, "dropped_calls": 0});
    let session: Session = serde_json::from_value(session).unwrap();
    let (totals, mut attachments) = (|_: &CallSummary| Totals::default(), Attachments::default());
    let mut writer = Writer {
        session: &session,
        now: session.started_at,
        totals: &totals,
        attachments: &mut attachments,
    };
    let sub_agents = Vec::from_iter((1..100).map(actor));
    let text = writer.document(&Actor::default(), &sub_agents).to_string();
    assert!(parse_json(&text).is_ok());
    assert_eq!(text.matches("schema_version").count(), 100);
}
