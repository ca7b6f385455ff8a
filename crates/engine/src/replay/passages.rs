//! A request as a list of texts, whatever its API and however its messages are cut.

use std::fmt::Write;

use serde_json::Value;
use wakeline_decode::{parse_json, read_message, read_system, read_tools};
use wakeline_model::{Api, Message, Part, Role, ToolDefinition};

use crate::agents;

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Passage {
    pub(super) topic: Topic,
    pub(super) text: String,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Topic {
    Model,
    Instructions,
    Tool(String),
    /// What the agent puts into the user's messages.
    Injection,
    /// The reply that the request goes on from, in place of a history.
    Continuation,
    Prompt,
    Reply,
    Call(String),
    /// With the step of its tool, if the recording has the call.
    Result(Option<usize>),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Slot {
    System,
    Tools,
    Message,
}

impl Topic {
    /// Whether it is the agent's make-up, and not the course of the run.
    pub(super) fn is_setup(&self) -> bool {
        matches!(self, Self::Model | Self::Instructions | Self::Tool(_) | Self::Injection)
    }

    /// Whether neighbours of this kind may come in any order.
    pub(super) fn is_unordered(&self) -> bool {
        matches!(self, Self::Tool(_) | Self::Result(_))
    }
}

/// What a request's settings add. The others hold ids, or do not show in the reply.
pub(super) fn of_settings(model: Option<&str>, continues: Option<&str>) -> Vec<Passage> {
    let passage =
        |(topic, text): (_, Option<&str>)| Some(Passage { topic, text: text?.to_owned() });
    [(Topic::Model, model), (Topic::Continuation, continues)]
        .into_iter()
        .filter_map(passage)
        .collect()
}

/// `step_of` finds a tool's step by the id of its call.
pub(super) fn of_piece(
    api: Api,
    slot: Slot,
    piece: &Value,
    step_of: impl Fn(&str) -> Option<usize>,
) -> Vec<Passage> {
    let Message { role, parts } = match slot {
        Slot::Tools => return read_tools(api, piece).into_iter().map(of_tool).collect(),
        Slot::System => read_system(api, piece),
        Slot::Message => read_message(api, piece),
    };
    let passage = |part: &Part| {
        let text = text_of(part).filter(|text| !agents::is_volatile_system(text))?;
        let topic = match (part, role) {
            (Part::ToolCall(call), _) => Topic::Call(call.name.clone()),
            (Part::ToolResult(it), _) => Topic::Result(it.call_id.as_deref().and_then(&step_of)),
            (_, Role::System) => Topic::Instructions,
            (_, Role::Assistant) => Topic::Reply,
            _ if agents::user_words(&text).is_none() => Topic::Injection,
            _ => Topic::Prompt,
        };
        Some(Passage { topic, text })
    };
    parts.iter().filter_map(passage).collect()
}

/// JSON with a line for each value, so that escapes and the order of keys make no difference.
pub(crate) fn spelt_out(json: &Value) -> String {
    let mut text = String::new();
    spell_out(json, "", &mut text);
    text
}

fn of_tool(ToolDefinition { name, description, parameters }: ToolDefinition) -> Passage {
    let parameters = parameters.as_ref().map(spelt_out).unwrap_or_default();
    Passage { topic: Topic::Tool(name), text: description.unwrap_or_default() + "\n" + &parameters }
}

/// Clients may drop reasoning and empty texts, and no two screenshots are the same.
pub(crate) fn text_of(part: &Part) -> Option<String> {
    Some(match part {
        Part::Text { text } => match text.trim() {
            "" => return None,
            text if text.starts_with(['{', '[']) => {
                parse_json(text).map_or_else(|_| text.to_owned(), |json| spelt_out(&json))
            }
            text => text.to_owned(),
        },
        Part::Reasoning { .. } => return None,
        Part::ToolCall(call) => spelt_out(&call.arguments),
        Part::ToolResult(result) => {
            let flag = result.is_error.then(|| "[error]".to_owned());
            Vec::from_iter(flag.into_iter().chain(result.content.iter().filter_map(text_of)))
                .join("\n")
        }
        Part::Media { media_type, .. } => format!("[{}]", media_type.as_deref().unwrap_or("media")),
        Part::Other { kind, value } => format!("[{kind}]\n{}", spelt_out(value)),
    })
}

fn spell_out(json: &Value, name: &str, text: &mut String) {
    let _ = match json {
        Value::Object(fields) => {
            let mut fields = Vec::from_iter(fields);
            fields.sort_by_key(|(name, _)| *name);
            return fields.into_iter().for_each(|(name, it)| spell_out(it, name, text));
        }
        Value::Array(items) => return items.iter().for_each(|it| spell_out(it, name, text)),
        Value::String(lines) if lines.contains('\n') => writeln!(text, "{name}:\n{lines}"),
        Value::String(line) => writeln!(text, "{name}: {line}"),
        scalar => writeln!(text, "{name}: {scalar}"),
    };
}
