use serde_json::{Value, json};

use crate::json::{Grow, Read};
use crate::wire::Event;

pub(super) fn events(completion: &Value) -> Vec<Event> {
    let mut envelope = completion.without(&["choices", "usage"]);
    if envelope["object"] == "chat.completion" {
        *envelope.field("object") = "chat.completion.chunk".into();
    }
    let chunk = |choices: Vec<Value>| envelope.clone().with("choices", choices);
    let choices = completion["choices"].items();
    let mut chunks: Vec<_> = choices.iter().flat_map(fragments).map(|it| chunk(vec![it])).collect();
    if let Some(usage) = completion.get("usage") {
        // A client that did not ask for the usage expects a choice in every chunk.
        let idle = choices.first().map(idle_fragment);
        chunks.push(chunk(Vec::from_iter(idle)).with("usage", usage.clone()));
    }
    chunks.into_iter().map(Event::unnamed).chain([Event::done()]).collect()
}

fn fragments(choice: &Value) -> Vec<Value> {
    // The older Completions have text in place of a message.
    let Some(message) = choice.get("message") else { return vec![choice.clone()] };
    let growth = deltas(message).map(|delta| idle_fragment(choice).with("delta", delta));
    growth.chain([choice.without(&["message"]).with("delta", json!({}))]).collect()
}

/// One that adds nothing to its choice.
fn idle_fragment(choice: &Value) -> Value {
    let fragment = choice.only(&["index", "finish_reason"]).masked(&json!({"finish_reason": null}));
    match choice.get("message") {
        Some(_) => fragment.with("delta", json!({})),
        None => fragment.with("text", ""),
    }
}

/// Reasoning, text and each call come apart, as many clients take only one of them from a delta.
fn deltas(message: &Value) -> impl Iterator<Item = Value> {
    let filled: Vec<_> =
        ["content", "tool_calls"].into_iter().filter(|key| !message[key].is_blank()).collect();
    let text = message["content"].filled().map(|content| json!({"content": content}));
    let calls = message["tool_calls"].items().iter().enumerate();
    let calls =
        calls.map(|(index, call)| json!({"tool_calls": [call.clone().with("index", index)]}));
    [message.without(&filled)].into_iter().chain(text).chain(calls)
}
