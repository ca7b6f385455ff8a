//! A conversation as it grows, call by call.
//!
//! Agents trim and reword their history as they go. A strand keeps each message as it was first
//! sent, so only a history that starts anew, as after a compaction, is another conversation.

use std::collections::HashSet;
use std::ops::Range;
use std::rc::Rc;

use anyhow::Result;
use wakeline_decode::dataset::{Call, Conversation, Reply, ToolRun, Turn};
use wakeline_model::{Mark, Message, Part, Role, StepId, ToolCall, ToolResult};

use super::exchange::Exchange;
use crate::read::content::Sent;

#[derive(Default)]
pub(super) struct Strand {
    pub(super) conversation: Conversation,
    /// These three are of its last call.
    sent: Sent,
    thread: Option<StepId>,
    offers: Vec<Mark>,
    /// So many of its last reply's first tools have their results. Most come in order.
    answered: usize,
}

impl Strand {
    pub(super) fn begin(exchange: &Exchange<'_>) -> Result<Self> {
        let conversation = Conversation { system: exchange.system()?, ..Conversation::default() };
        Ok(Self { conversation, ..Self::default() })
    }

    /// Whether the call asks again what the last one did.
    pub(super) fn is_retried_by(&self, next: &Exchange<'_>) -> bool {
        (&self.sent.system, &self.sent.messages) == (&next.sent.system, &next.sent.messages)
            && !self.is_followed_by(next)
    }

    /// Where the new messages begin, if the history is the last call's and more.
    pub(super) fn extended_by(&self, next: &Exchange<'_>) -> Result<Option<usize>> {
        let (earlier, start) = (&self.sent.messages, self.sent.messages.len());
        if !next.sent.messages.starts_with(earlier) || self.is_handed_over_by(next) {
            return Ok(None);
        }
        Ok(Some(next.end_of_reply(start)?).filter(|end| *end > start))
    }

    /// The same for a history that was edited, or that the provider keeps.
    pub(super) fn resumed_by(&self, next: &Exchange<'_>, resent: &Resent) -> Result<Option<usize>> {
        let Some(last) = self.conversation.replies().next_back() else { return Ok(None) };
        let Some((places, parts)) = resent else {
            let first = next.sent.messages.first().map(|_| next.message(0)).transpose()?;
            let answers = first.is_some_and(|first| answers(&first, last));
            return Ok((answers || self.is_followed_by(next)).then_some(0));
        };
        let is_next =
            self.is_followed_by(next) || (self.thread == next.thread && echoes(parts, last));
        let has_summary = || {
            let known = HashSet::<_>::from_iter(&self.sent.messages);
            next.sent.messages.len() < self.sent.messages.len()
                && next.sent.messages[..places.start].iter().any(|it| !known.contains(it))
        };
        Ok((is_next && !has_summary() && !self.is_handed_over_by(next)).then_some(places.end))
    }

    /// Takes back its last reply, and returns that call.
    pub(super) fn retract(&mut self) -> Option<Call> {
        self.answered = 0;
        let Turn::Reply(reply) = self.conversation.turns.pop()? else { return None };
        reply.call.map(|call| *call)
    }

    /// Adds the call's messages from this place on, and its reply.
    pub(super) fn add(&mut self, exchange: Exchange<'_>, from: usize, call: Call) -> Result<()> {
        if exchange.sent.tools != self.sent.tools {
            let (known, mut offered) = (&mut self.conversation.tools, exchange.tools()?);
            offered.retain(|tool| known.iter().all(|it| it.name != tool.name));
            known.extend(offered);
        }
        for place in from..exchange.sent.messages.len() {
            self.hear(Rc::unwrap_or_clone(exchange.message(place)?));
        }
        let reply = self.open_reply();
        reply.extend(exchange.reply);
        reply.call = Some(Box::new(call));
        (self.sent, self.thread, self.offers) = (exchange.sent, exchange.thread, exchange.offers);
        Ok(())
    }

    fn is_followed_by(&self, next: &Exchange<'_>) -> bool {
        next.follows.iter().any(|mark| self.offers.contains(mark))
    }

    /// Another agent has other instructions and other tools.
    fn is_handed_over_by(&self, next: &Exchange<'_>) -> bool {
        self.sent.system != next.sent.system && self.sent.tools != next.sent.tools
    }

    fn hear(&mut self, Message { role, parts }: Message) {
        if role == Role::Assistant {
            if !parts.is_empty() && !self.has_called(&parts) {
                self.open_reply().extend(parts);
            }
            return;
        }
        let mut said = Vec::new();
        for part in parts {
            match part {
                Part::ToolResult(result) => match self.awaiting(&result) {
                    Some(tool) => tool.result = Some(result),
                    None => said.extend(result.content),
                },
                part => said.push(part),
            }
        }
        let Conversation { system, turns, .. } = &mut self.conversation;
        match role {
            Role::System if turns.is_empty() => system.extend(said),
            _ if said.is_empty() => {}
            _ => turns.push(Turn::Heard(Message { role, parts: said })),
        }
    }

    /// Some clients resend parallel calls as call, result, call, result.
    fn has_called(&self, parts: &[Part]) -> bool {
        let Some(Turn::Reply(last)) = self.conversation.turns.last() else { return false };
        let tools = &last.tools[self.answered..];
        let is_open = |call| tools.iter().any(|it| it.result.is_none() && is_same(call, it));
        last.call.is_some() && parts.iter().all(|part| part.as_tool_call().is_some_and(is_open))
    }

    /// A reply may come as several messages, and a client may write its start for the model.
    fn open_reply(&mut self) -> &mut Reply {
        let is_open = |reply: &Reply| {
            reply.call.is_none() && reply.tools.iter().all(|tool| tool.result.is_none())
        };
        let turns = &mut self.conversation.turns;
        if !turns.last().and_then(Turn::as_reply).is_some_and(is_open) {
            turns.push(Turn::Reply(Reply::default()));
            self.answered = 0;
        }
        self.conversation.replies_mut().next_back().expect("one was just added")
    }

    /// By its id, or else the first of its name.
    fn awaiting(&mut self, result: &ToolResult) -> Option<&mut ToolRun> {
        let last = self.conversation.replies_mut().next_back()?;
        self.answered +=
            last.tools[self.answered..].iter().take_while(|it| it.result.is_some()).count();
        let tools = &last.tools;
        let misfit = |place: &usize| {
            let call = &tools[*place].call;
            let has_other_id = result.call_id.is_some() && call.id != result.call_id;
            (has_other_id, result.name.as_ref().is_some_and(|name| *name != call.name))
        };
        let open = (self.answered..tools.len()).filter(|place| tools[*place].result.is_none());
        let exact = open.clone().find(|place| misfit(place) == (false, false));
        let place = exact.or_else(|| open.min_by_key(misfit))?;
        Some(&mut last.tools[place])
    }
}

/// See [`Exchange::last_reply`].
pub(super) type Resent = Option<(Range<usize>, Vec<Part>)>;

fn answers(message: &Message, reply: &Reply) -> bool {
    let mut ids = message.parts.iter().filter_map(|part| part.as_tool_result()?.call_id.as_ref());
    ids.any(|id| reply.tools.iter().any(|tool| tool.call.id.as_ref() == Some(id)))
}

/// Whether these parts are the reply, as a client sends it back.
fn echoes(parts: &[Part], reply: &Reply) -> bool {
    if let Some(call) = parts.iter().filter_map(Part::as_tool_call).next_back() {
        return reply.tools.iter().any(|tool| is_same(call, tool));
    }
    let words = |parts: &[Part]| String::from_iter(parts.iter().filter_map(Part::as_text));
    let (resent, said) = (words(parts), words(&reply.parts));
    !said.trim().is_empty() && resent.contains(said.trim())
}

/// A client may make up an id, or fill in arguments.
fn is_same(call: &ToolCall, ToolRun { call: own, .. }: &ToolRun) -> bool {
    call.name == own.name
        && ((own.id.is_some() && call.id == own.id) || call.arguments == own.arguments)
}
