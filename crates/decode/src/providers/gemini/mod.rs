//! Gemini's `generateContent`, also on Vertex and inside Code Assist's envelope.

mod message;
mod partial_args;
mod render;
mod reply;
mod stream;

use serde_json::{Value, json};

use super::assembler::boxed;
use super::{Layout, Provider, Slot, Wording};

pub(super) const PROVIDER: Provider = Provider {
    serves: |route| route.ends_with(&[":generateContent", ":streamGenerateContent"]),
    layout: Layout {
        envelope: Some("request"),
        ..Layout::of(&[
            ("systemInstruction", Slot::System),
            ("system_instruction", Slot::System),
            ("tools", Slot::Tools),
            ("contents", Slot::Conversation),
        ])
    },
    wording: Some(Wording::untyped("parts")),
    cache_marker_keys: &[],
    read_message: message::read_message,
    read_tools: message::read_tools,
    read_reply: reply::read_reply,
    assembler: boxed::<stream::Chunks>,
    events: render::events,
    id_pointers: &["/responseId", "/response_id", "/response/responseId", "/response/response_id"],
    system_field: |_, text| Some(("systemInstruction", json!({"parts": [{"text": text}]}))),
};

/// A field by its camelCase name. Google takes snake_case as well, and clients mix the two.
fn get<'a>(object: &'a Value, name: &str) -> &'a Value {
    let is_snake_case_of_name = |key: &str| {
        let letters = key.bytes().filter(|&byte| byte != b'_');
        letters.eq(name.bytes().map(|byte| byte.to_ascii_lowercase()))
    };
    object
        .get(name)
        .or_else(|| Some(object.as_object()?.iter().find(|(key, _)| is_snake_case_of_name(key))?.1))
        .unwrap_or(&Value::Null)
}

/// The response inside Code Assist's envelope, or the body itself.
fn unwrapped(body: &Value) -> &Value {
    body.get("response").unwrap_or(body)
}
