//! Derives thoughts, tool calls and results from the text of agents that act in plain text.

use wakeline_decode::prose;
use wakeline_model::{Details, Mark, Message, Part, Role, Thought, ToolCall, ToolResult};

use super::history::History;
use super::lineage::Marks;
use super::pieces::{Piece, Pieces};

/// A result that a request brings as text.
pub(super) struct Observed {
    pub(super) result: ToolResult,
    /// Where the reply is not a message of its own, but part of a text that grows.
    pub(super) follows: Option<Mark>,
}

/// What a reply without tool calls does.
pub(crate) fn action(reply: &[Part]) -> Option<ToolCall> {
    let has_calls = reply.iter().any(|part| part.as_tool_call().is_some());
    texts(reply).filter(|_| !has_calls).find_map(|text| prose::turn(text).action)
}

/// `last` is the last of `messages`.
pub(super) fn observed(
    history: &History<'_>,
    messages: &[Piece<'_>],
    last: &Message,
    marks: &Marks<'_>,
) -> Option<Observed> {
    let text = texts(&last.parts).last()?;
    let result =
        |text: &str| ToolResult { content: vec![Part::text(text)], ..ToolResult::default() };
    let has_acted = || action(history.reply()).is_some();
    let labelled = prose::observation(text).filter(|_| !history.has_reply() || has_acted());
    if let Some(text) =
        labelled.or_else(|| (last.role == Role::User && has_acted()).then_some(text))
    {
        return Some(Observed { result: result(text), follows: None });
    }
    let scratchpad = prose::scratchpad(text)?;
    let follows = marks.of_scratchpad(messages.split_last()?.1, &[scratchpad.before]);
    Some(Observed { result: result(scratchpad.observation), follows: Some(follows) })
}

/// The agent may add the reply and its result to the last message, or make a new one of them.
pub(super) fn offers(messages: &[Piece<'_>], reply: &[Part], marks: &Marks<'_>) -> Vec<Mark> {
    let Some((last, earlier)) = messages.split_last().filter(|_| action(reply).is_some()) else {
        return Vec::new();
    };
    let (last, reply) = (last.message(), String::from_iter(texts(reply)));
    let grown = [texts(&last.parts).last().unwrap_or_default(), &reply];
    vec![marks.of_scratchpad(earlier, &grown), marks.of_scratchpad(messages, &[&reply])]
}

impl Pieces<'_> {
    /// `thinks_aloud` says that the reply's reasoning stood between tags in its text.
    pub(super) fn thought(&mut self, reply: &[Part], thinks_aloud: bool) -> Option<Thought> {
        let thoughts = reply.iter().filter_map(|part| match part {
            Part::Reasoning { text } if thinks_aloud => Some(text.as_str()),
            Part::Text { text } => prose::turn(text).thought,
            _ => None,
        });
        let output = Vec::from_iter(thoughts.filter(|text| !text.is_empty())).join("\n\n");
        (!output.is_empty()).then(|| Thought {
            details: self.details(Details { output: output.into(), ..Details::default() }),
        })
    }
}

fn texts(parts: &[Part]) -> impl Iterator<Item = &str> {
    parts.iter().filter_map(Part::as_text)
}
