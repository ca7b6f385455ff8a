//! JSON-RPC 2.0.

use serde_json::Value;

pub(super) enum Message {
    Request {
        id: Id,
        method: String,
        params: Value,
    },
    Notification {
        method: String,
        params: Value,
    },
    /// It has no id where the request's could not be read.
    Response {
        id: Option<Id>,
        answer: Answer,
    },
}

/// A result, or an error object.
pub(super) type Answer = Result<Value, Value>;

/// Each side numbers its own requests. The number 1 and the string "1" are different ids.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Id {
    Number(String),
    Text(String),
}

impl Message {
    /// One message, or those of a batch. Empty if the frame is not JSON-RPC.
    pub(super) fn all_in(frame: Value) -> Vec<Self> {
        match frame {
            Value::Array(batch) => batch.into_iter().filter_map(Self::read).collect(),
            single => Vec::from_iter(Self::read(single)),
        }
    }

    fn read(message: Value) -> Option<Self> {
        let Value::Object(mut fields) = message else { return None };
        let id = fields.get("id").and_then(Id::read);
        if let Some(Value::String(method)) = fields.remove("method") {
            let params = fields.remove("params").unwrap_or_default();
            return Some(match id {
                Some(id) => Self::Request { id, method, params },
                None => Self::Notification { method, params },
            });
        }
        let answer = match fields.remove("error") {
            Some(error) if !error.is_null() => Err(error),
            _ => Ok(fields.remove("result")?),
        };
        (id.is_some() || fields.contains_key("jsonrpc")).then_some(Self::Response { id, answer })
    }
}

impl Id {
    pub(super) fn read(id: &Value) -> Option<Self> {
        match id {
            Value::String(text) => Some(Self::Text(text.clone())),
            // A peer that holds every number as a float answers 1 with 1.0.
            Value::Number(number) => {
                Some(Self::Number(number.to_string().trim_end_matches(".0").to_owned()))
            }
            _ => None,
        }
    }

    pub(super) fn as_str(&self) -> &str {
        match self {
            Self::Number(text) | Self::Text(text) => text,
        }
    }
}
