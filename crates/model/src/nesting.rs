//! Keeps recorded JSON shallow enough to be read again.
//!
//! The parser takes 127 levels, and every format that holds a value puts a few of its own around
//! it. So each field that holds a sender's JSON is written through one of these functions.

use serde::{Serialize, Serializer};
use serde_json::{Map, Value};

use crate::Part;

/// What is nested deeper is written as its text.
const DEEPEST: usize = 100;
/// The parser takes an object that begins with this key for a message from itself, and may fail.
const PARSERS_OWN_KEY: &str = "$serde_json::private::RawValue";

/// A value, and how many levels it may have.
struct Bounded<'a>(&'a Value, usize);

pub(crate) fn value<S: Serializer>(value: &Value, to: S) -> Result<S::Ok, S::Error> {
    Bounded(value, DEEPEST).serialize(to)
}

pub(crate) fn optional<S: Serializer>(value: &Option<Value>, to: S) -> Result<S::Ok, S::Error> {
    value.as_ref().map(|it| Bounded(it, DEEPEST)).serialize(to)
}

pub(crate) fn fields<S: Serializer>(fields: &Map<String, Value>, to: S) -> Result<S::Ok, S::Error> {
    to.collect_map(fields.iter().map(|(key, it)| (key, Bounded(it, DEEPEST))))
}

/// Of a tool's result. Another result inside it is written as its content.
pub(crate) fn content<S: Serializer>(content: &[Part], to: S) -> Result<S::Ok, S::Error> {
    to.collect_seq(leaves(content))
}

fn leaves(content: &[Part]) -> Vec<&Part> {
    let of_part = content.iter().flat_map(|part| match part {
        Part::ToolResult(inner) => leaves(&inner.content),
        _ => vec![part],
    });
    of_part.collect()
}

impl Serialize for Bounded<'_> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let &Self(value, room) = self;
        match value {
            Value::Array(_) | Value::Object(_) if room == 0 => to.collect_str(value),
            Value::Object(fields)
                if fields.keys().next().is_some_and(|it| it == PARSERS_OWN_KEY) =>
            {
                to.collect_str(value)
            }
            Value::Array(items) => to.collect_seq(items.iter().map(|it| Bounded(it, room - 1))),
            Value::Object(fields) => {
                to.collect_map(fields.iter().map(|(key, it)| (key, Bounded(it, room - 1))))
            }
            scalar => scalar.serialize(to),
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::{Api, Details, Document, Message, Role, ToolCall, ToolDefinition, ToolResult};

    fn nested(levels: usize, core: Value) -> Value {
        (0..levels).fold(core, |inner, _| Value::Array(vec![inner]))
    }

    fn read_back(document: &Document) -> Document {
        serde_json::from_str(&serde_json::to_string(document).unwrap()).unwrap()
    }

    fn every_place_of(json: &Value) -> [Document; 4] {
        let parts = vec![
            Part::ToolCall(ToolCall { id: None, name: String::new(), arguments: json.clone() }),
            Part::Other { kind: String::new(), value: json.clone() },
        ];
        let parameters = Some(json.clone());
        let attributes = Map::from_iter([(String::new(), json.clone())]);
        [
            Document::Native { api: Api::OpenaiChat, json: json.clone() },
            Document::Neutral(Message { role: Role::Assistant, parts }),
            Document::Tools(vec![ToolDefinition {
                name: String::new(),
                description: None,
                parameters,
            }]),
            Document::Details(Details { input: json.clone(), output: json.clone(), attributes }),
        ]
    }

    #[test]
    fn what_lies_too_deep_is_read_back_as_its_text() {
        let rest = nested(DEEPEST, json!({"a": 1}));
        let written = every_place_of(&nested(DEEPEST, rest.clone()));
        let expected = every_place_of(&nested(DEEPEST, rest.to_string().into()));
        assert_eq!(written.each_ref().map(read_back), expected);
    }

    #[test]
    fn the_parsers_own_key_is_read_back_as_text() {
        let json = json!({ PARSERS_OWN_KEY: "no JSON" });
        let expected = every_place_of(&json.to_string().into());
        assert_eq!(every_place_of(&json).each_ref().map(read_back), expected);
    }

    #[test]
    fn results_within_results_are_read_back_as_one() {
        let wrap =
            |part| Part::ToolResult(ToolResult { content: vec![part], ..ToolResult::default() });
        let document = |levels: usize| {
            let parts = vec![(0..levels).fold(Part::text("core"), |inner, _| wrap(inner))];
            Document::Neutral(Message { role: Role::Tool, parts })
        };
        assert_eq!(read_back(&document(DEEPEST)), document(1));
    }
}
