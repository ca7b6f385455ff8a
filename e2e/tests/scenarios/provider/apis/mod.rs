//! The providers' wire formats, one to a file.

mod anthropic;
mod gemini;
mod openai_chat;
mod openai_responses;

use std::fmt;

use hyper::StatusCode;
use serde_json::{Value, json};

use super::conversation::{Flaw, Message};
use super::{Request, Turn};
use crate::usage::Usage;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Api {
    Anthropic,
    Gemini,
    OpenAiChat,
    OpenAiResponses,
}

/// A reply before it is put into any API's format.
pub(super) struct Reply {
    /// Counts the replies from 1, and makes their ids.
    pub(super) serial: u64,
    pub(super) model: String,
    pub(super) usage: Usage,
    pub(super) turn: Turn,
}

pub(super) enum Answer {
    Whole(Value),
    /// Server-sent events, each with its closing blank line.
    Events(Vec<String>),
    Refusal(StatusCode),
    Error(StatusCode, Value),
    Malformed(Flaw),
}

impl Api {
    pub(super) fn of(request: &Request) -> Option<Self> {
        let endings = [
            ("/v1/messages", Self::Anthropic),
            (":generateContent", Self::Gemini),
            (":streamGenerateContent", Self::Gemini),
            ("/chat/completions", Self::OpenAiChat),
            ("/responses", Self::OpenAiResponses),
        ];
        endings.into_iter().find(|(ending, _)| request.path().ends_with(ending)).map(|(_, api)| api)
    }

    /// Counts that differ from each other and from reply to reply, so that no mix-up cancels out.
    pub(super) fn usage(self, serial: u64) -> Usage {
        Usage {
            input_tokens: Some(5000 + 101 * serial),
            output_tokens: Some(200 + 13 * serial),
            cache_read_tokens: Some(3000 + 37 * serial),
            cache_write_tokens: (self == Self::Anthropic).then_some(700 + 17 * serial),
            reasoning_tokens: (self != Self::Anthropic).then_some(40 + 3 * serial),
        }
    }

    pub(super) fn messages(self, body: &Value) -> Vec<Message> {
        match self {
            Self::Anthropic => anthropic::messages(body),
            Self::Gemini => gemini::messages(body),
            Self::OpenAiChat => openai_chat::messages(body),
            Self::OpenAiResponses => openai_responses::messages(body),
        }
    }

    pub(super) fn overload(self) -> Answer {
        let message = "The model is overloaded.";
        let (status, body) = match self {
            Self::Anthropic => {
                let error = json!({ "type": "overloaded_error", "message": message });
                (529, json!({ "type": "error", "error": error }))
            }
            Self::Gemini => (
                503,
                json!({ "error": { "code": 503, "status": "UNAVAILABLE", "message": message } }),
            ),
            Self::OpenAiChat | Self::OpenAiResponses => {
                (503, json!({ "error": { "type": "server_error", "message": message } }))
            }
        };
        Answer::Error(StatusCode::from_u16(status).unwrap(), body)
    }

    pub(super) fn render(self, request: &Request, reply: &Reply) -> Answer {
        match self {
            Self::Anthropic => anthropic::render(request, reply),
            Self::Gemini => gemini::render(request, reply),
            Self::OpenAiChat => openai_chat::render(request, reply),
            Self::OpenAiResponses => openai_responses::render(request, reply),
        }
    }
}

impl fmt::Display for Answer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Whole(body) | Self::Error(_, body) => body.fmt(f),
            Self::Malformed(flaw) => {
                json!({ "error": { "type": "invalid_request_error", "message": flaw } }).fmt(f)
            }
            Self::Events(events) => f.write_str(&events.concat()),
            Self::Refusal(status) => {
                json!({ "error": { "message": format!("{status}: not in the script") } }).fmt(f)
            }
        }
    }
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn event(data: impl fmt::Display) -> String {
    format!("data: {data}\n\n")
}

/// An event that is named after the `type` in its data.
fn named_event(data: &Value) -> String {
    format!("event: {}\n{}", data["type"].as_str().unwrap(), event(data))
}

/// Cuts `text` in two, so that whoever reads a stream has to join it again.
fn halves(text: &str) -> [&str; 2] {
    text.split_at(text.floor_char_boundary(text.len() / 2)).into()
}

/// `base`, with the fields of `changes` added or replaced.
fn merged(mut base: Value, changes: &Value) -> Value {
    base.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    base
}
