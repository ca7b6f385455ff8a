//! Anthropic's Messages API.

use serde_json::{Value, json};

use super::{Answer, Reply, halves, items, merged, named_event};
use crate::provider::conversation::{Message, Piece, Role, texts};
use crate::provider::{Request, Turn};
use crate::usage::Usage;

pub(super) fn render(request: &Request, reply: &Reply) -> Answer {
    if request.wants_stream() {
        Answer::Events(events(reply).iter().map(named_event).collect())
    } else {
        Answer::Whole(message(reply))
    }
}

fn message(reply: &Reply) -> Value {
    json!({
        "id": format!("msg_{:04}", reply.serial),
        "type": "message",
        "role": "assistant",
        "model": reply.model,
        "content": [block(reply)],
        "stop_reason": stop_reason(&reply.turn),
        "stop_sequence": null,
        "usage": usage(reply.usage),
    })
}

fn block(reply: &Reply) -> Value {
    match &reply.turn {
        Turn::Say(text) => json!({ "type": "text", "text": text }),
        Turn::Call(call) => json!({
            "type": "tool_use",
            "id": format!("toolu_{:04}", reply.serial),
            "name": call.name,
            "input": call.arguments,
        }),
    }
}

fn stop_reason(turn: &Turn) -> &'static str {
    match turn {
        Turn::Say(_) => "end_turn",
        Turn::Call(_) => "tool_use",
    }
}

/// Here the input count leaves out the cache.
fn usage(usage: Usage) -> Value {
    let cached = usage.cache_read_tokens.unwrap() + usage.cache_write_tokens.unwrap();
    json!({
        "input_tokens": usage.input_tokens.unwrap() - cached,
        "cache_creation_input_tokens": usage.cache_write_tokens,
        "cache_read_input_tokens": usage.cache_read_tokens,
        "output_tokens": usage.output_tokens,
    })
}

fn events(reply: &Reply) -> [Value; 8] {
    let usage_so_far = usage(Usage { output_tokens: Some(1), ..reply.usage });
    let opening = json!({ "content": [], "stop_reason": null, "usage": usage_so_far });
    let (emptied, deltas) = match &reply.turn {
        Turn::Say(text) => (json!({ "text": "" }), deltas("text_delta", "text", text)),
        Turn::Call(call) => {
            let input = call.arguments.to_string();
            (json!({ "input": {} }), deltas("input_json_delta", "partial_json", &input))
        }
    };
    let [first_delta, second_delta] = deltas;
    let block = merged(block(reply), &emptied);
    [
        json!({ "type": "message_start", "message": merged(message(reply), &opening) }),
        json!({ "type": "content_block_start", "index": 0, "content_block": block }),
        json!({ "type": "ping" }),
        first_delta,
        second_delta,
        json!({ "type": "content_block_stop", "index": 0 }),
        json!({
            "type": "message_delta",
            "delta": { "stop_reason": stop_reason(&reply.turn), "stop_sequence": null },
            "usage": { "output_tokens": reply.usage.output_tokens },
        }),
        json!({ "type": "message_stop" }),
    ]
}

fn deltas(kind: &str, field: &str, text: &str) -> [Value; 2] {
    halves(text).map(|half| {
        json!({ "type": "content_block_delta", "index": 0, "delta": { "type": kind, field: half } })
    })
}

pub(super) fn messages(body: &Value) -> Vec<Message> {
    let message = |message: &Value| {
        let pieces = match &message["content"] {
            Value::Array(blocks) => blocks.iter().map(piece).collect(),
            text => vec![Piece::text(text)],
        };
        Message { role: Role::named(&message["role"]), pieces }
    };
    items(&body["messages"]).map(message).collect()
}

fn piece(block: &Value) -> Piece {
    match block["type"].as_str() {
        Some("text") => Piece::text(&block["text"]),
        Some("tool_use") => Piece::Call(block["id"].clone()),
        Some("tool_result") => {
            Piece::Result(block["tool_use_id"].clone(), texts(&block["content"]))
        }
        _ => Piece::Other,
    }
}
