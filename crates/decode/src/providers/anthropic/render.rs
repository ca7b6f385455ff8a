use serde_json::{Value, json};

use crate::json::{Grow, Read};
use crate::wire::Event;

const STOP_KEYS: &[&str] = &["stop_reason", "stop_sequence", "stop_details", "container"];

pub(super) fn events(message: &Value) -> Vec<Event> {
    let blocks = message["content"].items().iter().enumerate();
    let ending = message.only(&["usage", "context_management"]);
    let mut events = vec![Event::typed("message_start", json!({"message": opening(message)}))];
    events.extend(blocks.flat_map(|(index, block)| block_events(index, block)));
    events.push(Event::typed("message_delta", ending.with("delta", message.only(STOP_KEYS))));
    events.push(Event::typed("message_stop", json!({})));
    events
}

fn opening(message: &Value) -> Value {
    // Some clients add this count of the output to the last one.
    let usage = message["usage"].masked(&json!({"output_tokens": 0}));
    message.masked(&json!({
        "content": [],
        "stop_reason": null,
        "stop_sequence": null,
        "stop_details": null,
        "usage": usage,
    }))
}

fn block_events(index: usize, block: &Value) -> Vec<Event> {
    let event = |name, fields: Value| Event::typed(name, fields.with("index", index));
    let (emptied, deltas) = growth(block);
    let start = event("content_block_start", json!({"content_block": block.masked(&emptied)}));
    let deltas = deltas.into_iter().map(|it| event("content_block_delta", json!({"delta": it})));
    [start].into_iter().chain(deltas).chain([event("content_block_stop", json!({}))]).collect()
}

/// The fields that a block starts without, and the deltas that fill them.
fn growth(block: &Value) -> (Value, Vec<Value>) {
    let delta = |key: &str| {
        block[key].filled().map(|text| json!({"type": format!("{key}_delta"), key: text}))
    };
    match block["type"].as_str().unwrap_or_default() {
        "text" => {
            let citations = block["citations"].items().iter();
            let deltas = citations.map(|it| json!({"type": "citations_delta", "citation": it}));
            let none = block["citations"].is_array().then(|| json!([]));
            (json!({"text": "", "citations": none}), deltas.chain(delta("text")).collect())
        }
        "thinking" => {
            let deltas = ["thinking", "signature"].into_iter().filter_map(delta);
            (json!({"thinking": "", "signature": ""}), deltas.collect())
        }
        "compaction" => {
            (json!({"content": null}), vec![block.clone().with("type", "compaction_delta")])
        }
        kind if kind.ends_with("tool_use") => {
            let input = block["input"].filled().map(Read::to_text).unwrap_or_default();
            (json!({"input": {}}), vec![json!({"type": "input_json_delta", "partial_json": input})])
        }
        _ => (json!({}), Vec::new()),
    }
}
