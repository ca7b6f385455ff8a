//! The text that can be searched for in a document.

use std::sync::LazyLock;

use anyhow::Result;
use regex::{Captures, Regex};
use serde::Serialize;
use serde::de::IgnoredAny;
use serde_json::Value;
use wakeline_decode::{read_message, read_system};
use wakeline_model::{Details, Digest, DigestKey, Document, Mark, Message, Part, Project, Role};
use wakeline_store::Store;

use crate::record::reply_message;

/// The text is stored beside its mark, so this needs no secret.
static KEY: LazyLock<DigestKey> = LazyLock::new(|| DigestKey::new(b"passage", &Project::default()));
static JSON_STRING: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#""(?:[^"\\]|\\.)*""#).expect("a valid pattern"));

/// Of JSON in a string of JSON. Each level reads all of its text again.
const DEEPEST_NESTING: usize = 8;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize)]
#[derive(strum::Display, strum::EnumString, strum::VariantNames, utoipa::ToSchema)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum TextKind {
    System,
    Prompt,
    Reasoning,
    Reply,
    Arguments,
    Result,
    Thought,
    /// The input or output of any other step.
    Details,
}

/// What a document is to the observation that holds it. The numbers are stored.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, strum::FromRepr)]
#[repr(u8)]
pub(crate) enum Form {
    System,
    History,
    Reply,
    /// Only its tool calls and results.
    Tool,
    Thought,
    Event,
    /// Frameworks put their whole state into every span, so each string is a passage of its own.
    Span,
}

pub(crate) struct Passage {
    pub(crate) kind: TextKind,
    pub(crate) text: String,
    /// Of a tool call or result: its place among those of its document, and its id.
    pub(crate) tool: Option<(usize, Option<String>)>,
}

impl Form {
    pub(crate) fn may_be_echo(self) -> bool {
        matches!(self, Self::System | Self::History | Self::Span)
    }

    /// None where the payload policy kept nothing. Nor where a sender has passed other content off
    /// as a document, which must not stop the index for everyone.
    pub(crate) fn passages(self, store: &dyn Store, document: Digest) -> Result<Vec<Passage>> {
        let stored = store.content(document)?.and_then(|bytes| serde_json::from_slice(&bytes).ok());
        let Some(document) = stored else { return Ok(Vec::new()) };
        let mut passages = match document {
            Document::Native { api, json } => of_message(match self {
                Self::System => read_system(api, &json),
                Self::Reply => reply_message(api, &json),
                _ => read_message(api, &json),
            }),
            Document::Neutral(message) => of_message(message),
            Document::Details(details) => self.of_details(details),
            Document::Tools(_) => Vec::new(),
        };
        passages
            .retain(|it| !it.text.trim().is_empty() && (self != Self::Tool || it.tool.is_some()));
        Ok(passages)
    }

    fn of_details(self, Details { input, output, mut attributes }: Details) -> Vec<Passage> {
        let kind = if self == Self::Thought { TextKind::Thought } else { TextKind::Details };
        let mut texts = Vec::new();
        if self == Self::Span {
            // A model step keeps them among its attributes.
            let moved = ["input", "output"].map(|name| attributes.remove(name).unwrap_or_default());
            [input, output].into_iter().chain(moved).for_each(|it| add_strings(it, &mut texts));
        } else {
            let attributes = if attributes.is_empty() { Value::Null } else { attributes.into() };
            texts.extend([output, input, attributes].map(json_text));
        }
        texts.into_iter().map(|text| Passage { kind, text, tool: None }).collect()
    }
}

impl Passage {
    /// The same for a reply and for its copy in a later request, whatever their sources.
    pub(crate) fn mark(&self) -> Mark {
        KEY.mark([self.text.trim()])
    }
}

fn of_message(Message { role, parts }: Message) -> Vec<Passage> {
    let spoken = match role {
        Role::System => TextKind::System,
        Role::User => TextKind::Prompt,
        Role::Assistant => TextKind::Reply,
        Role::Tool => TextKind::Result,
    };
    let (mut calls, mut results) = (0.., 0..);
    let passage = |part| {
        let (kind, tool) = match &part {
            Part::Reasoning { .. } => (TextKind::Reasoning, None),
            Part::ToolCall(call) => (TextKind::Arguments, calls.next().zip(Some(call.id.clone()))),
            Part::ToolResult(result) => {
                (TextKind::Result, results.next().zip(Some(result.call_id.clone())))
            }
            _ => (spoken, None),
        };
        Passage { kind, text: text_of(part), tool }
    };
    parts.into_iter().map(passage).collect()
}

fn text_of(part: Part) -> String {
    match part {
        Part::Text { text } | Part::Reasoning { text } => unescaped(text),
        Part::ToolCall(call) => json_text(call.arguments),
        Part::ToolResult(result) => {
            Vec::from_iter(result.content.into_iter().map(text_of)).join("\n")
        }
        Part::Media { .. } => String::new(),
        Part::Other { value, .. } => json_text(value),
    }
}

fn json_text(value: Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => unescaped(text),
        other => unescaped(other.to_string()),
    }
}

/// People search for what JSON says, not for how it is spelt: `"\u597d"` is `"好"`.
fn unescaped(text: String) -> String {
    unescaped_down_to(text, DEEPEST_NESTING)
}

fn unescaped_down_to(text: String, depth: usize) -> String {
    let is_escaped_json = depth > 0
        && text.trim_start().starts_with(['{', '[', '"'])
        && text.contains('\\')
        && serde_json::from_str::<IgnoredAny>(&text).is_ok();
    if !is_escaped_json {
        return text;
    }
    let plain = |found: &Captures<'_>| match serde_json::from_str(&found[0]) {
        Ok(string) => format!("\"{}\"", unescaped_down_to(string, depth - 1)),
        Err(_) => found[0].to_owned(),
    };
    JSON_STRING.replace_all(&text, plain).into_owned()
}

fn add_strings(value: Value, strings: &mut Vec<String>) {
    match value {
        Value::String(text) => strings.push(unescaped(text)),
        Value::Array(items) => items.into_iter().for_each(|it| add_strings(it, strings)),
        Value::Object(fields) => fields.into_values().for_each(|it| add_strings(it, strings)),
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use super::unescaped;

    #[test]
    fn only_json_is_unescaped() {
        let plain = |text: &str| unescaped(text.to_owned());
        assert_eq!(
            plain(r#"{"a": "\u597d\n", "b": "[\"\\u597d\"]"}"#),
            "{\"a\": \"好\n\", \"b\": \"[\"好\"]\"}"
        );
        assert_eq!(plain(r#"[INFO] "a\nb""#), r#"[INFO] "a\nb""#);
    }
}
