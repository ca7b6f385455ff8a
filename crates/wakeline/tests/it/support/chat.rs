//! Chat Completions, in few words.

use serde_json::{Value, json};

use super::{Answer, Call};

pub(crate) const PATH: &str = "/v1/chat/completions";
/// Of one pixel.
pub(crate) const PICTURE: &str = "data:image/png;base64,iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";

pub(crate) fn user(text: &str) -> Value {
    json!({"role": "user", "content": text})
}

pub(crate) fn assistant(text: &str) -> Value {
    json!({"role": "assistant", "content": text})
}

pub(crate) fn tool_call(id: &str, command: &str) -> Value {
    let function = json!({"name": "shell", "arguments": json!({"command": command}).to_string()});
    json!({"role": "assistant", "tool_calls": [{"id": id, "type": "function", "function": function}]})
}

pub(crate) fn tool_result(id: &str, text: &str) -> Value {
    json!({"role": "tool", "tool_call_id": id, "content": text})
}

pub(crate) fn call(messages: &[Value]) -> Call {
    Call::new(PATH, json!({"model": "gpt-4o", "messages": messages}))
}

/// From `gpt-4o`, for 1,000 tokens in and 100 out: $0.0035.
pub(crate) fn answer(message: Value) -> Answer {
    answer_from("gpt-4o", message, "stop")
}

pub(crate) fn answer_from(model: &str, message: Value, finish_reason: &str) -> Answer {
    let choice = json!({"message": message, "finish_reason": finish_reason});
    let usage = json!({"prompt_tokens": 1000, "completion_tokens": 100});
    Answer::json(
        200,
        json!({"id": "same-every-time", "model": model, "choices": [choice], "usage": usage}),
    )
}

pub(crate) fn hello() -> (Call, Answer) {
    (call(&[user("hi")]), answer(assistant("Hello!")))
}

pub(crate) fn delta(text: &str) -> String {
    json!({"model": "gpt-4o", "choices": [{"index": 0, "delta": {"content": text}}]}).to_string()
}

pub(crate) fn last_events() -> [String; 2] {
    let finish = json!({"choices": [{"index": 0, "delta": {}, "finish_reason": "stop"}]});
    [finish.to_string(), "[DONE]".to_owned()]
}
