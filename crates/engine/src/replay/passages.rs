//! A request as a list of texts, whatever its API and however its messages are cut.

use serde_json::Value;
use wakeline_analyze::likeness::{spelt_out, text_of};
use wakeline_decode::{read_message, read_system, read_tools};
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

fn of_tool(ToolDefinition { name, description, parameters }: ToolDefinition) -> Passage {
    let parameters = parameters.as_ref().map(spelt_out).unwrap_or_default();
    Passage { topic: Topic::Tool(name), text: description.unwrap_or_default() + "\n" + &parameters }
}
