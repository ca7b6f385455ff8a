use serde_json::{Value, json};

use crate::json::{Grow, Read};
use crate::providers::parts::first_key;
use crate::wire::Event;

const STOP_KEYS: &[&str] = &["stopReason", "additionalModelResponseFields"];

pub(super) fn events(response: &Value) -> Vec<Event> {
    let blocks = response["output"]["message"]["content"].items().iter().enumerate();
    let mut events = vec![Event::named("messageStart", json!({"role": "assistant"}))];
    events.extend(blocks.flat_map(|(index, block)| block_events(index, block)));
    events.push(Event::named("messageStop", response.only(STOP_KEYS)));
    events.push(Event::named("metadata", response.without(&[STOP_KEYS, &["output"]].concat())));
    events
}

fn block_events(index: usize, block: &Value) -> Vec<Event> {
    let event = |name, fields: Value| Event::named(name, fields.with("contentBlockIndex", index));
    let (start, deltas) = growth(block);
    let start = start.map(|start| event("contentBlockStart", json!({"start": start})));
    let deltas = deltas.into_iter().map(|it| event("contentBlockDelta", json!({"delta": it})));
    start.into_iter().chain(deltas).chain([event("contentBlockStop", json!({}))]).collect()
}

/// How a block starts, if an event says so, and the deltas that fill it.
fn growth(block: &Value) -> (Option<Value>, Vec<Value>) {
    let kind = first_key(block).unwrap_or_default();
    let inside = &block[kind];
    let start_without = |key| Some(json!({kind: inside.without(&[key])}));
    match kind {
        "toolUse" => {
            (start_without("input"), vec![json!({kind: {"input": inside["input"].to_text()}})])
        }
        "toolResult" => (start_without("content"), vec![json!({kind: inside["content"]})]),
        "image" => (start_without("source"), vec![json!({kind: inside.only(&["source"])})]),
        // A delta is a union, so the text and its signature take one each.
        "reasoningContent" => {
            let fields = inside["reasoningText"].or(inside).as_object().into_iter().flatten();
            (None, fields.map(|(key, value)| json!({kind: {key: value}})).collect())
        }
        "citationsContent" => {
            let citations = inside["citations"].items().iter().map(|it| json!({"citation": it}));
            (None, citations.chain(inside["content"].items().iter().cloned()).collect())
        }
        _ => (None, vec![block.clone()]),
    }
}
