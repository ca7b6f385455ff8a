//! OpenAI's Responses API, which ChatGPT's backend for Codex speaks too.

use serde_json::{Value, json};

use super::{Answer, Reply, halves, items, merged, named_event};
use crate::provider::conversation::{Message, Piece, Role, texts};
use crate::provider::{Request, ToolCall, Turn};

pub(super) fn render(request: &Request, reply: &Reply) -> Answer {
    if !request.wants_stream() {
        return Answer::Whole(response(reply));
    }
    let events = events(reply).into_iter().enumerate();
    let numbered = events.map(|(n, event)| merged(event, &json!({ "sequence_number": n })));
    Answer::Events(numbered.map(|event| named_event(&event)).collect())
}

fn response(reply: &Reply) -> Value {
    let usage = reply.usage;
    json!({
        "id": format!("resp_{:04}", reply.serial),
        "object": "response",
        "created_at": 1_700_000_000,
        "status": "completed",
        "model": reply.model,
        "output": [item(reply)],
        "usage": {
            "input_tokens": usage.input_tokens,
            "input_tokens_details": { "cached_tokens": usage.cache_read_tokens },
            "output_tokens": usage.output_tokens,
            "output_tokens_details": { "reasoning_tokens": usage.reasoning_tokens },
            "total_tokens": usage.input_tokens.unwrap() + usage.output_tokens.unwrap(),
        },
    })
}

fn item(reply: &Reply) -> Value {
    let fields = match &reply.turn {
        Turn::Say(text) => {
            json!({ "type": "message", "role": "assistant", "content": [text_part(text)] })
        }
        Turn::Call(call) => call_fields(reply, call),
    };
    merged(json!({ "id": format!("item_{:04}", reply.serial), "status": "completed" }), &fields)
}

fn text_part(text: &str) -> Value {
    json!({ "type": "output_text", "text": text, "annotations": [] })
}

fn call_fields(reply: &Reply, call: &ToolCall) -> Value {
    let mut fields = match &call.arguments {
        Value::String(input) => json!({ "type": "custom_tool_call", "input": input }),
        arguments => json!({ "type": "function_call", "arguments": arguments.to_string() }),
    };
    if let Some(namespace) = call.namespace {
        fields["namespace"] = namespace.into();
    }
    merged(fields, &json!({ "call_id": format!("call_{:04}", reply.serial), "name": call.name }))
}

fn events(reply: &Reply) -> Vec<Value> {
    let item = item(reply);
    let opening = json!({ "status": "in_progress", "output": [], "usage": null });
    let place = json!({ "output_index": 0, "item_id": item["id"] });
    let (emptied, growth) = growth(&reply.turn);
    let added = merged(item.clone(), &emptied);

    let mut events = vec![
        json!({ "type": "response.created", "response": merged(response(reply), &opening) }),
        json!({ "type": "response.output_item.added", "output_index": 0, "item": added }),
    ];
    events.extend(growth.into_iter().map(|event| merged(event, &place)));
    events.extend([
        json!({ "type": "response.output_item.done", "output_index": 0, "item": item }),
        json!({ "type": "response.completed", "response": response(reply) }),
    ]);
    events
}

/// The item's content as it starts, and the events that fill it.
fn growth(turn: &Turn) -> (Value, Vec<Value>) {
    match turn {
        Turn::Say(text) => {
            let part = json!({ "type": "response.content_part.added", "part": text_part("") });
            let events = [part].into_iter().chain(deltas("output_text", text));
            let events = events.map(|event| merged(event, &json!({ "content_index": 0 })));
            (json!({ "content": [] }), events.collect())
        }
        Turn::Call(ToolCall { arguments: Value::String(input), .. }) => {
            (json!({ "input": "" }), deltas("custom_tool_call_input", input))
        }
        Turn::Call(ToolCall { arguments, .. }) => {
            (json!({ "arguments": "" }), deltas("function_call_arguments", &arguments.to_string()))
        }
    }
}

fn deltas(kind: &str, text: &str) -> Vec<Value> {
    halves(text)
        .map(|half| json!({ "type": format!("response.{kind}.delta"), "delta": half }))
        .into()
}

pub(super) fn messages(body: &Value) -> Vec<Message> {
    match &body["input"] {
        text @ Value::String(_) => {
            vec![Message { role: Role::User, pieces: vec![Piece::text(text)] }]
        }
        input => items(input).filter_map(message).collect(),
    }
}

fn message(item: &Value) -> Option<Message> {
    let id = item["call_id"].clone();
    let (role, pieces) = match item["type"].as_str().unwrap_or("message") {
        "message" => {
            let texts = texts(&item["content"]).into_iter();
            (Role::named(&item["role"]), texts.map(Piece::Text).collect())
        }
        "function_call" | "custom_tool_call" => (Role::Model, vec![Piece::Call(id)]),
        "function_call_output" | "custom_tool_call_output" => {
            (Role::User, vec![Piece::Result(id, texts(&item["output"]))])
        }
        "agent_message" => (Role::User, vec![Piece::Other]),
        _ => return None,
    };
    Some(Message { role, pieces })
}
