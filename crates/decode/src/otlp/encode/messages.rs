//! Messages in the form of the conventions' JSON schemas.

use serde_json::{Value, json};
use wakeline_model::{CallSummary, Message, Outcome, Part, Role, ToolDefinition};

pub(super) fn input(messages: Vec<Message>) -> Value {
    let is_result = |part: &Part| part.as_tool_result().is_some();
    let mut written = Vec::new();
    for Message { role, parts: all } in messages {
        // Receivers show one result of a message, and nothing beside it.
        let (results, rest): (Vec<_>, Vec<_>) = all.into_iter().partition(is_result);
        let results = results.into_iter().map(|result| (Role::Tool, parts(vec![result])));
        let messages = results.chain([(role, parts(rest))]).filter(|(_, it)| !it.is_empty());
        written.extend(messages.map(|(role, parts)| json!({"role": role, "parts": parts})));
    }
    written.into()
}

pub(super) fn output(call: &CallSummary, reply: Vec<Part>) -> Value {
    let finish_reason = match call.outcome {
        Outcome::Complete if call.hit_token_limit => "length",
        Outcome::Complete if reply.iter().any(|part| part.as_tool_call().is_some()) => "tool_call",
        Outcome::Complete => "stop",
        Outcome::Cancelled | Outcome::Failed(_) | Outcome::Incomplete => "error",
    };
    match parts(reply) {
        parts if parts.is_empty() => Value::Null,
        parts => json!([{"role": Role::Assistant, "parts": parts, "finish_reason": finish_reason}]),
    }
}

pub(super) fn tools(tools: Vec<ToolDefinition>) -> Value {
    let define = |ToolDefinition { name, description, parameters }| json!({"type": "function", "name": name, "description": description, "parameters": parameters});
    tools.into_iter().map(define).collect()
}

/// What a tool returned: its text, if that is all.
pub(super) fn result(content: Vec<Part>) -> Value {
    match content.iter().map(Part::as_text).collect::<Option<Vec<_>>>() {
        Some(texts) => texts.join("\n").into(),
        None => Some(parts(content)).filter(|parts| !parts.is_empty()).into(),
    }
}

pub(super) fn parts(parts: Vec<Part>) -> Vec<Value> {
    parts.into_iter().filter(|part| !part.is_withheld()).map(part).collect()
}

fn part(part: Part) -> Value {
    match part {
        Part::Text { text } => json!({"type": "text", "content": text}),
        Part::Reasoning { text } => json!({"type": "reasoning", "content": text}),
        Part::ToolCall(call) => {
            json!({"type": "tool_call", "id": call.id, "name": call.name, "arguments": call.arguments})
        }
        Part::ToolResult(returned) => {
            let response = result(returned.content);
            let mut part =
                json!({"type": "tool_call_response", "id": returned.call_id, "response": response});
            if returned.is_error {
                part["is_error"] = true.into();
            }
            part
        }
        Part::Media { media_type, source } => media(media_type.as_deref(), &source),
        Part::Other { kind, value } => json!({"type": kind, "value": value}),
    }
}

/// Stored bytes are only named: every later call would send them again.
fn media(media_type: Option<&str>, source: &str) -> Value {
    let modality = media_type.and_then(|it| it.split('/').next()).unwrap_or("image");
    let (kind, key) = match source.contains("://") {
        true => ("uri", "uri"),
        false => ("file", "file_id"),
    };
    let source = source.split_once(";base64,").map_or(source, |(_, reference)| reference);
    json!({"type": kind, "modality": modality, "mime_type": media_type, key: source})
}
