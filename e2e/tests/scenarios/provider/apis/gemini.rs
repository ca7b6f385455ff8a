//! Google's Gemini API, and Code Assist, which wraps it.

use serde_json::{Value, json};

use super::{Answer, Reply, event, halves, items};
use crate::provider::conversation::{Message, Piece, Role};
use crate::provider::{Request, Turn};
use crate::usage::Usage;

pub(super) fn render(request: &Request, reply: &Reply) -> Answer {
    let is_code_assist = request.path().starts_with("/v1internal");
    let wrap = |body| if is_code_assist { json!({ "response": body }) } else { body };
    if request.wants_stream() {
        Answer::Events(chunks(reply).into_iter().map(wrap).map(event).collect())
    } else {
        Answer::Whole(wrap(last_chunk(reply, &part(&reply.turn))))
    }
}

fn chunks(reply: &Reply) -> Vec<Value> {
    match &reply.turn {
        Turn::Say(text) => {
            let [head, tail] = halves(text).map(|half| json!({ "text": half }));
            vec![chunk(reply, &head), last_chunk(reply, &tail)]
        }
        // A call is never split.
        Turn::Call(_) => vec![last_chunk(reply, &part(&reply.turn))],
    }
}

fn part(turn: &Turn) -> Value {
    match turn {
        Turn::Say(text) => json!({ "text": text }),
        Turn::Call(call) => json!({
            "functionCall": { "name": call.name, "args": call.arguments },
            "thoughtSignature": "c2NyaXB0ZWQ=",
        }),
    }
}

fn chunk(reply: &Reply, part: &Value) -> Value {
    json!({
        "candidates": [{ "index": 0, "content": { "role": "model", "parts": [part] } }],
        "usageMetadata": { "promptTokenCount": reply.usage.input_tokens },
        "modelVersion": reply.model,
        "responseId": format!("response-{:04}", reply.serial),
    })
}

fn last_chunk(reply: &Reply, part: &Value) -> Value {
    let mut chunk = chunk(reply, part);
    chunk["candidates"][0]["finishReason"] = "STOP".into();
    chunk["usageMetadata"] = usage(reply.usage);
    chunk
}

/// Here the output count leaves out the reasoning.
fn usage(usage: Usage) -> Value {
    let output = usage.output_tokens.unwrap();
    json!({
        "promptTokenCount": usage.input_tokens,
        "cachedContentTokenCount": usage.cache_read_tokens,
        "candidatesTokenCount": output - usage.reasoning_tokens.unwrap(),
        "thoughtsTokenCount": usage.reasoning_tokens,
        "totalTokenCount": usage.input_tokens.unwrap() + output,
    })
}

pub(super) fn messages(body: &Value) -> Vec<Message> {
    let message = |content: &Value| Message {
        role: Role::named(&content["role"]),
        pieces: items(&content["parts"]).map(piece).collect(),
    };
    items(&body.get("request").unwrap_or(body)["contents"]).map(message).collect()
}

/// Calls need no ids here, and are answered by name.
fn piece(part: &Value) -> Piece {
    match (part.get("functionCall"), part.get("functionResponse"), part.get("text")) {
        (Some(call), ..) => Piece::Call(call["name"].clone()),
        (_, Some(it), _) => Piece::Result(it["name"].clone(), vec![it["response"].to_string()]),
        (.., Some(text)) => Piece::text(text),
        _ => Piece::Other,
    }
}
