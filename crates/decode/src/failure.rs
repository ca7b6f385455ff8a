//! Finding the error in a response. Gateways answer in their own shape whichever API they front,
//! so the same rules serve every provider.

use http::StatusCode;
use serde_json::Value;
use wakeline_model::redact::whole_words;
use wakeline_model::{CallError, ErrorKind};

use crate::json::Read;
use crate::text::opens_like_json;
use crate::wire::Event;

/// How much of a body stands in for a message, when it has none.
const EXCERPT_BYTES: usize = 500;

/// How providers say that a request did not fit, in lower case and with spaces for underscores.
/// Rate limits speak of too many tokens as well, so each phrase names the context or the input.
const OVERFLOW_PHRASES: &[&str] = &[
    "context length exceeded",
    "context limit",
    "context size has been exceeded",
    "context window exceed",
    "contextwindowexceeded",
    "exceed context size",
    "exceeded max context length",
    "exceeded model token limit",
    "exceeds the available context",
    "exceeds the context",
    "exceeds the maximum number of tokens allowed",
    "exceeds the model's context",
    "input is too long",
    "input tokens exceed",
    "max prompt tokens exceeded",
    "maximum context length",
    "maximum model length",
    "maximum prompt length",
    "prompt exceeds max length",
    "prompt is too long",
    "prompt token count of",
    "prompt too long",
    "range of input length should be",
    "reduce the length of the messages",
    "than the context length",
    "than the model's context length",
    "too many input tokens",
];

pub(crate) fn in_body(status: StatusCode, body: &Value) -> Option<CallError> {
    // Google wraps some errors in an array.
    let body = body.get(0).unwrap_or(body);
    let failed = status.as_u16() >= 400;
    let error = declared_error(body).or_else(|| (failed || is_page(body)).then_some(body))?;
    Some(CallError {
        kind: if status == StatusCode::TOO_MANY_REQUESTS {
            ErrorKind::Provider
        } else {
            kind(error)
        },
        code: code(error),
        message: message(error).unwrap_or_else(|| format!("HTTP {status}")),
    })
}

pub(crate) fn kind(error: &Value) -> ErrorKind {
    if speaks_of_overflow(error) { ErrorKind::ContextOverflow } else { ErrorKind::Provider }
}

/// The error of a call that an agent has logged as failed, with as much as it kept of the body.
pub(crate) fn logged(status: Option<u16>, body: &Value) -> CallError {
    let status = status.and_then(|status| StatusCode::from_u16(status).ok());
    let found = in_body(status.unwrap_or(StatusCode::OK), body);
    found.unwrap_or_else(|| CallError {
        kind: ErrorKind::Provider,
        code: code(body),
        message: message(body).unwrap_or_else(|| "The log gives no reason.".to_owned()),
    })
}

/// Some failures show only in the word that a reply ends with.
pub(crate) fn in_finish_reason(reason: &str) -> Option<CallError> {
    let (kind, message) = match reason {
        "model_context_window_exceeded" => {
            (ErrorKind::ContextOverflow, "The reply filled the model's context window.")
        }
        "error" | "failed" => (ErrorKind::Provider, "The provider gave no reason."),
        _ => return None,
    };
    Some(CallError { kind, code: Some(reason.to_owned()), message: message.to_owned() })
}

/// OpenAI's models decline in a field of its own.
pub(crate) fn is_refusal(body: &Value) -> bool {
    let mut blocks = body["output"].items().iter().flat_map(|item| item["content"].items());
    !body["choices"][0]["message"]["refusal"].is_blank() || blocks.any(|it| it["type"] == "refusal")
}

/// The error that an event of a stream reports.
pub(crate) fn in_event(event: &Event) -> Option<&Value> {
    declared_error(&event.data).or_else(|| event.is_error().then_some(&event.data))
}

/// The error in a body that says it has one, whatever its status.
fn declared_error(body: &Value) -> Option<&Value> {
    let is_error = |value: &&Value| !value.is_blank() && (value.is_object() || value.is_string());
    match [&body["error"], &body["choices"][0]["error"]].into_iter().find(is_error) {
        // `error` is then only a code, and the message stands beside it.
        Some(Value::String(_)) if body["message"].is_string() => Some(body),
        Some(error) => Some(error),
        None if body["type"] == "error" || body["object"] == "error" => Some(body),
        // MiniMax
        None if body["base_resp"]["status_code"].count() > Some(0) => Some(&body["base_resp"]),
        None => None,
    }
}

/// Text where JSON should be, such as a login page. JSON that was cut short is not the provider's
/// answer, so it is no error here.
fn is_page(body: &Value) -> bool {
    body.text().is_some_and(|text| !opens_like_json(text))
}

fn message(error: &Value) -> Option<String> {
    let stated = ["message", "Message", "detail", "status_msg", "msg"]
        .iter()
        .find_map(|key| error[key].filled())
        .or_else(|| error["errors"][0]["message"].filled());
    match stated {
        Some(message) => Some(message.to_text()),
        None => Some(whole_words(error.filled()?.to_text().trim(), EXCERPT_BYTES).to_owned()),
    }
}

/// A word says more than a number, which mostly repeats the HTTP status.
fn code(error: &Value) -> Option<String> {
    let codes = ["code", "type", "status", "__type", "error", "status_code"].map(|key| &error[key]);
    let word = codes.iter().find(|code| code.text().is_some() && code.count().is_none());
    word.or_else(|| codes.iter().find(|code| code.count().is_some())).map(|code| code.to_text())
}

fn speaks_of_overflow(error: &Value) -> bool {
    // A router keeps the words of the provider behind it in `metadata.raw`.
    let others = [&error["code"], &error["type"], &error["metadata"]["raw"]].map(Read::string);
    others.into_iter().chain([message(error)]).flatten().any(|text| {
        let text = text.to_lowercase().replace('_', " ");
        OVERFLOW_PHRASES.iter().any(|phrase| text.contains(phrase))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_excerpt_of_a_page_ends_in_no_half_of_a_key() {
        let page = format!("{}sk-{}", "word ".repeat(97), "x".repeat(40));
        let error = in_body(StatusCode::BAD_GATEWAY, &page.into()).unwrap();
        assert_eq!(error.message, "word ".repeat(97));
    }
}
