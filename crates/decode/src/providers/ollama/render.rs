use serde_json::{Value, json};

use crate::json::{Grow, Read};
use crate::wire::Event;

/// Each gets a line of its own, as clients take only one of them from a line.
const OUTPUT_KEYS: [&str; 5] = ["thinking", "content", "response", "images", "tool_calls"];

pub(super) fn events(reply: &Value) -> Vec<Event> {
    let message = reply.get("message");
    let answer = message.unwrap_or(reply);
    let line = |mut line: Value, output: Value| {
        let (holder, text_key) = match message {
            Some(_) => (line.field("message"), "content"),
            None => (&mut line, "response"),
        };
        holder.overlay(json!({text_key: ""}));
        holder.overlay(output);
        Event::unnamed(line)
    };
    let mut head = reply.only(&["model", "created_at"]).with("done", false);
    let mut last = reply.without(&OUTPUT_KEYS);
    if let Some(message) = message {
        head = head.with("message", message.only(&["role"]));
        last = last.with("message", message.without(&OUTPUT_KEYS));
    }
    let outputs = OUTPUT_KEYS.into_iter().filter(|&key| answer.get(key).is_some());
    let lines = outputs.map(|key| line(head.clone(), answer.only(&[key])));
    lines.chain([line(last, json!({}))]).collect()
}
