//! As much of a message as a relay needs to try a tool again.

use http::HeaderMap;
use serde_json::Value;
use wakeline_model::Part;

use super::body::Body;
use super::content::{error_message, tool_result};
use super::message::{Answer, Id, Message};
use crate::parse_json;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Gist {
    Call {
        id: Id,
        tool: String,
    },
    /// A request for the list of tools.
    Listing,
    /// The answer to that: each tool's name, and whether it is read-only or idempotent.
    Tools(Vec<(String, bool)>),
    /// Any other answer, with its error if it is one.
    Answer {
        id: Id,
        error: Option<String>,
    },
    Cancellation(Id),
    /// Any other notification.
    Notice,
    /// Any other request, a batch, or no message at all.
    Other,
}

/// Those of an HTTP body.
pub struct Gists(Body);

impl Gist {
    /// Of a line, or of a request's body.
    pub fn of(frame: &[u8]) -> Self {
        let json = str::from_utf8(frame).ok().and_then(|text| parse_json(text).ok());
        let message = json.filter(Value::is_object).and_then(|it| Message::all_in(it).pop());
        message.map_or(Self::Other, Self::of_message)
    }

    fn of_message(message: Message) -> Self {
        match message {
            Message::Request { id, method, params } => {
                match (method.as_str(), params["name"].as_str()) {
                    ("tools/call", Some(tool)) => Self::Call { id, tool: tool.to_owned() },
                    ("tools/list", _) => Self::Listing,
                    _ => Self::Other,
                }
            }
            Message::Notification { method, params } => Id::read(&params["requestId"])
                .filter(|_| method == "notifications/cancelled")
                .map_or(Self::Notice, Self::Cancellation),
            Message::Response { id: Some(id), answer } => {
                match answer.as_ref().ok().and_then(|result| result["tools"].as_array()) {
                    Some(tools) => Self::Tools(tools.iter().filter_map(declared).collect()),
                    None => Self::Answer { id, error: error(answer) },
                }
            }
            Message::Response { id: None, .. } => Self::Other,
        }
    }
}

impl Gists {
    pub fn new(headers: &HeaderMap) -> Self {
        Self(Body::new(headers))
    }

    /// Of the messages that these bytes complete.
    pub fn push(&mut self, bytes: &[u8]) -> Vec<Gist> {
        self.0.push(bytes).into_iter().map(Gist::of_message).collect()
    }

    /// The body's first words, which explain an error.
    pub fn opening(&self) -> String {
        self.0.opening()
    }
}

fn declared(tool: &Value) -> Option<(String, bool)> {
    let is_hinted = |hint: &&str| tool["annotations"][hint] == true;
    let is_repeatable = ["readOnlyHint", "idempotentHint"].iter().any(is_hinted);
    Some((tool["name"].as_str()?.to_owned(), is_repeatable))
}

fn error(answer: Answer) -> Option<String> {
    let result = match answer {
        Ok(result) => tool_result(result).0,
        Err(error) => return Some(error_message(&error)),
    };
    let texts = result.content.iter().filter_map(Part::as_text);
    result.is_error.then(|| Vec::from_iter(texts).join("\n"))
}
