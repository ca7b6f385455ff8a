//! The end of a request: a reply of the model, and what the agent has said since.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use wakeline_decode::{Request, parse_json, prose, read_message};
use wakeline_model::{Api, Message, Part, Role, ToolCall, ToolResult};

use crate::agents;
use crate::record::prose_action;

pub(super) struct Round {
    /// Empty if the request opens a conversation, or if the provider keeps the history.
    pub(super) reply: Vec<Part>,
    said: Vec<Message>,
    /// How many messages come before it.
    place: usize,
}

/// The latest first. A message is parsed only once a round needs it.
pub(super) fn rounds(api: Api, request: &Request<'_>) -> impl Iterator<Item = Round> {
    let read = move |(place, piece): (usize, &&str)| {
        Some((place, read_message(api, &parse_json(piece).ok()?)))
    };
    let is_reply = |(_, message): &(usize, Message)| message.role == Role::Assistant;
    // A client may write the start of the next reply.
    let messages = request.messages.iter().enumerate().rev().filter_map(read);
    let mut messages = messages.skip_while(is_reply).peekable();
    std::iter::from_fn(move || {
        let said = Vec::from_iter(std::iter::from_fn(|| messages.next_if(|it| !is_reply(it))));
        let reply = Vec::from_iter(std::iter::from_fn(|| messages.next_if(is_reply)));
        Some(Round {
            place: reply.last().or(said.last())?.0,
            reply: reply.into_iter().rev().flat_map(|(_, message)| message.parts).collect(),
            said: said.into_iter().rev().map(|(_, message)| message).collect(),
        })
    })
}

/// Those of a reply, be they written in its text.
pub(super) fn calls_in(reply: &[Part]) -> Vec<ToolCall> {
    reply.iter().filter_map(Part::as_tool_call).cloned().chain(prose_action(reply)).collect()
}

impl Round {
    /// The same for a request that is sent again, or that only has more words at its end.
    pub(super) fn fingerprint(&self, request: &Request<'_>) -> u64 {
        let said = (self.reply.is_empty() || self.scratchpad().is_some()).then_some(&self.said);
        let particulars = (self.place, &request.previous_response_id, &self.reply, said);
        BuildHasherDefault::<DefaultHasher>::default().hash_one(particulars)
    }

    /// As the agent tells of them.
    pub(super) fn calls(&self) -> Vec<ToolCall> {
        self.scratchpad().map_or_else(|| calls_in(&self.reply), |it| vec![it.action])
    }

    pub(super) fn results(&self) -> impl Iterator<Item = &ToolResult> {
        self.said.iter().flat_map(|message| &message.parts).filter_map(Part::as_tool_result)
    }

    /// The result of an action that the model wrote in its text.
    pub(super) fn observation(&self) -> Option<ToolResult> {
        let text = self.texts().next_back()?;
        let labelled = prose::observation(text).or_else(|| Some(self.scratchpad()?.observation));
        let content = vec![Part::text(labelled.unwrap_or(text))];
        Some(ToolResult { content, ..ToolResult::default() })
    }

    /// What stands beside a tool's result is the agent's own.
    pub(super) fn user_words(&self) -> Option<&str> {
        let has_results = self.results().next().is_some();
        self.texts().rev().find_map(agents::user_words).filter(|_| !has_results)
    }

    fn scratchpad(&self) -> Option<prose::Scratchpad<'_>> {
        prose::scratchpad(self.texts().next_back()?)
    }

    fn texts(&self) -> impl DoubleEndedIterator<Item = &str> {
        let of_user = self.said.iter().filter(|message| message.role == Role::User);
        of_user.flat_map(|message| &message.parts).filter_map(Part::as_text)
    }
}
